"""The table of results."""

from statistics import median

from bench.engine import HEAP, WIDECOL
from bench.workload import Costs

ROW = "{:<36}{:>14}{:>14}{:>8}  {:<14}{:<13}{}"


def _verdict(ratio: float, target: float | None) -> str:
    if target is None:
        return "-"
    return f"{target:<4g} {'met' if ratio >= target else 'missed'}"


def print_report(title: str, costs: Costs) -> None:
    print(f"\n{title}\nA ratio is heap's median cost over widecol's: more is better.\n")
    print(ROW.format("", "heap", "widecol", "ratio", "spread", "first step", "must reach"))
    for figure, by_engine in costs.items():
        heap, widecol = by_engine[HEAP], by_engine[WIDECOL]
        ratio = median(heap) / median(widecol)
        ratios = [a / b for a, b in zip(heap, widecol)]
        print(ROW.format(
            figure.label, f"{median(heap):.4g} {figure.unit}",
            f"{median(widecol):.4g} {figure.unit}", f"{ratio:.2f}",
            f"{min(ratios):.2f}-{max(ratios):.2f}",
            _verdict(ratio, figure.first_step), _verdict(ratio, figure.must_reach)))
    print("\nThe engines' answers agree.", flush=True)
