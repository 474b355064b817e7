"""Chat messages in the order sent, in 5,000 channels of Zipf-distributed size."""

from collections.abc import Iterator

from bench.data import Dataset, Recipe
from bench.engine import HEAP, TIMESCALE, WIDECOL, hypertable
from bench.probes import DISK, LOAD, NO_TABLE, PARSING_ONLY, ShortQuery
from bench.workload import Figure, Workload
from bench.workloads.prose import Prose, zipf

MESSAGES = 1_000_000
CHANNELS = 5000
AUTHORS = 100_000


def lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()
    prose = Prose(rng)
    authors = [rng.getrandbits(60) for _ in range(AUTHORS)]
    millisecond = 300_000_000_000
    for channel in rng.choices(range(CHANNELS), cum_weights=zipf(CHANNELS),
                               k=recipe.scaled(MESSAGES)):
        # A snowflake id: the time, then the number of the server that took the message.
        millisecond += rng.randint(1, 200)
        snowflake = millisecond << 22 | rng.randrange(16) << 12
        yield f"{channel}\t{snowflake}\t{rng.choice(authors)}\t{prose.words(2, 30)}\n"


DATASET = Dataset(
    "messages", "channel bigint, id bigint, author bigint, body text, PRIMARY KEY (channel, id)",
    lines, keys=CHANNELS)

WEEK_OF_IDS = 7 * 24 * 3600 * 1000 << 22

WORKLOAD = Workload(
    "messages", DATASET,
    engines={HEAP: "", WIDECOL: "", TIMESCALE: hypertable("channel", "id", str(WEEK_OF_IDS))},
    figures=(
        Figure("load", LOAD, 2.5, 4, PARSING_ONLY),
        Figure("rows per byte on disk", LOAD, 2.5, 3.5, metric=DISK),
        Figure("a page of 50, newest first", ShortQuery(
            "SELECT * FROM {table} WHERE channel = :key ORDER BY id DESC LIMIT 50"),
            1.1, 2.0, NO_TABLE),
    ))
