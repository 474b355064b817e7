"""Autovacuum, freezing and the cumulative statistics treat a widecol table as they do a heap."""

import pytest

from events import MANY, SMALL_MEMTABLES, Events
from harness.processes import capture
from harness.server import wait_until
from harness.session import Session

COUNTERS = "n_tup_ins, n_tup_upd, n_tup_del, n_live_tup, n_dead_tup, n_mod_since_analyze"
WRITES = [
    "INSERT INTO @ SELECT g, g FROM generate_series(1, 1000) g",
    "UPDATE @ SET v = -v WHERE k <= 30",
    "UPDATE @ SET k = -k WHERE k <= 5",
    "DELETE FROM @ WHERE k > 990",
    "BEGIN; INSERT INTO @ SELECT g, g FROM generate_series(2001, 2007) g; ROLLBACK",
    "BEGIN; SAVEPOINT s; DELETE FROM @ WHERE k = 50; ROLLBACK TO s; COMMIT",
    "INSERT INTO @ VALUES (60, 60), (3000, 3000) ON CONFLICT DO NOTHING",
    "INSERT INTO @ VALUES (61, 61), (3001, 3001) ON CONFLICT (k) DO UPDATE SET v = -61",
    "SELECT FROM @ WHERE k = 70 FOR UPDATE",
    "VACUUM ANALYZE @",
    "TRUNCATE @",
]


def statistics(db, table, columns):
    db.execute("SELECT pg_stat_force_next_flush()")
    return db.rows(f"SELECT {columns} FROM pg_stat_user_tables WHERE relname = %s", table)[0]


def frozen_age(db):
    return db.value("SELECT age(relfrozenxid) FROM pg_class WHERE relname = 'events'")


def use_transaction_ids(db, count):
    db.execute(f"""DO $$ BEGIN
                     FOR i IN 1..{count} LOOP PERFORM txid_current(); COMMIT; END LOOP;
                   END $$""")


def run_in_data_directory(sandbox, server, command, **options):
    capture(command, as_server=True, cwd=server.data_directory,
            env=sandbox.installation.environment(), **options)


@pytest.fixture
def quiet_db(start_server):
    return Session(start_server({"autovacuum": "off"}))


@pytest.fixture
def autovacuumed(start_server):
    server = start_server({**SMALL_MEMTABLES, "autovacuum_naptime": 1, "synchronous_commit": "off",
                           "autovacuum_freeze_max_age": 100_000})
    return Events(Session(server)).create().index()


def test_writes_are_counted_as_on_heap(quiet_db):
    for method in ("heap", "widecol"):
        quiet_db.execute(f"CREATE TABLE {method} (k int PRIMARY KEY, v int UNIQUE) USING {method}")
    for statement in WRITES:
        counted = []
        for table in ("heap", "widecol"):
            quiet_db.execute(statement.replace("@", table))
            counted.append(statistics(quiet_db, table, COUNTERS))
        assert counted[0] == counted[1], statement


@pytest.mark.parametrize("condition, counted", [
    ("true", (1, 6400, 0, 0)), ("device = 7", (0, 0, 1, 100)),
    ("device = 7 AND seq = 7", (0, 0, 1, 1)), ("payload = md5('7')", (0, 0, 1, 1))],
    ids=["table", "partition", "row", "index"])
def test_only_a_scan_of_the_whole_table_counts_as_sequential(db, condition, counted):
    Events(db).create().index().insert(6400)
    db.execute("ANALYZE events")
    columns = "seq_scan, seq_tup_read, idx_scan, idx_tup_fetch"
    before = statistics(db, "events", columns)
    db.execute(f"SELECT * FROM events WHERE {condition}")
    after = statistics(db, "events", columns)
    assert tuple(new - old for new, old in zip(after, before)) == counted


def test_dead_rows_are_counted_until_they_are_gone(quiet_db):
    """Or autovacuum would not come back for them."""
    events = Events(quiet_db).create()
    events.insert(10_000)
    with quiet_db.another() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        quiet_db.execute("DELETE FROM events WHERE seq >= 7000")
        events.rewrite("seq < 1000")
        for statement in ("SELECT 1", "ANALYZE events", "VACUUM events"):
            quiet_db.execute(statement)
            counted = statistics(quiet_db, "events", "n_live_tup, n_dead_tup")
            assert counted == (7000, 4000), statement
        reader.execute("COMMIT")
    quiet_db.execute("VACUUM events")
    assert statistics(quiet_db, "events", "n_live_tup, n_dead_tup") == (7000, 0)


def test_a_vacuum_during_a_transaction_does_not_count_its_rows_twice(quiet_db):
    events = Events(quiet_db).create()
    events.insert(1000)
    assert statistics(quiet_db, "events", "n_live_tup") == (1000,)
    with quiet_db.another() as writer:
        writer.execute("BEGIN; DELETE FROM events WHERE seq < 100")
        events.seen_from(writer).insert(5000)
        quiet_db.execute("VACUUM events")
        writer.execute("COMMIT")
        assert statistics(writer, "events", "n_live_tup, n_dead_tup") == (5900, 100)
    quiet_db.execute("SELECT pg_stat_reset()")
    quiet_db.execute("VACUUM events")
    assert statistics(quiet_db, "events", "n_live_tup, n_dead_tup") == (5900, 0)


def test_autovacuum_analyzes_and_gives_space_back(autovacuumed):
    events, db = autovacuumed, autovacuumed.session
    events.insert(MANY)
    wait_until(lambda: all(statistics(db, "events", "autovacuum_count, autoanalyze_count")),
               "autovacuum and autoanalyze")
    # An ANALYZE is counted before it commits.
    distinct = "SELECT n_distinct FROM pg_stats WHERE attname = 'device'"
    wait_until(lambda: db.column(distinct), "the statistics")
    assert db.value(distinct) == 64
    assert db.value("SELECT reltuples FROM pg_class WHERE relname = 'events'") == MANY

    # pg_total_relation_size takes a lock, and VACUUM does not truncate if it has to wait for one.
    size = """SELECT sum((pg_stat_file(pg_relation_filepath(oid))).size) FROM pg_class
              WHERE relname IN ('events', 'events_pkey', 'events_payload_idx')"""
    full_size = db.value(size)
    db.execute("DELETE FROM events WHERE seq >= 100")
    events.count = 100
    db.execute("SELECT pg_stat_force_next_flush()")
    wait_until(lambda: db.value(size) < full_size / 4, "autovacuum to shrink the table and index")
    events.assert_intact()


def test_autovacuum_prevents_wraparound_though_it_is_turned_off(autovacuumed):
    events, db = autovacuumed, autovacuumed.session
    db.execute("ALTER TABLE events SET (autovacuum_enabled = off)")
    events.insert(10)
    use_transaction_ids(db, 101_000)
    wait_until(lambda: frozen_age(db) < 100_000, "the table to be frozen")
    events.assert_intact()


def test_freezing_leaves_frozen_runs_alone(quiet_db):
    events = Events(quiet_db).create()
    events.insert(MANY)
    quiet_db.execute("VACUUM events")
    compactions = events.total("compactions")
    for added in (0, 100):
        events.insert(added)
        use_transaction_ids(quiet_db, 100)
        # Not its age afterwards: VACUUM takes a transaction id if it finds pages to cut off.
        next_xid = quiet_db.value("SELECT pg_snapshot_xmax(pg_current_snapshot())::xid")
        quiet_db.execute("VACUUM FREEZE events")
        frozen = quiet_db.value("SELECT relfrozenxid FROM pg_class WHERE relname = 'events'")
        assert frozen == next_xid
    assert events.total("compactions") == compactions


def test_transaction_ids_wrap_around(sandbox, start_server):
    server = start_server({**SMALL_MEMTABLES, "autovacuum": "off"})
    server.psql("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
    events = Events(Session(server)).create().index()
    events.insert(5000)
    # Each step is less than half the circle, and needs its segment of the commit log.
    for next_xid in (0x5000_0000, 0xA000_0000, 0xFFFF_FFE0):
        server.run(["vacuumdb", "--all", "--freeze", "--quiet"])
        oldest = server.psql("SELECT min(datfrozenxid::text::bigint) FROM pg_database")
        server.stop()
        for command in (
                ["truncate", "--size=256K", f"pg_xact/{next_xid >> 20:04X}"],
                ["pg_resetwal", f"--next-transaction-id={next_xid}",
                 f"--oldest-transaction-id={oldest}", "."]):
            run_in_data_directory(sandbox, server, command)
        server.start()

    events = events.seen_from(Session(server))
    with events.session.another() as reader:
        old = events.seen_from(reader)
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        for device in range(32):
            events.insert(200)
            events.rewrite(f"device = {device}")
        assert events.session.value("SELECT txid_current()") > 2 ** 32
        events.session.execute("VACUUM FREEZE events")
        events.compact()
        old.assert_rows()
        events.assert_intact()
        reader.execute("COMMIT")
    events.assert_usable()
    assert frozen_age(events.session) < 10


def test_single_user_mode(sandbox, start_server):
    server = start_server({**SMALL_MEMTABLES, "autovacuum": "off"})
    events = Events(Session(server)).create().index()
    events.insert(5000)
    server.stop("immediate")
    statements = [
        "INSERT INTO events SELECT mod(seq, 64), seq, md5(seq::text) "
        f"FROM generate_series(5000, {MANY}) seq",
        "DELETE FROM events WHERE seq >= 20000",
        "SELECT * FROM widecol.workers, widecol.ranges, widecol.compact('events')",
        "VACUUM (FREEZE, ANALYZE)"]
    run_in_data_directory(
        sandbox, server, ["postgres", "--single", "-D", ".", "-c", "exit_on_error=on", "postgres"],
        input="".join(f"{statement}\n" for statement in statements))
    server.start()
    events = Events(Session(server), count=20_000)
    assert frozen_age(events.session) < 1000 and events.total("rows") == events.count
    assert statistics(events.session, "events", "vacuum_count") == (1,)
    events.assert_usable()
