"""What was measured, and how it stands against the targets."""

from dataclasses import dataclass, field
from statistics import median

from bench.engine import HEAP, WIDECOL, Engine
from bench.probes import Metric, Probe
from bench.workload import Figure


def format_number(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:.0f}" if number >= 100 else f"{number:#.3g}" if number else "0"


def format_cost(cost: float | None, metric: Metric) -> str:
    if cost is None:
        return ""
    if metric.unit == "ms" and cost >= 1000:
        return f"{format_number(cost / 1000)} s"
    return f"{format_number(cost)} {metric.unit}".strip()


@dataclass
class Row:
    figure: Figure
    costs: dict[Engine, list[float]]  # One for each round.
    limit_costs: list[float] = field(default_factory=list)

    def cost(self, engine: Engine) -> float | None:
        return median(self.costs[engine]) if engine in self.costs else None

    def ratio(self, engine: Engine) -> float | None:
        heap, own = self.cost(HEAP), self.cost(engine)
        return heap / own if heap and own and not self.figure.absolute else None

    def limit(self) -> float | None:
        if not isinstance(self.figure.limit, Probe):
            return self.figure.limit
        return median(self.costs[HEAP]) / median(self.limit_costs) if self.limit_costs else None

    def by_round(self) -> list[float]:
        """What the targets are about, as each round found it."""
        own = self.costs.get(WIDECOL, [])
        if self.figure.absolute:
            return own
        return [heap / cost for heap, cost in zip(self.costs.get(HEAP, []), own)]

    def misses(self, target: float | None) -> bool:
        value = self.cost(WIDECOL) if self.figure.absolute else self.ratio(WIDECOL)
        if target is None or value is None:
            return False
        return value > target if self.figure.absolute else value < target


@dataclass(frozen=True)
class Result:
    workload: str
    table_rows: int
    rounds: int
    rows: list[Row]
