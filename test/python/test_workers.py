"""The worker processes: who does the flushing and compacting, and how the pool changes."""

import contextlib
import signal
import time

import psycopg2.errors
import pytest

from background import in_background, repeating, results
from events import MANY, SMALL_MEMTABLES, Events, wait_for_workers, worker_total
from harness.server import wait_until
from harness.session import Session


def pids_of(db, backend_type):
    return set(db.column("SELECT pid FROM pg_stat_activity WHERE backend_type = %s", backend_type))


def worker_pids(db):
    return pids_of(db, "widecol worker")


def wait_for_workers_to_connect(db):
    """A worker may start in no database, and then changes its pid to come to this one."""
    wait_until(lambda: db.value("""SELECT count(*) FROM pg_stat_activity
                                   WHERE backend_type = 'widecol worker'
                                     AND datname = current_database()""") == 2,
               "the workers to connect")


def assert_workers_did_everything(db, tables):
    for counter in ("flushes", "compactions"):
        by_anyone = sum(table.total(counter) for table in tables)
        assert by_anyone > 0
        # A worker may count a job a moment after it has published the result.
        wait_until(lambda: worker_total(db, counter) >= by_anyone, f"workers to count {counter}")
        assert worker_total(db, counter) == by_anyone


@pytest.fixture
def server(start_server):
    # Autovacuum would give the workers jobs while a test counts them.
    server = start_server({**SMALL_MEMTABLES, "autovacuum": "off"})
    with Session(server) as db:
        wait_for_workers(db)
    return server


@pytest.fixture
def events(server):
    return Events(Session(server)).create()


def test_two_worker_processes_do_all_the_maintenance(events):
    db = events.session
    events.insert_in_batches(MANY)
    events.copy(MANY)
    events.flush()

    workers = db.rows("SELECT pid, ranges, flushes, compactions FROM widecol.workers")
    assert len(workers) == 2
    assert {pid for pid, *_ in workers} == worker_pids(db)
    assert len(pids_of(db, "widecol launcher")) == 1
    for _, ranges, flushes, compactions in workers:
        assert ranges == 2 and flushes > 0 and compactions > 0
    assert_workers_did_everything(db, [events])
    events.assert_intact()


def test_workers_flush_without_being_asked(events):
    events.insert_in_batches(MANY)
    wait_until(lambda: events.session.value("SELECT min(runs) FROM widecol.ranges") > 0,
               "a run in every range")
    events.assert_intact()


@pytest.fixture
def tables(server):
    """One in each of more databases than there are worker slots."""
    tables = []
    for number in range(int(server.psql("SHOW max_worker_processes")) + 2):
        server.create_database(f"tenant_{number}")
        tables.append(Events(Session(server, f"tenant_{number}")).create())
    return tables


def test_writers_in_many_databases_get_past_full_logs(tables):
    results(in_background(table.insert_in_batches, 10_000) for table in tables)
    for table in tables:
        table.assert_intact()


def test_workers_serve_more_databases_than_there_are_worker_slots(server, tables):
    def load(table):
        # No log may fill: its writer would flush it, after a second of waiting for its turn.
        for _ in range(5):
            table.insert_in_batches(2000)
            table.flush()
        table.compact()

    results(in_background(load, table) for table in tables)
    for table in tables:
        assert table.total("runs") == 4
        table.assert_intact()
    assert_workers_did_everything(tables[0].session, tables)


@pytest.mark.parametrize("backend_type", ["widecol worker", "widecol launcher"])
def test_terminated_processes_come_back(events, backend_type):
    db = events.session.another()
    with repeating(events.insert, pause_seconds=0.05):
        wait_for_workers_to_connect(db)
        for _ in range(2):
            victims = pids_of(db, backend_type)
            for pid in victims:
                db.execute("SELECT pg_terminate_backend(%s)", pid)
            wait_until(lambda: len(pids_of(db, backend_type) - victims) == len(victims),
                       "new processes")
            wait_for_workers(db)
            wait_for_workers_to_connect(db)

    flushes = worker_total(db, "flushes")
    events.insert_in_batches(10_000)
    events.flush()
    assert worker_total(db, "flushes") > flushes
    assert len(worker_pids(db)) == 2
    events.assert_intact()


def test_the_number_of_workers_changes_on_reload(events):
    db = events.session
    for count in (4, 1, 2):
        db.execute(f"ALTER SYSTEM SET widecol.workers = {count}")
        db.execute("SELECT pg_reload_conf()")
        wait_until(lambda: db.value("SHOW widecol.workers") == str(count), "the reload")
        newer = Events(db, f"made_under_{count}").create(options="WITH (token_ranges = 8)")
        for table in (events, newer):
            table.insert_in_batches(10_000)
            table.flush()
            table.assert_intact()
        wait_until(lambda: len(worker_pids(db)) == count, f"{count} worker processes")
        workers = db.column("SELECT worker FROM widecol.workers WHERE pid IS NOT NULL ORDER BY 1")
        assert db.column("SELECT DISTINCT worker FROM widecol.ranges ORDER BY 1") == workers


@contextlib.contextmanager
def stopped_workers(db):
    pids = worker_pids(db)
    assert len(pids) == 2
    for pid in pids:
        db.server.signal_child(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            db.server.signal_child(pid, signal.SIGCONT)


def test_writers_wait_for_a_worker_that_is_behind_and_readers_do_not(events):
    observer = events.seen_from(events.session.another())
    db = observer.session
    events.insert_in_batches(10_000)
    events.flush()
    observer.count = events.count
    # Stopped in the middle of a job, a worker could hold a lock that readers need.
    wait_until(lambda: set(db.column("""SELECT wait_event_type FROM pg_stat_activity
                                        WHERE backend_type = 'widecol worker'""")) == {"Extension"},
               "the workers to sleep")

    def start_insert_that_stalls():
        def log_stands_still():
            before = observer.total("log_bytes")
            time.sleep(0.5)
            return observer.total("log_bytes") == before > 0

        insert = in_background(events.insert, 5 * MANY)
        wait_until(log_stands_still, "the writer to stall")
        assert not insert.done()
        return insert

    with stopped_workers(db):
        insert = start_insert_that_stalls()
        observer.assert_rows()
        db.execute("SELECT pg_cancel_backend(%s)", events.session.pid)
        with pytest.raises(psycopg2.errors.QueryCanceled):
            insert.result()
        insert = start_insert_that_stalls()
    insert.result()
    events.assert_intact()


def test_idle_memtables_are_flushed(start_server):
    db = Session(start_server({"widecol.idle_flush_delay": "100ms"}))
    # These commit first, as a worker that cannot see a table soon stops being asked to flush it.
    db.execute("""CREATE TABLE kept (k int PRIMARY KEY) USING widecol;
                  CREATE TEMP TABLE private (k int PRIMARY KEY) USING widecol""")
    db.execute("""INSERT INTO kept SELECT generate_series(1, 100);
                  INSERT INTO private SELECT generate_series(1, 100)""")
    wait_until(lambda: db.value("SELECT sum(memtable_bytes) FROM widecol.ranges") == 0,
               "the pool to be empty")
    wait_until(lambda: db.column("SELECT DISTINCT relation::text FROM widecol.ranges "
                                 "WHERE log_bytes > 0") == ["private"], "the flush")
    assert db.value("SELECT count(*) FROM kept JOIN private USING (k)") == 100
