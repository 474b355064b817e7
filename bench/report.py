"""The results as tables: plain text, and Markdown."""

from collections.abc import Callable

from bench.engine import HEAP, TIMESCALE, WIDECOL
from bench.results import Result, Row, format_cost, format_number

LEGEND = ("A ratio is heap's median cost over the engine's: more is better. "
          "A target with <= is for widecol's own cost.")


def _target(row: Row, target: float | None, mark: str) -> str:
    if target is None:
        return ""
    text = f"<= {target:g}" if row.figure.absolute else f"{target:g}"
    return f"{mark} {text}" if row.misses(target) else text


def _spread(row: Row) -> str:
    values = row.by_round()
    return f"{format_number(min(values))}-{format_number(max(values))}" if values[1:] else ""


COLUMNS: dict[str, Callable[[Row], str]] = {
    "Figure": lambda row: row.figure.label,
    "Heap": lambda row: format_cost(row.cost(HEAP), row.figure.metric),
    "TimescaleDB": lambda row: format_cost(row.cost(TIMESCALE), row.figure.metric),
    "Its ratio": lambda row: format_number(row.ratio(TIMESCALE)),
    "widecol": lambda row: format_cost(row.cost(WIDECOL), row.figure.metric),
    "Ratio": lambda row: format_number(row.ratio(WIDECOL)),
    "Spread": _spread,
    "Limit": lambda row: format_number(row.limit()),
    "Must reach": lambda row: _target(row, row.figure.must_reach, "MISSED"),
    "Goal": lambda row: _target(row, row.figure.goal, "missed"),
}


def _columns(rows: list[Row]) -> list[list[str]]:
    """Each column that is not empty, under its heading."""
    columns = [[heading, *map(cell, rows)] for heading, cell in COLUMNS.items()]
    return [column for column in columns if any(column[1:])]


def as_text(result: Result) -> str:
    labels, *others = _columns(result.rows)
    padded = [[cell.ljust(max(map(len, labels))) for cell in labels],
              *([cell.rjust(max(map(len, column))) for cell in column] for column in others)]
    return "\n".join([f"{result.workload}: rows {result.table_rows:,}, rounds {result.rounds}",
                      *("   ".join(line).rstrip() for line in zip(*padded))])


def as_markdown(results: list[Result], conditions: str) -> str:
    names = ["Workload", *(result.workload if row is result.rows[0] else ""
                           for result in results for row in result.rows)]
    heading, *lines = zip(names, *_columns([row for result in results for row in result.rows]))
    rule = ["---", "---", *["--:"] * (len(heading) - 2)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in (heading, rule, *lines))
    return f"{table}\n\n{LEGEND}\n{conditions}\n"


def misses(results: list[Result]) -> str:
    judged = [(result, row) for result in results for row in result.rows
              if row.figure.must_reach is not None and row.by_round()]
    missed = [f"  {result.workload}: {row.figure.label}" for result, row in judged
              if row.misses(row.figure.must_reach)]
    return "\n".join([f'Short of "must reach": {len(missed)} of {len(judged)}.', *missed])
