"""In every snapshot a maintained view equals its query, whatever writers and the server do."""

import collections
import signal
import time

import psycopg2.errors
import pytest

from background import in_background, results
from events import SMALL_MEMTABLES, assert_sound, worker_total
from harness.server import PORT, SUPERUSER, wait_until
from harness.session import Session
from seeds import seeded

WRITERS = 8
KILLS = 5
KEYS = 1500
# Each view's key options and query.
VIEWS = {
    "by_tag": ("partition_key = 'tag'", "SELECT tag, p, c, score FROM base"),
    "high": ("partition_key = 'odd, tag', clustering_key = 'score DESC'",
             "SELECT mod(score, 2) = 1 AS odd, tag, score, c, p FROM base WHERE score > 40"),
    "by_note": ("partition_key = 'c'", "SELECT p, c, upper(note) FROM base WHERE tag IS NOT NULL"),
}
BASE_METHOD = """SELECT amname FROM pg_am JOIN pg_class ON relam = pg_am.oid
                 WHERE relname = 'base'"""
# What heap would raise as well, when transactions meet.
CONFLICTS = (psycopg2.errors.DeadlockDetected, psycopg2.errors.SerializationFailure,
             psycopg2.errors.UniqueViolation)


def create_base(db, method="widecol"):
    db.execute(f"""CREATE TABLE base (p int, c int, tag text, score int, note text,
                                      PRIMARY KEY (p, c)) USING {method}""")


def create_view(db, name):
    options, query = VIEWS[name]
    db.execute(f"""CREATE MATERIALIZED VIEW IF NOT EXISTS {name} USING widecol WITH ({options})
                   AS {query}""")


def differences(db, name):
    query = VIEWS[name][1]
    return db.rows(f"(TABLE {name} EXCEPT ALL {query}) UNION ALL ({query} EXCEPT ALL TABLE {name})")


def change(db, rng):
    p, first = rng.randrange(4), rng.randrange(KEYS)
    last = first + rng.choice([0, 0, 10, 150])
    tag, score = rng.choice([None, "a", "b", f"t{rng.randrange(200)}"]), rng.randrange(100)
    where = f"WHERE p = {p} AND c BETWEEN {first} AND {last}"
    rows = f"SELECT {p}, c, %s, {score}, md5(c::text) FROM generate_series({first}, {last}) c"
    if rng.random() < 0.1:
        db.execute(f"DELETE FROM base {where}")
        db.copy_in("COPY base FROM STDIN", "".join(
            f"{p}\t{c}\tcopied\t{score}\t\\N\n" for c in range(first, last + 1)))
        return
    sql = rng.choice([
        f"INSERT INTO base {rows} ON CONFLICT DO NOTHING",
        f"INSERT INTO base {rows} ON CONFLICT (p, c) DO UPDATE SET tag = excluded.tag",
        f"""MERGE INTO base USING ({rows}) new (p, c, tag, score, note)
            ON base.p = {p} AND base.c = new.c
            WHEN MATCHED AND base.score < 20 THEN DELETE
            WHEN MATCHED THEN UPDATE SET score = new.score
            WHEN NOT MATCHED THEN INSERT VALUES (new.*)""",
        f"UPDATE base SET tag = %s {where}",
        f"UPDATE base SET score = mod(score + {score}, 100), note = %s {where}",
        f"UPDATE base SET p = mod(p + 1, 4), tag = %s {where}",
        f"DELETE FROM base {where} AND tag IS DISTINCT FROM %s"])
    db.execute(sql, tag)


def write(db, rng):
    db.execute("BEGIN ISOLATION LEVEL " + rng.choice(["READ COMMITTED"] * 3 + ["REPEATABLE READ"]))
    for _ in range(rng.randint(1, 3)):
        db.execute("SAVEPOINT step")
        change(db, rng)
        db.execute(rng.choice(["RELEASE step"] * 4 + ["ROLLBACK TO step"]))
    if rng.random() < 0.03:
        assert differences(db, "by_tag") == []
    db.execute(rng.choice(["COMMIT"] * 6 + ["ROLLBACK"]))


def assert_lookups_match_scan(db, rng):
    rows = db.rows("SELECT p, c, tag, score FROM base")
    tag, score = rng.choice(["a", "b", "copied"]), rng.randrange(100)
    db.execute("SET LOCAL enable_seqscan = off")
    for column, at, value in [("tag", 2, tag), ("score", 3, score)]:
        found = db.rows(f"SELECT p, c, tag, score FROM base WHERE {column} = %s", value)
        assert sorted(found) == sorted(row for row in rows if row[at] == value)


def read(db, rng):
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_sleep(%s)", rng.random() / 20)
    try:
        assert differences(db, rng.choice(list(VIEWS))) == []
        assert_lookups_match_scan(db, rng)
    except psycopg2.errors.UndefinedTable:
        pass
    db.execute("ROLLBACK")


def administer(db, rng):
    name = rng.choice(["high", "by_note"])
    create_view(db, name)
    scope = rng.choice(["local", "global"])
    options = f"WITH (scope = '{scope}')" if db.value(BASE_METHOD) == "widecol" else ""
    db.execute("DROP INDEX IF EXISTS by_score")
    db.execute(f"CREATE INDEX by_score ON base (score) {options}")
    db.execute("SELECT pg_sleep(0.1)")
    db.execute(rng.choice([
        f"DROP MATERIALIZED VIEW {name}", f"REFRESH MATERIALIZED VIEW {name}", f"VACUUM {name}",
        f"SELECT widecol.flush('{name}')", "SELECT widecol.compact('by_tag')", "CHECKPOINT"]))


def until_killed(step, db, rng, done):
    try:
        while True:
            try:
                step(db, rng)
                done[step] += 1
            except CONFLICTS:
                db.execute("ROLLBACK")
    except psycopg2.Error as error:
        # An error from the server has a code; a lost connection has none.
        if error.pgcode is not None:
            raise
    finally:
        db.close()


@pytest.mark.parametrize("method", ["widecol", "heap"])
def test_random_changes_and_kills(start_server, method):
    server = start_server({**SMALL_MEMTABLES, "deadlock_timeout": "50ms"})
    with Session(server) as db:
        create_base(db, method)
        create_view(db, "by_tag")
        db.execute("CREATE INDEX ON base (tag)")
    rng = seeded("view kills")
    steps = [write] * WRITERS + [read, administer]
    done = collections.Counter()
    flushes = 0

    for kill in range(1, KILLS + 1):
        goal = {write: done[write] + 150, read: done[read] + 5, administer: done[administer] + 3}
        sessions = [Session(server) for _ in steps]
        load = [in_background(until_killed, step, session, seeded(f"view {kill} {number}"), done)
                for number, (step, session) in enumerate(zip(steps, sessions))]
        wait_until(lambda: any(future.done() for future in load)
                   or all(done[step] >= goal[step] for step in goal), "enough work")
        time.sleep(rng.random() / 5)
        with Session(server) as db:
            flushes += worker_total(db, "flushes")
        running = [session.pid for session, future in zip(sessions, load) if not future.done()]
        server.signal_child(rng.choice(running), signal.SIGKILL)
        results(load)
        wait_until(lambda: server.log().count("reinitializing") == kill, "the crash restart")
        server.wait_until_ready()

        with Session(server) as db:
            for name in db.column("SELECT matviewname FROM pg_matviews"):
                assert differences(db, name) == []
                assert_sound(db, name)
            assert_sound(db, "base")
    assert flushes > 0


def test_prepared_transaction_and_standby(start_server, sandbox):
    server = start_server({"max_prepared_transactions": 1})
    with Session(server) as db:
        create_base(db)
        create_view(db, "by_tag")
        db.execute("BEGIN; INSERT INTO base VALUES (1, 1, 'a'); PREPARE TRANSACTION 'one'")
        assert db.rows("TABLE by_tag") == []
    server.restart("immediate")
    standby = sandbox.start_standby(server)
    server.psql("COMMIT PREPARED 'one'")
    standby.wait_for_replay_of(server)
    with Session(standby) as db:
        assert db.rows("TABLE by_tag") == [("a", 1, 1, None)]
        assert_sound(db, "base")


@pytest.mark.parametrize("method", ["widecol", "heap"])
def test_logical_replication_into_a_base(start_server, method):
    publisher = Session(start_server({"wal_level": "logical"}))
    subscriber = Session(start_server())
    create_base(publisher, "heap")
    create_base(subscriber, method)
    create_view(subscriber, "by_tag")
    subscriber.execute("CREATE INDEX ON base (score)")
    publisher.execute("""INSERT INTO base SELECT 0, c, 'first' FROM generate_series(1, 3000) c;
                         CREATE PUBLICATION everything FOR TABLE base""")
    subscriber.execute("CREATE SUBSCRIPTION everything CONNECTION %s PUBLICATION everything",
                       f"host={publisher.server.directory} port={PORT} user={SUPERUSER}")

    everything = "SELECT * FROM base ORDER BY p, c"
    for statements in ["SELECT",
                       """INSERT INTO base VALUES (1, 1, 'new'), (1, 2, 'new');
                          UPDATE base SET tag = 'changed', c = -c WHERE c < 100;
                          UPDATE base SET score = 1 WHERE c < -50;
                          DELETE FROM base WHERE mod(c, 2) = 0""",
                       """INSERT INTO base VALUES (2, 1, 'gone'); TRUNCATE base;
                          INSERT INTO base VALUES (2, 2, 'last')"""]:
        publisher.execute(statements)
        wait_until(lambda: subscriber.rows(everything) == publisher.rows(everything), "the changes")
        assert differences(subscriber, "by_tag") == []


def test_large_copy_needs_little_memory(db):
    def peak_kb():
        with open(f"/proc/{db.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmPeak"))

    create_base(db)
    create_view(db, "by_tag")
    peaks = []
    for p, count in enumerate([200_000, 1_500_000]):
        db.copy_in("COPY base (p, c, tag) FROM STDIN",
                   "".join(f"{p}\t{c}\tt{c % 1000}\n" for c in range(count)))
        peaks.append(peak_kb())
    # Queued trigger events alone would take 12 bytes a row.
    assert peaks[1] - peaks[0] < 8000
    assert db.value("SELECT count(*) FROM by_tag") == 1_700_000
