"""The files that workloads load. Generated ones are kept under build/ for the next run."""

import hashlib
import os
import random
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD_DIR

CACHE = BUILD_DIR / "bench-data"


@dataclass(frozen=True)
class Recipe:
    """What the user chose about the data."""

    seed: int
    scale: float
    series_directory: Path | None

    def random(self) -> random.Random:
        return random.Random(self.seed)

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))


@dataclass(frozen=True)
class Dataset:
    name: str  # Also the table's.
    columns: str  # What goes between CREATE TABLE's parentheses.
    lines: Callable[[Recipe], Iterator[str]]  # COPY's input.
    keys: int | None = None  # How many partitions a query can ask for, if not one for each row.
    cached: bool = True

    def write(self, recipe: Recipe, path: Path) -> int:
        """Puts the data at a path that the servers can read, and returns the number of rows."""
        path.unlink(missing_ok=True)
        if not self.cached:
            self._generate(recipe, path)
        else:
            cached_file = self._cached_file(recipe)
            try:
                os.link(cached_file, path)
            except OSError:  # Another file system.
                shutil.copyfile(cached_file, path)
        with open(path, "rb") as file:
            return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))

    def _generate(self, recipe: Recipe, path: Path) -> None:
        with open(path, "w") as file:
            file.writelines(self.lines(recipe))

    def _cached_file(self, recipe: Recipe) -> Path:
        # An edit to any generator makes the files stale, since they share code.
        sources = sorted(Path(__file__).with_name("workloads").glob("*.py"))
        version = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
        stem = f"{self.name}-seed{recipe.seed}-scale{recipe.scale:g}"
        path = CACHE / f"{stem}-{version[:8]}.tsv"
        if not path.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            for stale in CACHE.glob(f"{stem}-*"):
                stale.unlink()
            unfinished = path.with_suffix(f".{os.getpid()}")
            self._generate(recipe, unfinished)
            unfinished.rename(path)
        return path
