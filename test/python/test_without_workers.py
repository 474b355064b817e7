"""Where no worker can reach a table, its writer does the maintenance itself and does not hang."""

import pytest

from background import in_background
from events import MANY, SMALL_MEMTABLES, Events, worker_total
from harness.server import wait_until
from harness.session import Session


@pytest.fixture
def small_db(db):
    db.execute("SET widecol.memtable_size = '64kB'")
    return db


def load_and_flush(events):
    events.copy(MANY)
    assert events.total("runs") > 0, "the log has grown without a flush"
    events.flush()
    events.compact()
    events.assert_rows()


@pytest.mark.parametrize("statement", [
    "LOCK TABLE events IN ACCESS EXCLUSIVE MODE", "LOCK TABLE events IN EXCLUSIVE MODE",
    "LOCK TABLE events IN SHARE MODE", "ALTER TABLE events ADD note text; ALTER TABLE events DROP "
    "note"], ids=["access_exclusive", "exclusive", "share", "alter_table"])
def test_after_locking_the_table(small_db, statement):
    events = Events(small_db).create()
    events.insert()
    small_db.execute(f"BEGIN; {statement}")
    load_and_flush(events)
    small_db.execute("COMMIT")
    events.assert_intact()


def test_in_the_creating_transaction(small_db):
    small_db.execute("BEGIN")
    events = Events(small_db).create()
    load_and_flush(events)
    small_db.execute("COMMIT")
    events.assert_intact()


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_in_the_truncating_transaction(small_db, ending):
    before = Events(small_db).create()
    before.insert(5000)
    small_db.execute("BEGIN; TRUNCATE events")
    after = Events(small_db)
    load_and_flush(after)
    small_db.execute(ending)
    survivor = after if ending == "COMMIT" else before
    survivor.insert(5000)
    survivor.flush()
    survivor.assert_intact()


def test_with_an_alter_queued_behind_the_writer(small_db):
    events = Events(small_db).create()
    small_db.execute("BEGIN")
    events.insert(10)
    with small_db.another() as other:
        alter = in_background(other.execute, "ALTER TABLE events ADD note text")
        wait_until(lambda: small_db.pid in small_db.value("SELECT pg_blocking_pids(%s)", other.pid),
                   "the ALTER to queue")
        load_and_flush(events)
        small_db.execute("COMMIT")
        alter.result()
    events.assert_intact()


def test_temporary_table(small_db):
    events = Events(small_db).create("TEMPORARY")
    load_and_flush(events)
    events.assert_intact()


@pytest.mark.parametrize("slots", [0, 1], ids=["no_launcher", "launcher_only"])
def test_no_free_worker_slot(start_server, slots):
    db = Session(start_server({**SMALL_MEMTABLES, "max_worker_processes": slots,
                               "max_logical_replication_workers": 0}))
    events = Events(db).create()
    load_and_flush(events)
    assert events.total("flushes") > 0
    assert not worker_total(db, "flushes")
    events.assert_intact()
