"""What a workload consists of."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from bench.data import Dataset
from bench.engine import HEAP, WIDECOL, Engine
from bench.probes import LOAD, TIME, Metric, Probe
from bench.table import Table
from harness.server import Settings


@dataclass(frozen=True)
class Figure:
    """Its targets are floors for heap's cost over widecol's, unless it is `absolute`."""

    label: str
    probe: Probe
    must_reach: float | None = None
    goal: float | None = None
    # The best ratio possible: known, or heap's cost over that of a probe which does no storage.
    limit: float | Probe | None = None
    metric: Metric = TIME
    absolute: bool = False  # The targets are ceilings for widecol's own cost.


@dataclass(frozen=True)
class Workload:
    name: str
    dataset: Dataset
    figures: tuple[Figure, ...]  # Measured in this order, after the load.
    load: Probe = LOAD
    # The engines that take part, each with the SQL that follows CREATE TABLE there.
    engines: Mapping[Engine, str] = field(default_factory=lambda: {HEAP: "", WIDECOL: ""})
    widecol_options: str = ""
    setup: str = ""  # For every engine.
    views: tuple[str, ...] = ()  # Relations that are kept as copies of the table.
    settings: Settings = field(default_factory=dict)
    size: float = 1  # Multiplies the scale of the data.
    work: float = 1  # Multiplies the counts of writes.
    rounds: int = 3
    settles: bool = True  # Whether maintenance is done after each figure that changes rows.
    # What goes on while each figure is measured.
    meanwhile: Callable[[Table], AbstractContextManager[object]] = nullcontext
