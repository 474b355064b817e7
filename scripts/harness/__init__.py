"""Private PostgreSQL servers with widecol installed, for the demo, the tests and the benchmark."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD_DIR = CHECKOUT / "build"


class HarnessError(Exception):
    """A failure whose message says all that the user needs."""
