"""Other kinds of work than the main workloads', in none of which widecol should be far behind."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from bench.data import Dataset, Recipe
from bench.probes import DISK, LOAD, Load, LongQuery, Probe, ShortQuery, Statement, Write
from bench.table import digest_of
from bench.workload import Figure, Workload
from bench.workloads import sensors, users
from bench.workloads.prose import Prose

FLOOR = 0.8
PARTITIONS = 1000
SPARSE_COLUMNS = 100


def floored(probes: dict[str, Probe]) -> tuple[Figure, ...]:
    return tuple(Figure(label, probe, FLOOR) for label, probe in probes.items())


def on_sensors(name: str, probes: dict[str, Probe], load: Probe = LOAD) -> Workload:
    return replace(sensors.WORKLOAD, name=f"extras/{name}", figures=floored(probes), load=load)


def single_inserts(days_later: int, protocol: str = "prepared", clients: int = 2) -> Write:
    return replace(sensors.insert_row(days_later), protocol=protocol, clients=clients)


def export(form: str) -> Statement:
    return Statement(f"COPY {{table}} TO '{{scratch}}' (FORMAT {form})", check=f"""
        CREATE TEMP TABLE exported_{form} (LIKE {{table}});
        COPY exported_{form} FROM '{{scratch}}' (FORMAT {form});
        {digest_of(f"exported_{form}")}""")


CLIENTS = on_sensors("clients", {
    "latest 10, simple protocol": replace(sensors.LATEST_10, protocol="simple"),
    "latest 10, extended protocol": replace(sensors.LATEST_10, protocol="extended"),
    "latest 10, 32 clients": replace(sensors.LATEST_10, clients=32),
    "INSERT, simple protocol": single_inserts(1, protocol="simple"),
    "INSERT, extended protocol": single_inserts(2, protocol="extended"),
    "INSERT, 32 clients": single_inserts(3, clients=32),
})

QUERIES = on_sensors("queries", {
    "distinct partition keys": LongQuery("SELECT DISTINCT sensor FROM {table}"),
    "latest row of each, DISTINCT ON": LongQuery(
        "SELECT DISTINCT ON (sensor) * FROM {table} ORDER BY sensor DESC, ts DESC"),
    "latest 3 of each, LATERAL": LongQuery("""
        SELECT latest.* FROM sensor_ids, LATERAL (
            SELECT * FROM {table} WHERE sensor = id ORDER BY ts DESC LIMIT 3) latest"""),
    "latest 3 of each, row_number": LongQuery("""
        SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY sensor ORDER BY ts DESC) AS place
                       FROM {table}) numbered WHERE place <= 3"""),
    "join, whole table": LongQuery(
        "SELECT n % 10, avg(temp) FROM {table} JOIN sensor_ids ON id = sensor GROUP BY 1"),
    "join, five partitions": ShortQuery("""
        SELECT count(*), max(temp) FROM {table} JOIN sensor_ids ON id = sensor
        WHERE n BETWEEN :key::int AND :key::int + 4"""),
})

FIRST_REPORT = "sensor = md5(:key)::uuid AND ts < '2025-01-01 00:00:10+00'"

OLD_ROWS = on_sensors("old_rows", {
    "point read": ShortQuery(f"SELECT * FROM {{table}} WHERE {FIRST_REPORT}", clients=1),
    "point update": Write(f"\\set key :n\nUPDATE {{table}} SET temp = 20 WHERE {FIRST_REPORT}",
                          count=sensors.SENSORS, clients=1),
})

UTILITIES = Workload("extras/utilities", sensors.DATASET, floored({
    "COPY TO, text": export("text"),
    "COPY TO, binary": export("binary"),
    "ANALYZE": Statement("ANALYZE {table}", check="""
        SELECT attname, null_frac FROM pg_stats WHERE tablename = '{table}' ORDER BY 1"""),
    "index build": Statement(
        "CREATE INDEX ON {table} (temp)",
        check="SELECT count(*), min(ts) FROM {table} WHERE temp BETWEEN 20 AND 20.05"),
}))

STAGE = "CREATE TEMP TABLE staged (LIKE {table}); COPY staged FROM '{data}'"
ROW_HASH = "abs(hashtextextended(staged::text, {seed}))"


def copy_in(order: str, form: str = "text") -> Load:
    return Load(f"COPY {{table}} FROM '{{scratch}}' (FORMAT {form})", prepare=f"""{STAGE};
        COPY (SELECT * FROM staged ORDER BY {order}) TO '{{scratch}}' (FORMAT {form})""")


LOADS = [on_sensors(f"loads/{name}", {label: load}, load) for name, label, load in (
    ("binary", "binary COPY", copy_in("ts", "binary")),
    ("select", "INSERT ... SELECT", Load("INSERT INTO {table} TABLE staged", prepare=STAGE)),
    ("late", "COPY, a tenth up to an hour late", copy_in(
        f"ts + ({ROW_HASH} % 10 = 0)::int * ({ROW_HASH} % 3600) * interval '1 second'")),
    ("shuffled", "COPY, shuffled", copy_in(ROW_HASH)))]

INDEXED = Workload(
    "extras/indexed", users.DATASET, setup="CREATE INDEX ON {table} (email)", figures=floored({
        "load with an index": LOAD,
        "read by the index": ShortQuery(f"SELECT * FROM {{table}} WHERE {users.HAS_EMAIL}"),
        "point update": users.UPDATE}))


def keyed(values: Iterator[str], count: int) -> Iterator[str]:
    """Deals the values to the partitions, as `part, seq, value`."""
    return (f"{n % PARTITIONS}\t{n // PARTITIONS}\t{next(values)}\n" for n in range(count))


def sparse_lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()

    def row() -> str:
        cells = ["\\N"] * SPARSE_COLUMNS
        for column in rng.sample(range(SPARSE_COLUMNS), 5):
            cells[column] = str(rng.randrange(100_000))
        return "\t".join(cells)

    return keyed(iter(row, None), recipe.scaled(300_000))


def jsonb_lines(recipe: Recipe) -> Iterator[str]:
    prose = Prose(rng := recipe.random())
    return keyed(iter(lambda: json.dumps({
        "kind": rng.choice(("view", "click", "order")), "user": rng.randrange(100_000),
        "tags": prose.words(0, 4).split(), "page": {"title": prose.words(2, 8)}}), None),
        recipe.scaled(300_000))


def numeric_lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()
    return keyed(iter(lambda: f"{rng.lognormvariate(4, 2):.2f}\t{rng.random():.12f}", None),
                 recipe.scaled(1_000_000))


def long_text_lines(recipe: Recipe) -> Iterator[str]:
    prose = Prose(recipe.random())
    return keyed(iter(lambda: prose.words(200, 3000), None), recipe.scaled(10_000))


def of_values(dataset: Dataset, aggregates: str) -> Workload:
    """The dataset's columns come after a key, and before a counter."""
    names = ", ".join(column.split()[0] for column in dataset.columns.split(","))
    load = Load(f"COPY {{table}} (part, seq, {names}) FROM '{{data}}'")
    row = f"part = :key::int % {PARTITIONS} AND seq = :key::int / {PARTITIONS}"
    dataset = replace(dataset, columns=f"part int, seq int, {dataset.columns}, "
                                       "touched int DEFAULT 0, PRIMARY KEY (part, seq)")
    return Workload(f"extras/{dataset.name}", dataset, load=load, figures=(
        Figure("load", load, FLOOR), Figure("rows per byte on disk", load, FLOOR, metric=DISK),
        *floored({
            "point read": ShortQuery(f"SELECT * FROM {{table}} WHERE {row}"),
            "aggregates, whole table": LongQuery(f"SELECT {aggregates} FROM {{table}}"),
            "point update of a small column": Write(
                "\\set key :n * 7919 % {rows}\n"
                f"UPDATE {{table}} SET touched = touched + 1 WHERE {row}", count=10_000)})))


VALUES = [
    of_values(Dataset("sparse", ", ".join(f"c{n} {('int', 'float8', 'text')[n % 3]}"
                                          for n in range(SPARSE_COLUMNS)), sparse_lines),
              "sum(c0), avg(c49), count(c98)"),
    of_values(Dataset("documents", "doc jsonb", jsonb_lines),
              """count(*) FILTER (WHERE doc @> '{"kind": "order"}'), max((doc -> 'user')::int)"""),
    of_values(Dataset("numerics", "amount numeric, rate numeric", numeric_lines),
              "sum(amount), avg(rate), max(amount * rate)"),
    of_values(Dataset("long_text", "body text", long_text_lines),
              "sum(length(body)), count(*) FILTER (WHERE body LIKE '%eee%')")]


def one_partition_lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()
    return (f"0\t{seq}\t{rng.gauss(50, 10):.2f}\n" for seq in range(recipe.scaled(2_000_000)))


HUGE = Workload(
    "extras/huge",
    Dataset("huge", "part int, seq int, val float8, PRIMARY KEY (part, seq)", one_partition_lines),
    figures=floored({
        "load one partition": LOAD,
        "100 rows from its middle": ShortQuery(
            "SELECT * FROM {table} WHERE part = 0 AND seq >= :key ORDER BY seq LIMIT 100"),
        "avg, max over it": LongQuery("SELECT avg(val), max(val) FROM {table} WHERE part = 0"),
        "INSERT of one row": Write(
            "INSERT INTO {table} VALUES (0, {rows} + :n, 50.25)", count=40_000),
        "DELETE of 1,000 rows": Write(
            "DELETE FROM {table} WHERE part = 0 AND seq >= :n * 1000 AND seq < :n * 1000 + 1000",
            count=400)}))


def tiny_lines(_recipe: Recipe) -> Iterator[str]:
    return (f"{n}\tcounter {n}\t0\n" for n in range(10))


TINY = Workload(
    "extras/tiny", Dataset("tiny", "id int PRIMARY KEY, name text, hits int", tiny_lines),
    figures=floored({
        "point read": ShortQuery("SELECT * FROM {table} WHERE id = :key"),
        "read all 10 rows": ShortQuery("SELECT * FROM {table} ORDER BY id"),
        "point update": Write(
            "UPDATE {table} SET hits = hits + 1 WHERE id = :n % 10", count=40_000)}))

STREAMS = 200
DAYS = 10


def event_lines(recipe: Recipe) -> Iterator[str]:
    prose = Prose(rng := recipe.random())
    count = recipe.scaled(1_000_000)
    for n in range(count):
        # Whole minutes, so that the id has ties to break.
        ts = sensors.START + timedelta(minutes=n * DAYS * 1440 // count)
        yield f"{rng.randrange(STREAMS)}\t{ts.date()}\t{ts}\t{n}\t{prose.words(2, 8)}\n"


BUCKETS = Workload(
    "extras/buckets",
    Dataset("events", "stream int, day date, ts timestamp, id bigint, body text, "
            "PRIMARY KEY (stream, day, ts, id)", event_lines, keys=STREAMS),
    widecol_options="WITH (partition_key = 'stream, day')",
    figures=floored({
        "paging by row comparison": ShortQuery("""
            SELECT * FROM {table} WHERE stream = :key AND day = '2025-01-05'
            AND (ts, id) < ('2025-01-05 12:00', {rows} * 45::bigint / 100)
            ORDER BY ts DESC, id DESC LIMIT 50"""),
        "newest 50 across three buckets": ShortQuery("""
            SELECT * FROM {table}
            WHERE stream = :key AND day IN ('2025-01-08', '2025-01-09', '2025-01-10')
            ORDER BY ts DESC, id DESC LIMIT 50""")}))

WORKLOADS = (CLIENTS, QUERIES, OLD_ROWS, UTILITIES, *LOADS, INDEXED, *VALUES, HUGE, TINY, BUCKETS)
