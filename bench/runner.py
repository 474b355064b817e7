"""Runs a workload on each engine in turn, and checks that their answers agree."""

import contextlib
import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bench.data import Recipe
from bench.engine import HEAP, WIDECOL, Engine
from bench.probes import Probe, Readings
from bench.results import Result, Row, format_cost
from bench.table import Answer, Table
from bench.workload import Figure, Workload
from harness import HarnessError
from harness.sandbox import Sandbox
from harness.server import Server, Settings
from harness.session import Session

DATABASE = "bench"

RoundReadings = dict[Probe, dict[Engine, Readings]]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class Runner:
    sandbox: Sandbox
    engines: Sequence[Engine]
    recipe: Recipe
    rounds: int | None  # Overrides the workloads' own.
    seconds: int
    settings: Settings
    versions: dict[str, str] = field(default_factory=dict)
    agreed_answers: int = 0

    def measure(self, workload: Workload) -> Result:
        progress(f"{workload.name}: preparing the data")
        recipe = replace(self.recipe, scale=self.recipe.scale * workload.size)
        data_file = self.sandbox.directory / "data.tsv"
        count = workload.dataset.write(recipe, data_file)
        result = Result(workload.name, count, self.rounds or workload.rounds,
                        [Row(figure, defaultdict(list)) for figure in workload.figures])
        reloads = any(figure.probe == workload.load or figure.probe.changes_rows
                      for figure in workload.figures)
        with self._servers(workload) as servers:
            for number in range(1, result.rounds + 1):
                progress(f"{workload.name}: round {number} of {result.rounds}, {count:,} rows")
                readings: RoundReadings = {}
                if reloads or number == 1:
                    tables = [Table(self._create(workload, engine, server), engine,
                                    (workload.dataset.name, *workload.views), data_file, count,
                                    workload.dataset.keys or count, recipe,
                                    min(self.recipe.scale, 1) * workload.work, self.seconds)
                              for engine, server in servers.items()]
                    readings[workload.load] = {table.engine: workload.load.run(table)
                                               for table in _in_turn(tables, number)}
                checked = set()
                for row in result.rows:
                    _measure_row(workload, row, _in_turn(tables, number), readings)
                    if number == 1 and row.figure.probe not in checked and len(tables) > 1:
                        self._check(workload, row.figure, tables)
                        checked.add(row.figure.probe)
        return result

    def _check(self, workload: Workload, figure: Figure, tables: list[Table]) -> None:
        what, probe = f"{workload.name}, {figure.label}", figure.probe
        first, *others = tables
        if not (expected := probe.answer(first)):
            raise HarnessError(f"{what}: there is no answer to compare; try a larger --scale")
        for table in others:
            if not _agree(expected, answer := probe.answer(table)):
                raise HarnessError(f"{what}: the engines disagree\n"
                                   f"{first.engine.name}: {len(expected)} rows, {expected[:3]}\n"
                                   f"{table.engine.name}: {len(answer)} rows, {answer[:3]}")
        self.agreed_answers += 1

    @contextlib.contextmanager
    def _servers(self, workload: Workload) -> Iterator[dict[Engine, Server]]:
        servers = {engine: self.sandbox.start_server(
                       engine.settings({**workload.settings, **self.settings}), checksums=True)
                   for engine in self.engines if engine in workload.engines}
        try:
            yield servers
        finally:
            if faults := [fault for server in servers.values() for fault in server.faults()]:
                raise HarnessError("\n".join(["A server's log shows faults:", *faults]))
        for server in servers.values():
            self.sandbox.discard(server)

    def _create(self, workload: Workload, engine: Engine, server: Server) -> Session:
        """Makes the empty table, in a new database."""
        with Session(server) as session:
            session.execute(f"DROP DATABASE IF EXISTS {DATABASE} WITH (FORCE)")
            session.execute(f"CREATE DATABASE {DATABASE}")
        session = Session(server, DATABASE)
        self.versions["PostgreSQL"] = session.value("SHOW server_version").split()[0]
        if engine.extension:
            session.execute(f"CREATE EXTENSION {engine.extension}")
            self.versions[engine.name] = session.value(
                "SELECT extversion FROM pg_extension WHERE extname = %s", engine.extension)
        session.execute(f"""
            CREATE TABLE {{table}} ({workload.dataset.columns}) USING {engine.access_method}
                {workload.widecol_options if engine is WIDECOL else ""};
            {workload.engines[engine]};
            {workload.setup}""".replace("{table}", workload.dataset.name))
        return session


def _in_turn(tables: list[Table], round_number: int) -> list[Table]:
    """No engine always has the advantage, or the burden, of going first."""
    return tables if round_number % 2 else tables[::-1]


def _measure_row(workload: Workload, row: Row, tables: list[Table],
                 readings: RoundReadings) -> None:
    figure = row.figure
    by_engine = readings.setdefault(figure.probe, {})
    for table in tables:
        if table.engine not in by_engine:
            with workload.meanwhile(table):
                by_engine[table.engine] = figure.probe.run(table)
            if figure.probe.changes_rows and workload.settles:
                table.settle()
        row.costs[table.engine].append(by_engine[table.engine][figure.metric])
        if table.engine is HEAP and isinstance(figure.limit, Probe):
            if figure.limit not in readings:
                with workload.meanwhile(table):
                    readings[figure.limit] = {HEAP: figure.limit.run(table)}
            row.limit_costs.append(readings[figure.limit][HEAP][figure.metric])
    progress(f"  {figure.label}: " + ", ".join(
        f"{engine.name} {format_cost(costs[-1], figure.metric)}"
        for engine, costs in row.costs.items()))


def _agree(left: Answer, right: Answer) -> bool:
    def equal(a: object, b: object) -> bool:
        # A sum of floats depends a little on the order of its terms.
        if isinstance(a, float) and isinstance(b, float):
            return math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-11)
        return a == b

    return len(left) == len(right) and all(
        equal(a, b) for rows in zip(left, right) for a, b in zip(*rows))
