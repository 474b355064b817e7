"""Reports from 4,000 sensors, in time order: one each in 10 seconds, up to 250 ms late."""

import hashlib
import random
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta

from bench.figures import DiskSize, LoadTime, LongQuery, ShortQuery, WalSize, Write
from bench.workload import Workload

SENSORS = 4000
REPORTS_PER_SENSOR = 500
START = datetime(2025, 1, 1)


def lines(rng: random.Random, scale: float) -> Iterator[str]:
    # An id is the MD5 of the sensor's number, because pgbench's variables cannot hold a uuid.
    ids = [str(uuid.UUID(hashlib.md5(str(n).encode()).hexdigest())) for n in range(SENSORS)]
    hundredths_of_temp = [rng.randint(1000, 3000) for _ in ids]
    tenths_of_humidity = [rng.randint(300, 700) for _ in ids]
    battery = [rng.randint(50, 100) for _ in ids]
    for report in range(max(1, round(REPORTS_PER_SENSOR * scale))):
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

# Inserts carry on in time order, years after the loaded rows.
INSERT_BATCH = f"""
    \\set first :n * 1000 % {SENSORS}
    \\set report :n * 1000 / {SENSORS}
    INSERT INTO {{table}}
    SELECT id, to_timestamp(1900000000 + :report * 10), (2000 + n + :report) / 100::float8,
           (500 + n % 100) / 10::float8, 80, 'ok'
    FROM sensor_ids WHERE n >= :first AND n < :first + 1000"""

INSERT_ROW = f"""
    \\set sensor :n % {SENSORS}
    \\set second 2000000000 + :n / {SENSORS} * 10
    INSERT INTO {{table}} VALUES (md5(:sensor)::uuid, to_timestamp(:second), 21.57, 48.2, 80, 'ok')
    """

ONE_SENSOR = "FROM {table} WHERE sensor = md5(:key)::uuid"

WORKLOAD = Workload(
    name="sensors",
    columns="sensor uuid, ts timestamptz, temp float8, humidity float8, battery int, status text, "
            "PRIMARY KEY (sensor, ts)",
    lines=lines,
    setup=SETUP,
    figures=(
        LoadTime("load", 1.3, 2.0),
        WalSize("rows per byte of WAL", 2, 4),
        DiskSize("rows per byte on disk", 10, 20),
        ShortQuery("latest 10 rows of a sensor", 0.7, 1.0,
                   f"SELECT * {ONE_SENSOR} ORDER BY ts DESC LIMIT 10", keys=SENSORS),
        ShortQuery("avg, max over one sensor", 1.5, 6,
                   f"SELECT avg(temp), max(temp) {ONE_SENSOR}", keys=SENSORS),
        LongQuery("avg, max by sensor, whole table", None, 8,
                  "SELECT sensor, avg(temp), max(temp) FROM {table} GROUP BY sensor"),
        LongQuery("count with a filter on two columns", None, 7,
                  "SELECT count(*) FROM {table} WHERE temp > 25 AND humidity < 45"),
        Write("INSERT of 1,000 rows", None, 1.5, INSERT_BATCH, count=400),
        Write("INSERT of one row", None, 1.0, INSERT_ROW, count=40_000),
        Write("DELETE of one sensor", None, 6,
              "DELETE FROM {table} WHERE sensor = md5(:n)::uuid", count=600),
    ))
