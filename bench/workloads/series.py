"""Real metric series, from a directory of `timestamp,value` CSV files. The scale does not apply."""

import csv
from collections.abc import Iterator

from bench.data import Dataset, Recipe
from bench.engine import HEAP, TIMESCALE, WIDECOL, hypertable
from bench.probes import DISK, LOAD
from bench.workload import Figure, Workload
from harness import HarnessError


def lines(recipe: Recipe) -> Iterator[str]:
    assert recipe.series_directory is not None
    for path in sorted(recipe.series_directory.rglob("*.csv")):
        name = path.relative_to(recipe.series_directory).with_suffix("")
        values: dict[str, str] = {}
        with open(path, newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file)
            if not {"timestamp", "value"} <= set(reader.fieldnames or []):
                raise HarnessError(f"{path} does not begin with the header timestamp,value")
            for row in reader:  # Exports repeat timestamps; the first value counts.
                values.setdefault(row["timestamp"], row["value"] or "\\N")
        yield from (f"{name}\t{timestamp}\t{value}\n" for timestamp, value in values.items())


DATASET = Dataset("series", "series text, ts timestamp, value float8, PRIMARY KEY (series, ts)",
                  lines, cached=False)

# One chunk is TimescaleDB's best case for size.
WORKLOAD = Workload(
    "series", DATASET,
    engines={HEAP: "", WIDECOL: "", TIMESCALE: hypertable("series", "ts", "interval '36500 days'")},
    figures=(Figure("bytes a row on disk", LOAD, 4, 2.4, metric=DISK, absolute=True),))
