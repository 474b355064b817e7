"""A streaming standby gives right answers while the primary flushes and compacts."""

import psycopg2.errors
import pytest

from background import repeating
from events import DEVICES, SMALL_MEMTABLES, Events, worker_total
from harness.server import wait_until
from harness.session import Session


@pytest.fixture
def events(start_server):
    primary = start_server({**SMALL_MEMTABLES, "wal_consistency_checking": "widecol",
                            "autovacuum": "off"})
    events = Events(Session(primary)).create()
    events.insert_in_batches(10_000)
    return events


@pytest.fixture
def standby(sandbox, events):
    standby = sandbox.start_standby(events.session.server, {
        "hot_standby_feedback": "on", "wal_receiver_status_interval": "1s"})
    wait_until(lambda: events.session.value("SELECT xmin FROM pg_replication_slots"), "feedback")
    return standby


def churn(events, rounds):
    for number in range(rounds):
        events.insert()
        events.rewrite(f"device = {number % DEVICES}")
        if number % 5 == 4:
            events.compact()


def test_reads_during_replay(events, standby):
    replica = Events(Session(standby))
    counts = []
    with repeating(lambda: counts.append(replica.read_count())):
        churn(events, 40)
        standby.wait_for_replay_of(events.session.server)
    assert counts == sorted(counts) and len(set(counts)) > 1
    assert worker_total(events.session, "compactions") > 0
    events.seen_from(replica.session).assert_intact()


def test_lookups_while_the_file_is_cut_and_replaced(events, standby):
    db = events.index().session
    replica = Events(Session(standby))

    def look_up():
        replica.session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        replica.session.execute("LOCK events IN ACCESS SHARE MODE")
        replica.count = replica.read_count()
        replica.assert_lookups()
        replica.session.execute("COMMIT")

    def vacuum_has_cut_the_file():
        db.execute("VACUUM events")
        return db.value("SELECT pg_relation_size('events')") < full_size / 2

    with repeating(look_up):
        churn(events, 10)
        full_size = db.value("SELECT pg_relation_size('events')")
        db.execute("DELETE FROM events WHERE seq >= 500")
        events.count = 500
        # The standby's feedback holds the rows for a while.
        wait_until(vacuum_has_cut_the_file, "VACUUM to truncate")
        churn(events, 3)
        db.execute("TRUNCATE events")
        events.count = 0
        churn(events, 3)
        db.execute("VACUUM FULL events")
        churn(events, 3)
        standby.wait_for_replay_of(db.server)
    events.seen_from(replica.session).assert_intact()


def test_an_open_cursor_outlasts_the_runs_that_it_started_on(events, standby):
    events.compact()
    standby.wait_for_replay_of(events.session.server)
    replica = events.seen_from(Session(standby))
    replica.session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    replica.session.execute("DECLARE old CURSOR FOR SELECT seq FROM events")
    seen = []
    for _ in range(3):
        seen += replica.session.column("FETCH 1500 FROM old")
        churn(events, 10)
        standby.wait_for_replay_of(events.session.server)
    seen += replica.session.column("FETCH ALL FROM old")
    assert sorted(seen) == list(range(replica.count))
    replica.assert_rows()


def test_without_feedback_an_old_snapshot_is_cancelled(sandbox, events):
    primary = events.session.server
    standby = sandbox.start_standby(primary, {"max_standby_streaming_delay": 0})
    standby.wait_for_replay_of(primary)
    replica = events.seen_from(Session(standby))
    replica.session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    replica.assert_rows()

    events.session.execute("DELETE FROM events")
    events.compact()
    events.insert(1)  # Its commit sends the compaction's WAL on its way.
    standby.wait_for_replay_of(primary)
    with pytest.raises(psycopg2.OperationalError):
        replica.read_count()
    assert "conflict with recovery" in standby.log()


def test_a_load_of_inserts_cancels_nothing(sandbox, events):
    primary = events.session.server
    standby = sandbox.start_standby(primary, {"max_standby_streaming_delay": 0})
    standby.wait_for_replay_of(primary)
    replica = events.seen_from(Session(standby))
    replica.session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    replica.assert_rows()

    compactions = events.total("compactions")
    events.insert_in_batches(20_000)
    events.flush()
    assert events.total("compactions") > compactions
    events.insert(1)
    standby.wait_for_replay_of(primary)
    replica.assert_rows()


def test_a_promoted_standby_takes_writes_and_starts_workers(events, standby):
    unlogged = Events(events.session, "unlogged").create("UNLOGGED").index()
    unlogged.insert()
    churn(events.index(), 7)
    standby.wait_for_replay_of(events.session.server)
    promoted = events.seen_from(Session(standby))
    promoted.assert_rows()
    with pytest.raises(psycopg2.errors.ReadOnlySqlTransaction):
        promoted.flush()
    emptied = Events(promoted.session, unlogged.name)
    for refused in (emptied.read_count, emptied.assert_lookups):
        with pytest.raises(psycopg2.errors.FeatureNotSupported, match="during recovery"):
            refused()
    assert promoted.total("rows") >= promoted.count

    assert promoted.session.value("SELECT pg_promote()")
    with pytest.raises(psycopg2.errors.UniqueViolation):
        promoted.session.execute("INSERT INTO events VALUES (5, 5)")
    churn(promoted, 10)
    wait_until(lambda: promoted.insert() or worker_total(promoted.session, "flushes"), "a worker")
    promoted.assert_intact()
    emptied.assert_usable()


def test_a_database_that_takes_the_oid_of_a_dropped_one(sandbox, start_server):
    primary = start_server()
    primary.create_database("original")
    primary.psql("CREATE TABLE t (k int) USING widecol; INSERT INTO t VALUES (0)", "original")
    standby = sandbox.start_standby(primary)
    for count in (200, 5):
        primary.psql("CREATE DATABASE copy TEMPLATE original OID 50000")
        primary.psql(f"INSERT INTO t SELECT {count} FROM generate_series(1, {count})", "copy")
        standby.wait_for_replay_of(primary)
        assert standby.psql("SELECT sum(k) FROM t", "copy") == str(count * count)
        primary.psql("DROP DATABASE copy")
