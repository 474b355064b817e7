"""Runs the test suites against private servers: the program behind `make test`."""

import argparse
import time
from collections.abc import Mapping

from harness import BUILD_DIR
from harness.processes import run_main
from harness.sandbox import open_sandbox
from harness.suites import SUITES, Run, Suite, run_suite


def run_suites(suites: Mapping[str, Suite]) -> int:
    """Runs those of the suites that the command line asks for."""
    parser = argparse.ArgumentParser(prog="make test", description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(suites), help=", ".join(suites))
    parser.add_argument("--only", default="", help="names of scripts, or a pytest -k expression")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(suites)}")

    summary = []
    passed = failed = 0
    with open_sandbox() as sandbox:
        for name in arguments.suites:
            print(f"\n==== {name}", flush=True)
            started = time.monotonic()
            run = Run(sandbox, BUILD_DIR / "results" / name, arguments.only)
            run_suite(suites[name], run)
            passed += run.passed
            failed += run.failed
            outcome = "FAILED" if run.failed else "ok" if run.passed else "not run"
            summary.append(f"{name:<16}{outcome:<8}{run.passed + run.failed:>5} tests"
                           f"{time.monotonic() - started:>6.0f} s")
    print("", *summary, f"{passed} passed, {failed} failed", sep="\n")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    run_main(lambda: run_suites(SUITES))
