"""What a workload consists of, and how one is run."""

import math
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.engine import ENGINES, Engine, Table
from bench.figures import Answer, Context, Figure, load_table
from harness import HarnessError
from harness.session import Session

Costs = dict[Figure, dict[Engine, list[float]]]


@dataclass(frozen=True)
class Workload:
    name: str
    columns: str  # What goes between CREATE TABLE's parentheses.
    lines: Callable[[random.Random, float], Iterator[str]]  # COPY's input at a given scale.
    figures: tuple[Figure, ...]  # Measured in this order, on a newly loaded table.
    setup: str = "SELECT"
    # For each engine, the SQL that keeps {view} as a copy of {table} in each round.
    create_view: dict[Engine, str] | None = None


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def write_data(workload: Workload, path: Path, seed: int, scale: float) -> int:
    """Returns the number of rows."""
    rows = 0
    with open(path, "w") as file:
        for rows, line in enumerate(workload.lines(random.Random(seed), scale), start=1):
            file.write(line)
    return rows


def measure(workload: Workload, session: Session, context: Context, repeats: int) -> Costs:
    costs: Costs = {figure: {engine: [] for engine in ENGINES} for figure in workload.figures}
    tables = [Table(session, engine, workload.name, bool(workload.create_view))
              for engine in ENGINES]
    session.execute(workload.setup)
    for repeat in range(1, repeats + 1):
        progress(f"{workload.name}: round {repeat} of {repeats}, loading {context.rows:,} rows")
        for table in tables:
            session.execute(f"CREATE TABLE {table.name} ({workload.columns}) "
                            f"USING {table.engine.access_method}")
            if workload.create_view:
                session.execute(table.bind(workload.create_view[table.engine]))
        session.execute("CHECKPOINT")
        loads = {table: load_table(table, context) for table in tables}
        for figure in workload.figures:
            for table in tables:
                costs[figure][table.engine].append(figure.cost(table, loads[table], context))
            progress(f"  {figure.label}: " + ", ".join(
                f"{engine.access_method} {costs[figure][engine][-1]:.4g} {figure.unit}"
                for engine in ENGINES))
            if repeat == 1 and not _agree(*(figure.answer(table) for table in tables)):
                raise HarnessError(f"heap and widecol disagree after: {figure.label}")
        session.execute(f"DROP TABLE {', '.join(table.name for table in tables)} CASCADE")
        # Neither engine always has the advantage, or the burden, of going first.
        tables.reverse()
    return costs


def _agree(left: Answer, right: Answer) -> bool:
    def equal(a: object, b: object) -> bool:
        # A sum of floats depends a little on the order of its terms.
        if isinstance(a, float) and isinstance(b, float):
            return math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-11)
        return a == b

    return len(left) == len(right) and all(
        equal(a, b) for rows in zip(left, right) for a, b in zip(*rows))
