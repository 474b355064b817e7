"""Finds where widecol's outputs differ from heap's by more than row order, plans and ctids."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from statements import Script

# The errors by which widecol states its limits.
REFUSALS = {
    "index-type": r"\w+ indexes are not supported on widecol table",
    "exclusion": r"exclusion constraints are not supported on widecol table",
    "system-column": r"system column .*is not supported (on|for) widecol table",
    "ctid": r"ranges of ctid are not supported on widecol table"
            r"|ctid .* is not one that this transaction read from a widecol table",
    "key": r"column .* cannot be part of a widecol table's key"
           r"|key size \d+ exceeds maximum \d+ for a widecol table"
           r"|the operator class of column .* is not supported on a widecol table",
    "deferrable-key": r"deferrable primary keys are not supported on widecol table",
}
REFUSED = "refused"
KEY_OPTION = re.compile(r"(partition|clustering)_key=")
SESSION_NOTICE = re.compile(r"\n(\w+: NOTICE:  .*)")

Permutation = list[list[str]]  # Its heading, and then each step with its output.


@dataclass
class Difference:
    mark: str  # How differences.txt names it.
    cause: str  # The statement, or the permutation.
    heap: list[str]
    widecol: list[str]
    kind: str | None = None  # Set if the output itself tells.


def _mark(identity: str, output: list[str]) -> str:
    """A known difference counts as new once it ends in another error."""
    errors = [re.sub(r"\d+", "", line) for line in output if "ERROR:  " in line]
    return hashlib.sha1("\n".join([identity, *errors]).encode()).hexdigest()[:5]


def refusal_kind(output: list[str]) -> str | None:
    for line in output:
        for kind, message in REFUSALS.items():
            if "ERROR:  " in line and re.search(message, line):
                return kind
    return None


def refused_statements(script: Script, transcript: str) -> list[int]:
    return [last for last, output in script.outputs(transcript).items() if refusal_kind(output)]


def _without_key_options(output: list[str]) -> Iterator[str]:
    """psql's \\d+ lists the options in which widecol spells out a table's key."""
    for line in output:
        if line.startswith("Options: ") and KEY_OPTION.search(line):
            options = re.split(r", (?=[\w.]+=)", line.removeprefix("Options: "))
            if others := [option for option in options if not KEY_OPTION.match(option)]:
                yield "Options: " + ", ".join(others)
        else:
            yield line


def _without_ctids(line: str) -> str:
    """The padding goes too, since it depends on their lengths."""
    return re.sub(r"\(\d+,\d+\)| |-(?=-)", "", line)


def _essence(statement: str, output: list[str]) -> list[str]:
    """What must be equal in two outputs. Of a plan, that is only the messages around it."""
    if (re.search(r"\bexplain", statement, re.IGNORECASE)
            or any(line.strip() == "QUERY PLAN" or line.startswith("explain ") for line in output)):
        output = [line for line in output if re.match(r"[A-Z]+:  ", line)]
    if any(re.search(r"\bctid\b", text) for text in [statement, *output]):
        output = list(map(_without_ctids, output))
    return sorted(_without_key_options(output))


def statement_differences(script: Script, widecol: str,
                          heap_script: Script, heap: str) -> Iterator[Difference]:
    ours, theirs = script.outputs(widecol), heap_script.outputs(heap)
    for last in sorted({*ours, *theirs}):
        statement = script.statement(last)
        if kind := refusal_kind(ours[last]):
            yield Difference(REFUSED, statement, [], ours[last], kind)
        elif _essence(statement, ours[last]) != _essence(statement, theirs[last]):
            mark = _mark(script.identity(last), ours[last])
            yield Difference(mark, statement, theirs[last], ours[last])


def _permutations(transcript: str) -> list[Permutation]:
    """Notices make a last step of their own, since row order decides which step they come with."""
    permutations = []
    for text in transcript.split("\nstarting permutation: "):
        steps = re.split(r"\n(?=step )", SESSION_NOTICE.sub("", text))
        permutations.append([*(step.strip().split("\n") for step in steps),
                             ["notices", *SESSION_NOTICE.findall(text)]])
    return permutations


def _differing_steps(ours: Permutation, theirs: Permutation) -> list[int]:
    return [number for number, (one, other) in enumerate(zip_longest(ours, theirs, fillvalue=[""]))
            if _essence(one[0], one) != _essence(other[0], other)]


def permutation_differences(widecol: str, heap_variants: list[str]) -> Iterator[Difference]:
    permutations = iter(_permutations(widecol))
    for variants in zip(*map(_permutations, heap_variants), strict=True):
        ours: Permutation = next(permutations, [])
        theirs = min(variants, key=lambda variant: len(_differing_steps(ours, variant)))
        if not (steps := _differing_steps(ours, theirs)):
            continue
        name = theirs[0][0]
        lines: list[str] = sum(ours, [])
        # What follows a refusal is not compared.
        if ours and (kind := refusal_kind(ours[steps[0]])):
            yield Difference(REFUSED, name, [], ours[steps[0]], kind)
        else:
            yield Difference(_mark(f"{name} {steps}", lines), name, sum(theirs, []), lines)
        if any(line.startswith("setup failed") for line in lines):
            return
