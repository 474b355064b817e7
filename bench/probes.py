"""The usual ways of measuring a table. Every reading is a cost: less is better."""

import re
import statistics
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from bench.table import Answer, Table

TIMED_RUNS = 3
CHECKED_KEYS = 20


class Metric(NamedTuple):
    name: str
    unit: str


TIME = Metric("time", "ms")
WAL = Metric("WAL", "B/row")
DISK = Metric("disk", "B/row")

Readings = dict[Metric, float]


class Probe(ABC):
    """One run of a probe serves all the figures that name it, or an equal one."""

    changes_rows: ClassVar[bool] = False

    @abstractmethod
    def run(self, table: Table) -> Readings:
        ...

    def answer(self, table: Table) -> Answer:
        """What the engines must agree on after a run."""
        return table.digest()


@dataclass(frozen=True)
class Load(Probe):
    sql: str = "COPY {table} FROM '{data}'"
    prepare: str = "SELECT"  # Not timed.

    def run(self, table: Table) -> Readings:
        table.execute(self.prepare)
        table.execute("CHECKPOINT")
        wal_start = table.wal_position()
        milliseconds = table.milliseconds(self.sql) + table.finish_load()
        wal_bytes = table.wal_position() - wal_start
        table.settle()
        return {TIME: milliseconds, WAL: wal_bytes / table.rows, DISK: table.size() / table.rows}


@dataclass(frozen=True)
class Statement(Probe):
    """Timed once. The engines must agree on the result of `check`."""

    sql: str
    check: str

    changes_rows = True

    def run(self, table: Table) -> Readings:
        return {TIME: table.milliseconds(self.sql)}

    def answer(self, table: Table) -> Answer:
        return table.query(self.check)


@dataclass(frozen=True)
class LongQuery(Probe):
    sql: str

    def run(self, table: Table) -> Readings:
        medians = []
        for workers in table.engine.parallel_workers:
            table.execute(f"SET max_parallel_workers_per_gather TO {workers}")
            medians.append(statistics.median(
                table.milliseconds(self.sql) for _ in range(TIMED_RUNS)))
        table.execute("RESET max_parallel_workers_per_gather")
        return {TIME: min(medians)}

    def answer(self, table: Table) -> Answer:
        return sorted(table.query(self.sql))


@dataclass(frozen=True)
class ShortQuery(Probe):
    """A query about one partition, whose number is `:key`."""

    sql: str
    protocol: str = "prepared"
    clients: int = 2

    def run(self, table: Table) -> Readings:
        return _pgbench(table, f"\\set key random(0, {table.keys - 1})\n{self.sql}", self.protocol,
                        self.clients, f"--time={table.seconds}")

    def answer(self, table: Table) -> Answer:
        return [row for key in range(0, table.keys, max(1, table.keys // CHECKED_KEYS))
                for row in table.query(self.sql.replace(":key", f"'{key}'"))]


@dataclass(frozen=True)
class Write(Probe):
    """A pgbench script that is run for each `:n` below `count`, so the tables end up equal."""

    script: str
    count: int
    protocol: str = "prepared"
    clients: int = 2

    changes_rows = True

    def run(self, table: Table) -> Readings:
        return self.drive(table)

    def drive(self, table: Table, *options: str) -> Readings:
        numbering = f"\\set n :done * {self.clients} + :client_id\n\\set done :done + 1\n"
        each = max(1, round(self.count * table.work / self.clients))
        replans = table.engine.replans_changes and re.search("UPDATE|DELETE", self.script)
        return _pgbench(table, numbering + self.script, "extended" if replans else self.protocol,
                        self.clients, "--define=done=0", f"--transactions={each}", *options)


def _pgbench(table: Table, script: str, protocol: str, clients: int, *options: str) -> Readings:
    """The time is what a client waits for one run of the script."""
    script_file = table.directory / "script.pgbench"
    script_file.write_text(f"{table.bind(script)};\n")
    output = table.session.server.run(
        ["pgbench", "--no-vacuum", f"--protocol={protocol}", f"--client={clients}",
         f"--random-seed={table.recipe.seed}", "--file", script_file, *options],
        table.session.database)
    (per_second,) = re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)
    return {TIME: 1000 * clients / float(per_second)}


LOAD = Load()

# What is left of a load and of a short statement when storage costs nothing.
PARSING_ONLY = Statement(f"{LOAD.sql} WHERE false", check="SELECT")
NO_TABLE = ShortQuery("SELECT 1")
