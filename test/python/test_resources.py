"""Disk space and memory stay bounded."""

import psycopg2.errors
import pytest

from events import SMALL_MEMTABLES, Events
from harness.session import Session


def test_freed_pages_are_reused(start_server):
    db = Session(start_server({**SMALL_MEMTABLES, "autovacuum": "off"}))
    events = Events(db).create()
    events.insert(5000)
    sizes = []
    for _ in range(40):
        events.rewrite()
        events.flush()
        sizes.append(db.value("SELECT pg_relation_size('events')"))
    # With no reuse the file would be four times as large.
    assert sizes[-1] <= 1.5 * sizes[9], sizes
    events.assert_intact()


def test_vacuum_gives_space_back(db):
    events = Events(db).create()
    events.insert(100_000)
    events.flush()
    full_size = db.value("SELECT pg_relation_size('events')")
    db.execute("DELETE FROM events WHERE seq >= 1000")
    events.count = 1000
    events.compact()
    db.execute("VACUUM events")
    assert db.value("SELECT pg_relation_size('events')") < full_size / 4
    events.assert_intact()


def test_many_tables_share_a_small_memory_budget(start_server):
    db = Session(start_server({"widecol.memtable_memory": "4MB"}))
    tables = [Events(db, f"events_{number}").create() for number in range(100)]
    for _ in range(3):
        for table in tables:
            table.insert(1000)
    for table in tables:
        with pytest.raises(psycopg2.errors.UniqueViolation):
            db.execute(f"INSERT INTO {table.name} VALUES (5, 5)")
        table.assert_intact()


def test_one_table_outgrows_the_memory_budget(start_server):
    db = Session(start_server({"widecol.memtable_memory": "4MB"}))
    events = Events(db).create()
    events.insert(400_000)
    events.assert_intact()
