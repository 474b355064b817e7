"""One engine's copy of a workload's table, with all that a measurement needs to know."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from bench.data import Recipe
from bench.engine import Engine
from harness.session import Session

Answer = list[tuple[object, ...]]


def digest_of(relation: str) -> str:
    return f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {relation} t"


@dataclass(frozen=True, eq=False)
class Table:
    session: Session
    engine: Engine
    relations: tuple[str, ...]  # The table, then its views.
    data_file: Path
    rows: int
    keys: int
    recipe: Recipe
    work: float  # Multiplies counts of writes, and durations.
    seconds: int  # How long pgbench runs a short query.

    @property
    def directory(self) -> Path:
        """Where both we and the server can write."""
        return self.session.server.directory

    def bind(self, sql: str) -> str:
        values = {"table": self.relations[0], "data": self.data_file, "rows": self.rows,
                  "scratch": self.directory / "scratch", "seed": self.recipe.seed}
        return re.sub(r"{(\w+)}", lambda match: str(values.get(match[1], match[0])), sql)

    def execute(self, sql: str) -> None:
        self.session.execute(self.bind(sql))

    def query(self, sql: str) -> Answer:
        return self.session.rows(self.bind(sql))

    def number(self, sql: str) -> float:
        return float(self.session.value(self.bind(sql)))

    def milliseconds(self, *statements: str) -> float:
        started = time.perf_counter()
        for sql in statements:
            self.execute(sql)
        return (time.perf_counter() - started) * 1000

    def for_each_relation(self, sql: str) -> list[str]:
        return [sql.replace("{table}", relation) for relation in self.relations]

    def finish_load(self) -> float:
        return self.milliseconds(*self.for_each_relation(self.engine.finish_load))

    def wal_position(self) -> float:
        return self.number("SELECT pg_current_wal_insert_lsn() - '0/0'")

    def size(self) -> float:
        return self.number(self.engine.size)

    def settle(self) -> None:
        """Does pending maintenance now, so that it does not run on another engine's time."""
        self.execute(f"VACUUM ANALYZE {', '.join(self.relations)}")

    def digest(self) -> Answer:
        return [row for relation in self.relations for row in self.query(digest_of(relation))]
