"""The differences that differences.txt accounts for."""

from pathlib import Path

from compare import REFUSED, Difference

LIST = Path(__file__).with_name("differences.txt")


class KnownDifferences:
    def __init__(self) -> None:
        self._entries: set[tuple[str, str, str]] = set()
        for line in LIST.read_text().splitlines():
            if words := line.partition("#")[0].split():
                if words[0].startswith("["):
                    kind = words[0].strip("[]")
                elif words[0] == REFUSED:
                    self._entries.update((test, REFUSED, kind) for test in words[1:])
                else:
                    self._entries.update((words[0], mark, kind) for mark in words[1:])

    def marks(self, test: str) -> set[str]:
        return {mark for listed_test, mark, _ in self._entries if listed_test == test}

    def kind_of(self, test: str, difference: Difference) -> str | None:
        for listed_test, mark, kind in self._entries:
            if (listed_test, mark) == (test, difference.mark) and difference.kind in (None, kind):
                return kind
        return None
