"""Busy workers stand in the way of neither DROP DATABASE nor CREATE DATABASE."""

import pytest

from background import in_background, repeating
from events import MANY, SMALL_MEMTABLES, Events, create_tablespace, wait_for_workers, worker_total
from harness.server import wait_until
from harness.session import Session


@pytest.fixture
def admin(start_server):
    session = Session(start_server(SMALL_MEMTABLES))
    wait_for_workers(session)
    return session


def leave_workers_busy_in(server, database):
    server.create_database(database)
    with Session(server, database) as session:
        events = Events(session).create()
        events.insert(MANY)
        with repeating(events.insert), session.another() as observer:
            wait_until(lambda: observer.value(
                """SELECT count(*) FROM pg_stat_activity
                   WHERE backend_type = 'widecol worker' AND datname = current_database()"""),
                "a worker to connect")
    return events


@pytest.mark.parametrize("other_load", [False, True], ids=["alone", "beside_other_load"])
def test_drop_database(admin, other_load):
    bystander = Events(admin.another()).create()
    with repeating(*[bystander.insert] * other_load, pause_seconds=0.05):
        for options in ("", "WITH (FORCE)"):
            leave_workers_busy_in(admin.server, "doomed")
            admin.execute(f"DROP DATABASE doomed {options}")
    bystander.insert(MANY)
    bystander.flush()
    bystander.assert_intact()


@pytest.mark.parametrize("strategy", ["wal_log", "file_copy"])
def test_a_copy_of_a_database_has_the_rows_and_goes_its_own_way(admin, strategy):
    loaded = leave_workers_busy_in(admin.server, "original")
    admin.execute(f"CREATE DATABASE copied TEMPLATE original STRATEGY {strategy}")

    original, copied = (loaded.seen_from(Session(admin.server, database))
                        for database in ("original", "copied"))
    copied.assert_intact()
    original.insert(100)
    copied.insert(10_000)
    copied.compact()
    original.assert_intact()
    copied.assert_intact()


def test_a_copy_that_reuses_an_oid_has_no_rows_of_the_dropped_one(admin):
    admin.server.create_database("original")
    with Session(admin.server, "original") as session:
        original = Events(session).create()
        original.insert(10)
    for added in (20, 5, 30):
        admin.execute("CREATE DATABASE copied TEMPLATE original OID 50000")
        with Session(admin.server, "copied") as session:
            copied = original.seen_from(session)
            copied.assert_intact()
            copied.insert(added)
            copied.assert_intact()
        admin.execute("DROP DATABASE copied")


def test_move_database_to_another_tablespace_and_back(admin):
    events = leave_workers_busy_in(admin.server, "moved")
    create_tablespace(admin, "elsewhere")
    for tablespace in ("elsewhere", "pg_default"):
        admin.execute(f"ALTER DATABASE moved SET TABLESPACE {tablespace}")
        with Session(admin.server, "moved") as session:
            events = events.seen_from(session)
            events.assert_usable()
            events.insert(10)


def test_workers_ignore_the_timeouts_of_a_database(admin):
    events = Events(admin).create()
    for name in admin.column("""SELECT name FROM pg_settings WHERE name IN (
            'statement_timeout', 'transaction_timeout', 'idle_session_timeout')"""):
        admin.execute(f"ALTER DATABASE postgres SET {name} = 1")
    events.insert(MANY)
    events.compact()
    assert worker_total(admin, "compactions") > 0
    assert "timeout" not in admin.server.log()


def test_rename_database(admin):
    loaded = leave_workers_busy_in(admin.server, "before")
    admin.execute("ALTER DATABASE before RENAME TO after")
    events = loaded.seen_from(Session(admin.server, "after"))
    events.insert(10_000)
    events.flush()
    events.assert_intact()


def test_a_writer_goes_on_while_a_copy_of_its_database_waits_for_it(admin):
    admin.server.create_database("wanted")
    with Session(admin.server, "wanted") as writer:
        events = Events(writer).create()
        writer.execute("BEGIN; COMMENT ON DATABASE wanted IS 'locked until COMMIT'")
        copying = in_background(admin.another().execute, "CREATE DATABASE made TEMPLATE wanted")
        wait_until(lambda: admin.value("SELECT count(*) FROM pg_locks WHERE NOT granted"),
                   "CREATE DATABASE to wait")
        events.insert(MANY)
        writer.execute("COMMIT")
    copying.result()
    events.seen_from(Session(admin.server, "made")).assert_intact()
