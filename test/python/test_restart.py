"""Starting and stopping the server, and what survives it."""

import contextlib

import psycopg2.errors
import pytest

from background import in_background
from events import MANY, SMALL_MEMTABLES, Events, worker_total
from harness.server import wait_until
from harness.session import Session


def assert_shut_down_cleanly(server):
    assert "shut down\n" in server.run(["pg_controldata", server.data_directory])
    assert "abnormal" not in server.log()


def test_without_preloading_the_error_says_what_to_do(start_server):
    db = Session(start_server({"shared_preload_libraries": ""}))
    for _ in range(2):  # The second attempt finds the library half loaded.
        with pytest.raises(psycopg2.Error) as raised:
            db.execute("CREATE EXTENSION widecol")
        assert "shared_preload_libraries" in raised.value.diag.message_hint


def test_a_table_is_refused_once_preloading_is_removed(start_server):
    server = start_server()
    Events(Session(server)).create().insert()
    server.stop()
    server.configure({"shared_preload_libraries": ""})
    server.start()
    db = Session(server)
    for _ in range(2):
        with pytest.raises(psycopg2.Error) as raised:
            db.execute("SELECT * FROM events WHERE device = 1")
        assert "shared_preload_libraries" in raised.value.diag.message_hint


def test_fast_shutdown_under_load(start_server):
    server = start_server(SMALL_MEMTABLES)
    db = Session(server)
    events = Events(db.another()).create()

    def load():
        with contextlib.suppress(psycopg2.OperationalError):
            events.insert_in_batches(100 * MANY)

    writer = in_background(load)
    wait_until(lambda: worker_total(db, "compactions"), "a compaction")
    assert not writer.done()
    server.stop("fast")
    writer.result()
    assert_shut_down_cleanly(server)

    server.start()
    survivor = Events(Session(server))
    survivor.count = survivor.read_count()
    assert survivor.count in (events.count, events.count + 1000)
    survivor.assert_intact()


def test_smart_shutdown_lets_a_writer_finish(start_server):
    server = start_server(SMALL_MEMTABLES)
    with Session(server) as db:
        events = Events(db).create()
        events.insert(10_000)
        server.request_stop("smart")
        wait_until(lambda: "smart shutdown" in server.log(), "the shutdown to begin")
        events.copy(MANY)
        events.flush()
    server.stop("smart")
    assert_shut_down_cleanly(server)

    server.start()
    events.seen_from(Session(server)).assert_intact()


def test_an_unlogged_table_survives_a_shutdown_and_is_empty_after_a_crash(start_server):
    server = start_server(SMALL_MEMTABLES)
    events = Events(Session(server)).create("UNLOGGED").index()
    events.insert_in_batches(10_000)
    server.restart("fast")
    events = events.seen_from(Session(server))
    events.assert_intact()

    events.insert()
    server.restart("immediate")
    events = Events(Session(server))
    events.assert_usable()
    with pytest.raises(psycopg2.errors.UniqueViolation):
        events.session.execute("INSERT INTO events VALUES (0, -1, md5('5'))")
