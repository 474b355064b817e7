"""The kinds of figure that a workload can ask for, and how each is measured.

Every measurement is a cost, so heap's divided by widecol's is a ratio in which more is better.
"""

import re
import statistics
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bench.engine import Table

CLIENTS = 2
TIMED_RUNS = 3

Answer = list[tuple[object, ...]]


@dataclass(frozen=True)
class Context:
    data_file: Path
    rows: int
    seed: int
    seconds: int  # How long pgbench runs a short query.


@dataclass(frozen=True)
class Load:
    seconds: float
    wal_bytes: int
    disk_bytes: int


def load_table(table: Table, context: Context) -> Load:
    session = table.session
    wal_start = session.value("SELECT pg_current_wal_insert_lsn()")
    started = time.perf_counter()
    session.execute(f"COPY {table.name} FROM %s", str(context.data_file))
    for relation in table.relations:
        session.execute(table.engine.finish_load.format(table=relation))
    seconds = time.perf_counter() - started
    wal_bytes = session.value("SELECT pg_current_wal_insert_lsn() - %s", wal_start)
    table.settle()
    return Load(seconds, int(wal_bytes),
                session.value("SELECT pg_total_relation_size(%s)", table.name))


@dataclass(frozen=True)
class Figure(ABC):
    label: str
    first_step: float | None
    must_reach: float

    unit: ClassVar[str] = "ms"

    @abstractmethod
    def cost(self, table: Table, load: Load, context: Context) -> float:
        ...

    def answer(self, table: Table) -> Answer:
        """What both engines must agree on once the figure has been measured."""
        return []


class LoadTime(Figure):
    unit = "s"

    def cost(self, table: Table, load: Load, context: Context) -> float:
        return load.seconds

    def answer(self, table: Table) -> Answer:
        return table.digest()


class WalSize(Figure):
    unit = "B/row"

    def cost(self, table: Table, load: Load, context: Context) -> float:
        return load.wal_bytes / context.rows


class DiskSize(Figure):
    unit = "B/row"

    def cost(self, table: Table, load: Load, context: Context) -> float:
        return load.disk_bytes / context.rows


@dataclass(frozen=True)
class LongQuery(Figure):
    sql: str

    def cost(self, table: Table, load: Load, context: Context) -> float:
        medians = []
        for workers in table.engine.parallel_workers:
            table.session.execute(f"SET max_parallel_workers_per_gather TO {workers}")
            medians.append(statistics.median(self._milliseconds(table) for _ in range(TIMED_RUNS)))
        table.session.execute("RESET max_parallel_workers_per_gather")
        return min(medians)

    def answer(self, table: Table) -> Answer:
        return sorted(table.session.rows(table.bind(self.sql)))

    def _milliseconds(self, table: Table) -> float:
        started = time.perf_counter()
        table.session.execute(table.bind(self.sql))
        return (time.perf_counter() - started) * 1000


@dataclass(frozen=True)
class ShortQuery(Figure):
    """A query about one key. `:key` is a random number below `keys`."""

    sql: str
    keys: int

    def cost(self, table: Table, load: Load, context: Context) -> float:
        return _pgbench(table, context, f"\\set key random(0, {self.keys - 1})\n{self.sql}",
                        f"--time={context.seconds}")

    def answer(self, table: Table) -> Answer:
        return [row for key in range(0, self.keys, self.keys // 20)
                for row in table.session.rows(table.bind(self.sql).replace(":key", f"'{key}'"))]


@dataclass(frozen=True)
class Write(Figure):
    """A pgbench script that is run for each `:n` below `count`, so both tables end up equal."""

    script: str
    count: int

    def cost(self, table: Table, load: Load, context: Context) -> float:
        numbering = f"\\set n :done * {CLIENTS} + :client_id\n\\set done :done + 1\n"
        milliseconds = _pgbench(table, context, numbering + self.script, "--define=done=0",
                                f"--transactions={self.count // CLIENTS}")
        table.settle()
        return milliseconds

    def answer(self, table: Table) -> Answer:
        return table.digest()


def _pgbench(table: Table, context: Context, script: str, *options: str) -> float:
    """Returns the milliseconds that a client waits for one statement."""
    script_file = context.data_file.with_name("script.pgbench")
    script_file.write_text(table.bind(script))
    output = table.session.server.run(
        ["pgbench", "--no-vacuum", "--protocol=prepared", f"--client={CLIENTS}",
         f"--random-seed={context.seed}", "--file", script_file, *options], table.session.database)
    (per_second,) = re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)
    return 1000 * CLIENTS / float(per_second)
