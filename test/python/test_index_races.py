"""Indexes at moments that are usually too short to meet, held open here by locks."""

import psycopg2
import pytest

from background import in_background
from events import assert_sound
from harness.server import wait_until

GATE = 4242

# Waits at the gate for one value, in a session that has asked to.
GATED_FUNCTION = f"""
    CREATE FUNCTION gated(x int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        IF x::text = current_setting('test.gated_value', true) THEN
            PERFORM pg_advisory_lock_shared({GATE}), pg_advisory_unlock_shared({GATE});
        END IF;
        RETURN x;
    END $$"""


def wait_until_blocked(db, session):
    wait_until(lambda: db.value("SELECT cardinality(pg_blocking_pids(%s))", session.pid),
               "a session to block")


def start_blocked(db, session, sql):
    running = in_background(session.execute, sql)
    wait_until_blocked(db, session)
    return running


def stop_at_gate(db, session, value, sql):
    db.execute(f"SELECT pg_advisory_lock({GATE})")
    session.execute(f"SET test.gated_value = {value}")
    return start_blocked(db, session, sql)


def open_gate(db):
    db.execute(f"SELECT pg_advisory_unlock({GATE})")


def test_vacuum_keeps_the_entry_of_a_row_that_changes_while_it_looks(db):
    db.execute(f"""{GATED_FUNCTION};
        CREATE TABLE t (k int PRIMARY KEY, a int, b int) USING widecol
            WITH (token_ranges = 1, autovacuum_enabled = off);
        CREATE INDEX ON t (gated(a));
        INSERT INTO t VALUES (1, 1, 0)""")
    with db.another() as old, db.another() as vacuum, db.another() as compactor:
        # VACUUM lists both versions for the first one's entry, and stops at the second.
        old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        db.execute("UPDATE t SET a = 2")
        # VACUUM would leave the index alone if the statistics told it of the dead row.
        db.execute("SELECT pg_stat_force_next_flush()")
        db.execute("SELECT pg_stat_reset_single_table_counters('t'::regclass)")
        running = stop_at_gate(db, vacuum, 2, "VACUUM (TRUNCATE off) t")
        old.execute("COMMIT")
        db.execute("UPDATE t SET a = 1")
        db.execute("UPDATE t SET b = 1")
        compacting = start_blocked(db, compactor, "SELECT widecol.compact('t')")
        open_gate(db)
        running.result()
        compacting.result()
    assert_sound(db, "t")
    assert db.rows("SELECT * FROM t WHERE gated(a) = 1") == [(1, 1, 1)]


def test_a_serializable_lookup_conflicts_with_a_row_that_has_no_entry_yet(db):
    db.execute(f"""{GATED_FUNCTION};
        CREATE TABLE t (k int PRIMARY KEY, a int) USING widecol;
        CREATE INDEX ON t (gated(a))""")
    look = """BEGIN ISOLATION LEVEL SERIALIZABLE; SET enable_seqscan = off;
              SELECT FROM t WHERE gated(a) = 7"""
    with db.another() as first, db.another() as second:
        first.execute(look)
        running = stop_at_gate(db, first, 7, "INSERT INTO t VALUES (1, 7)")
        second.execute(look)
        open_gate(db)
        running.result()
        first.execute("COMMIT")
        with pytest.raises(psycopg2.errors.SerializationFailure):
            second.execute("INSERT INTO t VALUES (2, 7); COMMIT")


def test_a_statement_outlasts_the_concurrent_drop_of_an_index_that_it_opened(db):
    db.execute(f"""{GATED_FUNCTION};
        CREATE TABLE t (k int PRIMARY KEY, a int CHECK (gated(a) > 0)) USING widecol;
        CREATE INDEX doomed ON t (a);
        INSERT INTO t VALUES (0, 1)""")
    with db.another() as reader, db.another() as dropper, db.another() as writer:
        reader.execute("BEGIN; SELECT FROM t")
        dropping = start_blocked(db, dropper, "DROP INDEX CONCURRENTLY doomed")
        writing = stop_at_gate(db, writer, 5, "INSERT INTO t SELECT generate_series(1, 3000), 5")
        reader.execute("COMMIT")
        wait_until(lambda: not db.value("""SELECT indislive FROM pg_index
                                           WHERE indexrelid = 'doomed'::regclass"""), "the drop")
        open_gate(db)
        writing.result()
        dropping.result()
    assert db.value("SELECT count(*) FROM t") == 3001


def test_an_upsert_outlasts_the_concurrent_rebuild_of_its_primary_key(db):
    db.execute(f"""{GATED_FUNCTION};
        CREATE TABLE t (k int PRIMARY KEY, v int) USING widecol;
        CREATE TABLE other ();
        CREATE FUNCTION step(g int) RETURNS int LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM gated(g);
            IF g = 2 THEN PERFORM FROM other; END IF;  -- A new lock reads invalidations.
            RETURN g;
        END $$;
        INSERT INTO t VALUES (1, 0), (2, 0)""")
    before = db.value("SELECT 't_pkey'::regclass::oid")
    with db.another() as old, db.another() as rebuilder, db.another() as writer:
        old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        rebuilding = start_blocked(db, rebuilder, "REINDEX INDEX CONCURRENTLY t_pkey")
        writing = stop_at_gate(db, writer, 2, """
            INSERT INTO t SELECT step(g), 1 FROM generate_series(1, 2) g
            ON CONFLICT (k) DO UPDATE SET v = excluded.v""")
        old.execute("COMMIT")
        wait_until(lambda: db.value("SELECT 't_pkey'::regclass::oid") != before, "the swap")
        open_gate(db)
        writing.result()
        rebuilding.result()
    assert db.rows("SELECT * FROM t ORDER BY k") == [(1, 1), (2, 1)]
