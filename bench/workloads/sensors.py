"""Reports from 4,000 sensors, in time order: one each in 10 seconds, up to 250 ms late."""

import hashlib
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta

from bench.data import Dataset, Recipe
from bench.engine import HEAP, TIMESCALE, WIDECOL, hypertable
from bench.probes import DISK, LOAD, NO_TABLE, PARSING_ONLY, WAL, LongQuery, ShortQuery, Write
from bench.workload import Figure, Workload

SENSORS = 4000
REPORTS_PER_SENSOR = 500
START = datetime(2025, 1, 1)


def lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()
    # An id is the MD5 of the sensor's number, because pgbench's variables cannot hold a uuid.
    ids = [str(uuid.UUID(hashlib.md5(str(n).encode()).hexdigest())) for n in range(SENSORS)]
    hundredths_of_temp = [rng.randint(1000, 3000) for _ in ids]
    tenths_of_humidity = [rng.randint(300, 700) for _ in ids]
    battery = [rng.randint(50, 100) for _ in ids]
    for report in range(recipe.scaled(REPORTS_PER_SENSOR)):
        second = (START + timedelta(seconds=10 * report)).isoformat(" ")
        for late_ms, n in sorted((rng.randint(0, 250), n) for n in range(SENSORS)):
            hundredths_of_temp[n] += rng.randint(-10, 10)
            tenths_of_humidity[n] += rng.randint(-3, 3)
            if rng.random() < 0.01:
                battery[n] = (battery[n] - 1) % 101
            chance = rng.random()
            status = "ok" if chance < 0.97 else "warn" if chance < 0.995 else "error"
            yield (f"{ids[n]}\t{second}.{late_ms:03}+00\t{hundredths_of_temp[n] / 100}\t"
                   f"{tenths_of_humidity[n] / 10}\t{battery[n]}\t{status}\n")


SETUP = f"""
    CREATE TABLE sensor_ids (n int PRIMARY KEY, id uuid) USING heap;
    INSERT INTO sensor_ids SELECT n, md5(n::text)::uuid FROM generate_series(0, {SENSORS - 1}) n;
    ANALYZE sensor_ids"""


def insert_batch(rows: int) -> str:
    """Inserts carry on in time order, years after the loaded rows."""
    return f"""
        \\set first :n * {rows} % {SENSORS}
        \\set report :n * {rows} / {SENSORS}
        INSERT INTO {{table}}
        SELECT id, to_timestamp(1900000000 + :report * 10), (2000 + n + :report) / 100::float8,
               (500 + n % 100) / 10::float8, 80, 'ok'
        FROM sensor_ids WHERE n >= :first AND n < :first + {rows}"""


def insert_row(days_later: int) -> Write:
    return Write(f"""
        \\set sensor :n % {SENSORS}
        \\set second 2000000000 + {days_later} * 86400 + :n / {SENSORS} * 10
        INSERT INTO {{table}}
        VALUES (md5(:sensor::text)::uuid, to_timestamp(:second), 21.57, 48.2, 80, 'ok')
        """, count=40_000)


INSERT_ROW = insert_row(days_later=0)
ONE_SENSOR = "FROM {table} WHERE sensor = md5(:key::text)::uuid"
LATEST_10 = ShortQuery(f"SELECT * {ONE_SENSOR} ORDER BY ts DESC LIMIT 10")

DATASET = Dataset(
    "sensors", "sensor uuid, ts timestamptz, temp float8, humidity float8, battery int, "
    "status text, PRIMARY KEY (sensor, ts)", lines, keys=SENSORS)

WORKLOAD = Workload(
    "sensors", DATASET, setup=SETUP,
    engines={HEAP: "", WIDECOL: "", TIMESCALE: hypertable("sensor", "ts", "interval '7 days'")},
    figures=(
        Figure("load", LOAD, 2.0, 2.8, PARSING_ONLY),
        Figure("rows per byte of WAL", LOAD, 4, 8, metric=WAL),
        # The generator's randomness alone takes about two bytes a row.
        Figure("rows per byte on disk", LOAD, 20, 35, 70, metric=DISK),
        Figure("latest 10 rows of a sensor", LATEST_10, 1.0, 1.4, NO_TABLE),
        Figure("avg, max over one sensor",
               ShortQuery(f"SELECT avg(temp), max(temp) {ONE_SENSOR}"), 6, 8, NO_TABLE),
        Figure("avg, max by sensor, whole table", LongQuery(
            "SELECT sensor, avg(temp), max(temp) FROM {table} GROUP BY sensor"), 8, 20),
        Figure("count with a filter on two columns", LongQuery(
            "SELECT count(*) FROM {table} WHERE temp > 25 AND humidity < 45"), 7, 20),
        Figure("INSERT of 1,000 rows", Write(insert_batch(1000), count=400), 1.5, 2.5),
        Figure("INSERT of one row", INSERT_ROW, 1.0, 1.3, NO_TABLE),
        Figure("DELETE of one sensor",
               Write("DELETE FROM {table} WHERE sensor = md5(:n)::uuid", count=600), 6, 20),
    ))
