"""The engines under comparison, and what differs in how they are driven."""

from dataclasses import dataclass

from harness.server import Settings

# Heap's best case: everything is cached, and no commit waits for the disk.
COMMON_SETTINGS = {"shared_buffers": "2GB", "max_wal_size": "8GB", "work_mem": "64MB",
                   "jit": "off", "synchronous_commit": "off"}


@dataclass(frozen=True, eq=False)
class Engine:
    """Each has a server to itself, so that none pays for another's hooks or cache."""

    name: str
    extension: str  # Empty for none.
    access_method: str = "heap"
    # A load counts as done once this returns.
    finish_load: str = "SELECT"
    # Keeps the engine's maintenance busy for as long as it is repeated.
    maintain: str = "VACUUM (DISABLE_PAGE_SKIPPING, INDEX_CLEANUP ON) {table}"
    size: str = "SELECT pg_total_relation_size('{table}')"
    # Values of max_parallel_workers_per_gather to try for a long query; the best one counts.
    parallel_workers: tuple[str, ...] = ("0", "DEFAULT")
    # Whether an UPDATE or DELETE is planned anew each time, instead of being prepared.
    replans_changes: bool = False
    own_settings: tuple[tuple[str, str], ...] = ()

    def settings(self, overrides: Settings) -> Settings:
        return {**COMMON_SETTINGS, "shared_preload_libraries": self.extension,
                **dict(self.own_settings), **overrides}


HEAP = Engine("heap", extension="")

TIMESCALE = Engine(
    "TimescaleDB", extension="timescaledb",
    finish_load="SELECT compress_chunk(chunk) FROM show_chunks('{table}') chunk",
    size="SELECT hypertable_size('{table}')",
    # Under a generic plan it decompresses the whole chunk to change one partition.
    replans_changes=True,
    own_settings=(("timescaledb.telemetry_level", "off"),
                  ("timescaledb.max_background_workers", "0"),
                  ("timescaledb.max_tuples_decompressed_per_dml_transaction", "0")))

WIDECOL = Engine(
    "widecol", extension="widecol", access_method="widecol",
    finish_load="SELECT widecol.flush('{table}')", maintain="SELECT widecol.compact('{table}')",
    parallel_workers=("DEFAULT",))

ENGINES = (HEAP, TIMESCALE, WIDECOL)


def hypertable(segment_by: str, time_column: str, chunk_interval: str) -> str:
    """The SQL that makes {table} a hypertable for compression, with no index but its key."""
    return f"""
        SELECT create_hypertable('{{table}}', by_range('{time_column}', {chunk_interval}),
                                 create_default_indexes => false);
        ALTER TABLE {{table}} SET (timescaledb.compress,
                                  timescaledb.compress_segmentby = '{segment_by}',
                                  timescaledb.compress_orderby = '{time_column} DESC')"""
