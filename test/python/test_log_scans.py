"""A whole-table scan reads a log of inserts as it is stored, and returns each row once."""

import pytest

from harness.session import Session
from test_aggregates import on_both
from test_parallel import FORCE, TOKEN

QUERIES = [
    "SELECT count(*), sum(c), count(note), min(added) FROM @t",
    "SELECT p, count(*), max(note) FROM @t WHERE c % 3 = 0 GROUP BY p",
    "SELECT p, c FROM @t WHERE c % 50 = 0",
    f"SELECT count(*) FROM @t WHERE {TOKEN} > -5000000000000000000",
]


def insert(db, first, last):
    on_both(db, f"""INSERT INTO @t SELECT g % 997, g, nullif(g % 7, 0)
                    FROM generate_series({first}, {last}) g""")


def memtable_bytes(db):
    return db.value("SELECT sum(memtable_bytes) FROM widecol.ranges")


def assert_agree(db):
    for query in QUERIES:
        wide, heap = (sorted(db.rows(query.replace("@t", table))) for table in ("wide", "heap"))
        assert wide == heap, query


@pytest.fixture
def loaded(start_server):
    """Older rows are in runs, and newer ones in the log. A column came in between those."""
    db = Session(start_server({"autovacuum": "off", "widecol.idle_flush_delay": "0"}))
    db.execute("""CREATE TABLE heap (p int, c int, note text);
                  CREATE TABLE wide (LIKE heap, PRIMARY KEY (p, c)) USING widecol""")
    insert(db, 1, 40000)
    db.execute("SELECT widecol.flush('wide')")
    insert(db, 40001, 60000)
    on_both(db, "ALTER TABLE @t ADD added int DEFAULT 5")
    insert(db, 60001, 100000)
    return db


def test_no_skip_list_is_built(loaded):
    before = memtable_bytes(loaded)
    assert loaded.value("SELECT count(*) FROM wide") == 100000
    assert memtable_bytes(loaded) == before
    assert loaded.value("SELECT count(*) FROM wide WHERE p = 1") == 101
    assert memtable_bytes(loaded) > before


@pytest.mark.parametrize("settings", ["SELECT", FORCE], ids=["serial", "parallel"])
def test_only_visible_rows_count(loaded, settings):
    loaded.execute(settings)
    loaded.execute("BEGIN")
    insert(loaded, 100001, 105000)
    loaded.execute("ROLLBACK")
    with Session(loaded.server) as other:
        other.execute("BEGIN")
        insert(other, 105001, 110000)
        assert_agree(loaded)
        assert_agree(other)
    on_both(loaded, "UPDATE @t SET note = 'changed' WHERE c % 1000 = 0")
    assert_agree(loaded)


@pytest.mark.parametrize("fetched", [1, 6000, 15000])
@pytest.mark.parametrize("upkeep", ["flush", "compact"])
def test_log_is_flushed_during_the_scan(loaded, fetched, upkeep):
    loaded.execute("""SET cursor_tuple_fraction = 1; BEGIN;
                      DECLARE numbers NO SCROLL CURSOR FOR SELECT c FROM wide""")
    numbers = loaded.column(f"FETCH {fetched} FROM numbers")
    with Session(loaded.server) as other:
        other.execute(f"SELECT widecol.{upkeep}('wide')")
        insert(other, 100001, 130000)
    numbers += loaded.column("FETCH ALL FROM numbers")
    assert sorted(numbers) == list(range(1, 100001))


def test_a_finished_scan_keeps_no_copy(loaded):
    copied = """SELECT sum(total_bytes) FROM pg_backend_memory_contexts
                WHERE name = 'widecol log copy'"""
    loaded.execute("""SET cursor_tuple_fraction = 1; BEGIN;
                      DECLARE numbers NO SCROLL CURSOR FOR SELECT c FROM wide; MOVE numbers""")
    during = loaded.value(copied)
    loaded.execute("MOVE ALL numbers")
    assert loaded.value(copied) <= 8192 < during


def test_rescans_that_stop_early_turn_to_the_memtable(loaded):
    before = memtable_bytes(loaded)
    loaded.execute("SET enable_material = off")
    assert loaded.value("""SELECT count(*) FROM generate_series(1, 50) g
                           WHERE EXISTS (SELECT FROM wide WHERE c + 0 > -g OFFSET 0)""") == 50
    assert memtable_bytes(loaded) > before
