"""Metric series in CSV, as monitoring systems export them, read back bit for bit as from heap.

WIDECOL_SERIES_DIR may name a directory of real ones: files of `timestamp,value` with a header.
"""

import os
from datetime import datetime, timedelta
from pathlib import Path

import psycopg2.errors
import pytest

from events import assert_sound, range_total
from harness.session import Session
from seeds import seeded

COLUMNS = "series text, ts timestamp, value float8"
KEY_OPTIONS = "WITH (partition_key = 'series', clustering_key = 'ts')"


def generate_series_files(directory):
    rng = seeded("series")
    for number in range(24):
        ts, level = datetime(2014, 2, 14) + timedelta(minutes=rng.randrange(10**5)), 50.0
        lines = ["timestamp,value"]
        for row in range(3500):
            if not (number % 4 == 0 and row % 1000 == 999):  # Or else the timestamp repeats.
                ts += timedelta(minutes=5 if rng.random() < 0.99 else 10)
            level = abs(level + rng.gauss(0, 1))
            # Whole numbers, short decimals, and decimals with a float's noise: 51.846000000000004.
            value = [round(level), round(level, 3), round(level * 500) * 0.002][number % 3]
            lines.append(f"{ts},{rng.random() if number == 1 else value}")
        line_end = "\r\n" if number % 5 == 0 else "\n"
        (directory / f"generated_metric_{number}.csv").write_text(
            line_end.join(lines) + line_end, newline="")


@pytest.fixture(scope="module", params=["generated", "real"])
def files(request, sandbox):
    if request.param == "generated":
        directory = sandbox.directory / "series"
        directory.mkdir()
        generate_series_files(directory)
    elif "WIDECOL_SERIES_DIR" in os.environ:
        directory = Path(os.environ["WIDECOL_SERIES_DIR"])
    else:
        pytest.skip("WIDECOL_SERIES_DIR is not set")
    paths = sorted(directory.rglob("*.csv"))
    assert paths, f"no CSV file under {directory}"
    return paths


def copy_file(db, table, path):
    db.execute(f"ALTER TABLE {table} ALTER series SET DEFAULT %s", path.stem)
    with open(path, "rb") as file:
        db.copy_in(f"COPY {table} (ts, value) FROM STDIN (FORMAT csv, HEADER)", file)


def assert_same_bits(db):
    query = "SELECT series, ts::text, float8send(value)::text FROM {}"
    wide, twin = (sorted(db.rows(query.format(table))) for table in ("wide", "twin"))
    assert len(wide) == len(twin) > 0
    assert [pair for pair in zip(wide, twin) if pair[0] != pair[1]][:5] == []
    for series in db.column("SELECT DISTINCT series FROM twin"):
        latest = "SELECT ts FROM {} WHERE series = %s ORDER BY ts DESC LIMIT 100"
        assert db.rows(latest.format("wide"), series) == db.rows(latest.format("twin"), series)
    assert_sound(db, "wide")


def assert_under_a_tenth_of_heap(db):
    db.execute("VACUUM wide, twin")
    wide, twin = db.rows("SELECT pg_total_relation_size('wide'), pg_total_relation_size('twin')")[0]
    print(f"widecol takes {wide / db.value('SELECT count(*) FROM twin'):.2f} bytes a row")
    assert wide < twin / 10


def test_every_row_reads_back(start_server, files):
    server = start_server({"autovacuum": "off"})
    db = Session(server)
    db.execute(f"CREATE TABLE wide ({COLUMNS}) USING widecol {KEY_OPTIONS}")
    db.execute(f"CREATE TABLE twin ({COLUMNS}) USING heap")
    for path in files:
        copy_file(db, "wide", path)
        copy_file(db, "twin", path)
    assert db.value("SELECT count(*) - count(DISTINCT (series, ts)) FROM twin") > 0

    assert range_total(db, "wide", "log_bytes") > 0
    assert_same_bits(db)
    db.execute("SELECT widecol.flush('wide')")
    assert range_total(db, "wide", "runs") > 0
    assert_same_bits(db)
    server.restart()
    db = Session(server)
    assert_same_bits(db)
    assert_under_a_tenth_of_heap(db)
    assert_same_bits(db)


def test_a_primary_key_refuses_repeats_and_on_conflict_handles_them(db, files):
    keyed = f"{COLUMNS}, PRIMARY KEY (series, ts)"
    db.execute(f"CREATE TABLE wide ({keyed}) USING widecol {KEY_OPTIONS}")
    db.execute(f"CREATE TABLE twin ({keyed}) USING heap")
    db.execute(f"CREATE TABLE staging ({COLUMNS}, line serial) USING heap")
    refused = {"wide": [], "twin": []}
    for path in files:
        for table, paths in refused.items():
            try:
                copy_file(db, table, path)
            except psycopg2.errors.UniqueViolation:
                paths.append(path)
    assert refused["wide"] == refused["twin"] != []
    assert_same_bits(db)

    for path in refused["twin"]:
        copy_file(db, "staging", path)
    for table in refused:
        db.execute(f"""INSERT INTO {table} SELECT series, ts, value FROM staging ORDER BY line
                       ON CONFLICT DO NOTHING""")
    assert_same_bits(db)
    assert_under_a_tenth_of_heap(db)

    for table in refused:
        db.execute(f"""INSERT INTO {table}
                       SELECT DISTINCT ON (series, ts) series, ts, value FROM staging
                       ORDER BY series, ts, line DESC
                       ON CONFLICT (series, ts) DO UPDATE SET value = excluded.value""")
    assert_same_bits(db)
