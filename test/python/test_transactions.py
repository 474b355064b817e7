"""Transactions that outlive their session, and snapshots that are shared between sessions."""

import psycopg2.errors
import pytest

from background import in_background
from events import SMALL_MEMTABLES, Events
from harness.server import wait_until
from harness.session import Session


@pytest.mark.parametrize("shutdown, ending", [("fast", "ROLLBACK"), ("immediate", "COMMIT")])
def test_a_prepared_transaction_keeps_its_locks_and_rows(start_server, shutdown, ending):
    server = start_server({"max_prepared_transactions": 1})
    events = Events(Session(server)).create()
    events.insert(100)
    events.session.execute("""BEGIN;
        SELECT FROM events WHERE device = 1 AND seq = 1 FOR UPDATE;
        INSERT INTO events VALUES (mod(100, 64), 100, md5('100'));
        PREPARE TRANSACTION 'pending'""")
    server.restart(shutdown)

    db = Session(server)
    events = events.seen_from(db)
    lock = "SELECT seq FROM events WHERE device = 1 AND seq = %s FOR SHARE NOWAIT"
    for maintenance in (events.assert_intact, events.compact):
        maintenance()
        assert db.value(lock, 65) == 65
        with pytest.raises(psycopg2.errors.LockNotAvailable):
            db.execute(lock, 1)
        with pytest.raises(psycopg2.errors.LockNotAvailable):
            db.execute("SET LOCAL lock_timeout = '100ms'; INSERT INTO events VALUES (36, 100)")

    db.execute(f"{ending} PREPARED 'pending'")
    events.count += ending == "COMMIT"
    assert db.value(lock, 1) == 1
    events.assert_intact()


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_a_prepared_transaction_that_reached_the_runs(start_server, ending):
    server = start_server({**SMALL_MEMTABLES, "max_prepared_transactions": 1})
    before = Events(Session(server)).create().index()
    before.insert(5000)
    before.session.execute("CREATE TABLE counters (k int PRIMARY KEY, n int) USING widecol")
    before.session.execute("INSERT INTO counters VALUES (1, 0), (2, 0), (3, 0)")
    after = before.seen_from(before.session)
    after.session.execute("BEGIN; SAVEPOINT undone; DELETE FROM events; ROLLBACK TO undone")
    # More subtransactions than a snapshot can list.
    for _ in range(70):
        after.session.execute("SAVEPOINT kept")
        after.insert(100)
    after.rewrite("device = 7")
    created = Events(after.session, "created").create()
    created.insert(5000)
    after.session.execute("""UPDATE counters SET n = 10 WHERE k = 1;
                             UPDATE counters SET k = 20 WHERE k = 2;
                             DELETE FROM counters WHERE k = 3;
                             PREPARE TRANSACTION 'pending'""")

    for shutdown in ("immediate", "fast"):
        server.restart(shutdown)
        db = Session(server)
        db.execute("VACUUM (FREEZE, TRUNCATE off) events, counters")
        before.seen_from(db).assert_intact()
        assert db.rows("SELECT * FROM counters FOR SHARE SKIP LOCKED") == []

    waiter = in_background(db.another().execute, "UPDATE counters SET n = n + 1")
    wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted"), "the waiter")
    db.execute(f"{ending} PREPARED 'pending'")
    waiter.result()
    counters = db.rows("SELECT * FROM counters ORDER BY k")
    if ending == "COMMIT":
        assert counters == [(1, 11), (20, 1)]
        after.seen_from(db).assert_usable()
        created.seen_from(db).assert_usable()
    else:
        assert counters == [(1, 1), (2, 1), (3, 1)]
        before.seen_from(db).assert_usable()


def test_an_imported_snapshot_outlasts_its_exporter_and_a_vacuum(db):
    events = Events(db).create().index()
    events.insert(5000)
    with db.another() as exporter, db.another() as importer:
        old = events.seen_from(importer)
        exporter.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        snapshot = exporter.value("SELECT pg_export_snapshot()")
        Events(exporter, count=100_000).insert(10)
        events.insert(5000)
        events.compact()

        importer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        importer.execute("SET TRANSACTION SNAPSHOT %s", snapshot)
        exporter.execute("COMMIT")
        db.execute("DELETE FROM events")
        db.execute("VACUUM FREEZE events")
        events.compact()
        old.assert_rows()
