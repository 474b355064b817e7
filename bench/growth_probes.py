"""The ways of measuring that only the growth workloads need."""

import contextlib
import itertools
import re
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from bench.engine import WIDECOL
from bench.probes import LOAD, TIME, Load, Metric, Probe, Readings, Write
from bench.table import Table
from harness import HarnessError
from harness.server import wait_until

P99 = Metric("99th percentile", "ms")
LONGEST = Metric("longest", "ms")
AGEING = Metric("ageing", "times")
AMPLIFICATION = Metric("amplification", "times")
MEMORY = Metric("memory", "MB")
EMPTY_SIZE = Metric("empty size", "kB")
CPU = Metric("CPU", "% of a core")
UNFLUSHED = Metric("unflushed", "tables")


@contextlib.contextmanager
def maintenance_running(table: Table) -> Iterator[None]:
    """Keeps the engine compacting or vacuuming the table, without a pause."""
    done = threading.Event()

    def maintain() -> None:
        with table.session.another() as session:
            while not done.is_set():
                for sql in table.for_each_relation(table.engine.maintain):
                    session.execute(sql)

    with ThreadPoolExecutor() as executor:
        maintenance = executor.submit(maintain)
        try:
            yield
        finally:
            done.set()
        maintenance.result()


@contextlib.contextmanager
def still_unflushed(table: Table) -> Iterator[None]:
    if table.engine is WIDECOL and not table.number("SELECT sum(log_bytes) FROM widecol.ranges"):
        raise HarnessError("the memtables were flushed before they could be measured")
    yield


@dataclass(frozen=True)
class FullMemtableLoad(Probe):
    """Leaves as many of the last rows unflushed as nearly fill a memtable; at most half of all."""

    def run(self, table: Table) -> Readings:
        if table.engine is not WIDECOL:
            return LOAD.run(table)
        unflushed = self._rows_until_flush(table) * 9 // 10
        table.execute("TRUNCATE {table}")
        Load(f"COPY {{table}} FROM PROGRAM 'head -n -{unflushed} {{data}}'").run(table)
        table.execute(f"COPY {{table}} FROM PROGRAM 'tail -n {unflushed} {{data}}'")
        return {}

    def _rows_until_flush(self, table: Table) -> int:
        step = max(1, min(table.rows // 100, 2000))
        with open(table.data_file) as file:
            for rows in range(0, table.rows // 2, step):
                table.session.copy_in(table.bind("COPY {table} FROM STDIN"),
                                      "".join(itertools.islice(file, step)))
                wait_until(lambda: not table.number("SELECT sum(backlog) FROM widecol.workers"),
                           "the workers to catch up")
                if table.number("SELECT sum(flushes) FROM widecol.ranges"):
                    return rows
        return table.rows // 2


@dataclass(frozen=True)
class Latencies(Probe):
    """Times each write. Under a fixed rate, that includes waiting behind earlier ones."""

    write: Write
    per_second: int | None = None

    changes_rows = True

    def run(self, table: Table) -> Readings:
        self.write.drive(table, "--log", f"--log-prefix={table.directory}/latencies",
                         *([f"--rate={self.per_second}"] if self.per_second else []))
        (log,) = table.directory.glob("latencies.*")
        times = [int(line.split()[2]) / 1000 for line in log.read_text().splitlines()]
        log.unlink()
        fifth = max(1, len(times) // 5)
        return {TIME: statistics.fmean(times), P99: sorted(times)[len(times) * 99 // 100],
                LONGEST: max(times), AGEING: sum(times[-fifth:]) / sum(times[:fifth])}


@dataclass(frozen=True)
class Amplification(Probe):
    """What flushes and compactions write, over what the rows written take when fully compacted.

    Runs reach the disk through the WAL, so the former is all the WAL less the writers' own.
    """

    sql: str
    passes: int  # How many times the table's rows it writes.

    changes_rows = True

    def run(self, table: Table) -> Readings:
        table.execute("SELECT pg_stat_statements_reset()")
        wal_start = table.wal_position()
        table.execute(self.sql)
        by_writers = table.number("SELECT sum(wal_bytes) FROM pg_stat_statements")
        table.finish_load()
        by_workers = table.wal_position() - wal_start - by_writers
        table.execute(WIDECOL.maintain)
        compacted = table.number("SELECT sum(bytes) FROM widecol.ranges")
        return {AMPLIFICATION: by_workers / (compacted * self.passes)}


@dataclass(frozen=True)
class PeakMemory(Probe):
    """How far the private memory of all the server's processes rises during a statement."""

    sql: str

    changes_rows = True

    def run(self, table: Table) -> Readings:
        with table.session.another() as session, ThreadPoolExecutor() as executor:
            before = peak = self._kilobytes(table)
            statement = executor.submit(session.execute, table.bind(self.sql))
            try:
                while not wait([statement], timeout=0.01).done:
                    peak = max(peak, self._kilobytes(table))
            finally:
                session.connection.cancel()
            statement.result()
        return {MEMORY: (peak - before) / 1024}

    def _kilobytes(self, table: Table) -> int:
        return sum(int(kilobytes) for status in _process_files(table, "status").values()
                   for kilobytes in re.findall(r"RssAnon:\s*(\d+)", status))


@dataclass(frozen=True)
class IdleTables(Probe):
    """Makes tables, writes a row to each, and leaves them; the second half of the wait counts."""

    count: int
    seconds: int

    changes_rows = True

    def run(self, table: Table) -> Readings:
        names = [f"idle_{n}" for n in range(max(1, round(self.count * table.work)))]
        for name in names:
            table.execute(f"CREATE TABLE {name} (LIKE {{table}} INCLUDING ALL) USING widecol")
        empty_bytes = table.number(f"SELECT pg_total_relation_size('{names[0]}')")
        for name in names:
            table.execute(f"INSERT INTO {name} SELECT * FROM {{table}} LIMIT 1")
        half = max(1, self.seconds * table.work / 2)
        time.sleep(half)
        before = self._nanoseconds(table)
        time.sleep(half)
        used = sum(total - before.get(pid, 0) for pid, total in self._nanoseconds(table).items())
        unflushed = table.number(
            "SELECT count(DISTINCT relation) FROM widecol.ranges WHERE memtable_bytes > 0")
        return {EMPTY_SIZE: empty_bytes / 1000, CPU: 100 * used / 1e9 / half, UNFLUSHED: unflushed}

    def _nanoseconds(self, table: Table) -> dict[str, int]:
        titles = _process_files(table, "cmdline")
        return {pid: int(times.split()[0])
                for pid, times in _process_files(table, "schedstat").items()
                if titles.get(pid, "").startswith("postgres: widecol")}


def _process_files(table: Table, name: str) -> dict[str, str]:
    """That file in /proc, for each child of the table's server."""
    postmaster = (table.session.server.data_directory / "postmaster.pid").read_text().split()[0]
    files = {}
    for pid in Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            files[pid] = Path(f"/proc/{pid}/{name}").read_text()
    return files
