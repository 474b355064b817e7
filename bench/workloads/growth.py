"""Whether the figures last: more rows, more time, and less kind moments than just after a flush."""

from collections.abc import Iterator
from dataclasses import replace

from bench.data import Dataset, Recipe
from bench.engine import WIDECOL
from bench.growth_probes import (AGEING, AMPLIFICATION, CPU, EMPTY_SIZE, LONGEST, MEMORY, P99,
                                 UNFLUSHED, Amplification, FullMemtableLoad, IdleTables, Latencies,
                                 PeakMemory, maintenance_running, still_unflushed)
from bench.probes import LOAD, Write
from bench.workload import Figure, Workload
from bench.workloads import messages, sensors, users

GENERATED = (sensors.WORKLOAD, messages.WORKLOAD, users.WORKLOAD, users.VIEW_WORKLOAD)


def after_load(mode: str, workload: Workload) -> Workload:
    return replace(workload, name=f"growth/{mode}/{workload.name}", figures=tuple(
        figure for figure in workload.figures if figure.probe != LOAD))


LARGE = [replace(workload, name=f"growth/large/{workload.name}", size=10,
                 settings={"shared_buffers": "128MB"}) for workload in GENERATED]

COMPACTING = [replace(after_load("compacting", workload), meanwhile=maintenance_running)
              for workload in GENERATED]

# Any vacuum would flush the memtables.
MEMTABLE = [replace(after_load("memtable", workload), load=FullMemtableLoad(), settles=False,
                    settings={"autovacuum": "off", "widecol.idle_flush_delay": "0"},
                    meanwhile=still_unflushed)
            for workload in GENERATED]

DURABLE = [
    replace(workload, name=f"growth/durable/{workload.name}", work=0.25,
            settings={"synchronous_commit": "on"},
            figures=tuple(Figure(figure.label, figure.probe, 1.0) for figure in workload.figures
                          if figure.probe in (sensors.INSERT_ROW, users.UPDATE, users.UPSERT)))
    for workload in (sensors.WORKLOAD, users.WORKLOAD)]

# 20,000 rows a second, for ten minutes.
STEADY_INSERTS = Latencies(Write(sensors.insert_batch(100), count=200 * 600), per_second=200)

STEADY = replace(sensors.WORKLOAD, name="growth/steady", rounds=1, figures=(
    Figure("99th percentile of write latency", STEADY_INSERTS, 0.5, metric=P99),
    Figure("longest write", STEADY_INSERTS, 1000, metric=LONGEST, absolute=True)))

APPENDS = Amplification(LOAD.sql, passes=1)

# Five times the table's rows, at random.
OVERWRITES = Amplification("""
    DO $$ BEGIN
        FOR batch IN 1 .. 5 * {rows} / 1000 LOOP
            UPDATE {table} SET password = md5(password) WHERE id = ANY (ARRAY(
                SELECT md5((abs(hashint8extended(batch * 1000 + n, {seed})) % {rows})::text)::uuid
                FROM generate_series(0, 999) n));
            COMMIT;
        END LOOP;
    END $$""", passes=5)

AMPLIFIED = [
    Workload(f"growth/amplification/{name}", dataset, load=load, size=size, rounds=1,
             engines={WIDECOL: "CREATE EXTENSION pg_stat_statements"},
             settings={"shared_preload_libraries": "widecol, pg_stat_statements"},
             figures=(Figure(f"write amplification of {name}", probe, ceiling,
                             metric=AMPLIFICATION, absolute=True),))
    for name, dataset, size, load, probe, ceiling in (
        ("appends", sensors.DATASET, 10, APPENDS, APPENDS, 5),
        ("overwrites", users.DATASET, 4, LOAD, OVERWRITES, 10))]

# The ceiling is 256 MB beyond work_mem, which is 64 MB.
BOUNDED = Workload("growth/memory", sensors.DATASET, size=10, rounds=1, figures=tuple(
    Figure(f"memory of {label}", PeakMemory(sql), 256 + 64, metric=MEMORY, absolute=True)
    for label, sql in {
        "COPY TO": "COPY {table} TO '/dev/null'",
        "GROUP BY": "SELECT sensor, avg(temp), max(status) FROM {table} GROUP BY sensor",
        "UPDATE": "UPDATE {table} SET battery = battery + 1",
        "CREATE INDEX": "CREATE INDEX ON {table} (temp)",
        "DELETE": "DELETE FROM {table} WHERE battery > 1"}.items()))


def queue_lines(_recipe: Recipe) -> Iterator[str]:
    return (f"0\t{n}\tjob {n}\n" for n in range(1000))


QUEUE_TURNS = Latencies(Write("""
    INSERT INTO {table} VALUES (0, {rows} + :n, 'job');
    DELETE FROM {table} WHERE queue = 0 AND id = (SELECT min(id) FROM {table} WHERE queue = 0)""",
                              count=300_000, clients=1))

QUEUE = Workload(
    "growth/queue",
    Dataset("jobs", "queue int, id bigint, job text, PRIMARY KEY (queue, id)", queue_lines),
    figures=(
        Figure("append one and delete one", QUEUE_TURNS),
        # Timings move by 15% with no cause.
        Figure("time of the last fifth over the first", QUEUE_TURNS, 1.15, metric=AGEING,
               absolute=True)))

IDLE_TABLES = IdleTables(count=1000, seconds=120)

IDLE = Workload("growth/idle", QUEUE.dataset, engines={WIDECOL: ""}, rounds=1, figures=(
    Figure("size of an empty table", IDLE_TABLES, 100, metric=EMPTY_SIZE, absolute=True),
    Figure("CPU for idle tables", IDLE_TABLES, 0.1, metric=CPU, absolute=True),
    Figure("idle tables with a memtable", IDLE_TABLES, 0, metric=UNFLUSHED, absolute=True)))

WORKLOADS = (*LARGE, *COMPACTING, *MEMTABLE, *DURABLE, STEADY, *AMPLIFIED, BOUNDED, QUEUE, IDLE)
