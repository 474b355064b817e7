"""Splits a regression test's output by statement, and makes statements fail on purpose.

psql echoes each line of a script and then prints what the line caused. So whatever is not the
script's next line is output, and belongs to the line that was echoed last.
"""

import re
from collections import defaultdict

# psql reads these without echoing them.
UNECHOED = re.compile(r"^(?!\s*--)[^\n]*from std(in|out)[^\n]*\n"
                      r"(?P<data>.*?^\\\.$(\n\d\n\\\.$)?)"
                      r"|^\\set ECHO (none|errors)\n(?P<quiet>.*?^\\set ECHO all$)",
                      re.IGNORECASE | re.MULTILINE | re.DOTALL)
STATEMENT_END = re.compile(r"(;|\\g\w*[^;]*)\s*(--.*|/\*.*)?$")
WITHOUT_NEWLINE = re.compile(r"\\(q?echo|warn) -n ")


class Script:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._unechoed = {number for number, line in enumerate(self.lines) if not line}
        for match in UNECHOED.finditer(text):
            first, last = (text.count("\n", 0, offset)
                           for offset in match.span("data" if match["data"] else "quiet"))
            self._unechoed.update(range(first, last + 1))

    def outputs(self, transcript: str) -> dict[int, list[str]]:
        """What each statement printed, by the index of its last line."""
        outputs = defaultdict(list)
        echoed = -1
        for line in filter(None, transcript.split("\n")):
            if (number := self._find_echo(line, echoed + 1)) is not None:
                echoed = number
            else:
                outputs[echoed].append(line)
        return outputs

    def statement(self, last: int) -> str:
        """The statement that ends on this line, or its tail if it has semicolons within."""
        first = last
        while first > 0 and not (STATEMENT_END.search(self.lines[first - 1])
                                 or re.match(r"\s*(\\|$)", self.lines[first - 1])):
            first -= 1
        return "\n".join(line for line in self.lines[first:last + 1]
                         if not line.lstrip().startswith("--"))

    def identity(self, last: int) -> str:
        """Tells a statement from its repeats, and outlasts changes elsewhere in the script."""
        text = self.statement(last)
        repeats = sum(self.lines[number] == self.lines[last] and self.statement(number) == text
                      for number in range(last))
        return f"{repeats} {text}"

    def with_failures(self, lasts: list[int]) -> str:
        """The script with a syntax error in each of these statements."""
        lines = list(self.lines)
        for last in lasts:
            lines[last] = STATEMENT_END.sub(r" REFUSED BY WIDECOL \g<0>", lines[last], count=1)
        return "\n".join(lines)

    def _find_echo(self, line: str, start: int) -> int | None:
        """The index of the script's next line, if this line of output is its echo."""
        number = start
        while number in self._unechoed:
            number += 1
        if number >= len(self.lines):
            return None
        if WITHOUT_NEWLINE.match(self.lines[number - 1]):
            line = line[-len(self.lines[number]):]
        return number if line == self.lines[number] else None
