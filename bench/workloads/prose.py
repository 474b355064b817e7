"""Made-up text, whose words are as unevenly common as those of a real language."""

import itertools
import random
import string

VOCABULARY = 10_000


def zipf(count: int) -> list[float]:
    """Cumulative weights under which the nth choice is 1/n as likely as the first."""
    return list(itertools.accumulate(1 / rank for rank in range(1, count + 1)))


class Prose:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        # Common words are shorter.
        self._words = [
            "".join(rng.choices(string.ascii_lowercase,
                                k=rng.randint(2, 7) if rank < 100 else rng.randint(3, 10)))
            for rank in range(VOCABULARY)]
        self._weights = zipf(VOCABULARY)

    def words(self, fewest: int, most: int) -> str:
        return " ".join(self._rng.choices(self._words, cum_weights=self._weights,
                                          k=self._rng.randint(fewest, most)))
