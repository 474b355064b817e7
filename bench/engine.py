"""The two access methods under comparison, and what differs in how they are driven."""

from dataclasses import dataclass

from harness.session import Session


@dataclass(frozen=True)
class Engine:
    access_method: str
    # Ends a load: the rows count as loaded once this returns.
    finish_load: str
    # Values of max_parallel_workers_per_gather to try for a long query; the best one counts.
    parallel_workers: tuple[str, ...]


HEAP = Engine("heap", "SELECT", ("0", "DEFAULT"))
WIDECOL = Engine("widecol", "SELECT widecol.flush('{table}')", ("DEFAULT",))
ENGINES = (HEAP, WIDECOL)

# Heap's best case: everything is cached, and no commit waits for the disk.
SERVER_SETTINGS = {"shared_buffers": "2GB", "max_wal_size": "8GB", "work_mem": "64MB",
                   "jit": "off", "synchronous_commit": "off"}


@dataclass(frozen=True)
class Table:
    """One engine's copy of a workload's table."""

    session: Session
    engine: Engine
    workload_name: str
    has_view: bool

    @property
    def name(self) -> str:
        return f"{self.workload_name}_{self.engine.access_method}"

    @property
    def relations(self) -> list[str]:
        return [self.name, self.bind("{view}")] if self.has_view else [self.name]

    def bind(self, sql: str) -> str:
        return sql.replace("{view}", "{table}_copy").replace("{table}", self.name)

    def settle(self) -> None:
        """Does pending maintenance now, so that it does not run on the other engine's time."""
        self.session.execute(f"VACUUM ANALYZE {', '.join(self.relations)}")

    def digest(self) -> list[tuple[object, ...]]:
        return [row for relation in self.relations for row in self.session.rows(
            f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {relation} t")]
