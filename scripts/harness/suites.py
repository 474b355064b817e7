"""How each test suite is run and its results are counted."""

import contextlib
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import CHECKOUT, HarnessError
from harness.processes import stream
from harness.sandbox import Sandbox
from harness.server import Server

ISOLATION_DIR = CHECKOUT / "test/isolation"
REGRESS_DRIVER = "regress/pg_regress"
ISOLATION_DRIVER = "isolation/pg_isolation_regress"


@dataclass
class Run:
    """One run of one suite."""

    sandbox: Sandbox
    results: Path  # Where outputs, differences and server logs are kept.
    only: str
    passed: int = 0
    failed: int = 0

    def chosen(self, directory: Path, pattern: str) -> list[Path]:
        return [path for path in sorted(directory.glob(pattern))
                if not path.name.startswith("widecol--")
                and (not self.only or path.stem in self.only.split())]

    def count(self, status: int, passed: int, failed: int) -> None:
        self.passed += passed
        self.failed += max(failed, int(status != 0))

    def fail(self, message: str) -> None:
        print(message, flush=True)
        self.failed += 1


Suite = Callable[[Run], None]


def _last_number(pattern: str, output: str) -> int:
    return int(["0", *re.findall(pattern, output)][-1])


def retire(run: Run, server: Server, name: str) -> None:
    """Discards the server and keeps its log, in which any fault fails the run."""
    shutil.copy(server.log_path, run.results / f"{name}.log")
    if faults := server.faults():
        run.fail("\n".join([f"{run.results}/{name}.log shows faults:", *faults[:20]]))
    run.sandbox.discard(server)


@contextlib.contextmanager
def _checked_server(run: Run) -> Iterator[Server]:
    """A server whose WAL a standby replays, comparing every page with the primary's."""
    # Autovacuum would come at any moment, and its snapshots and flushes show in the outputs.
    primary = run.sandbox.start_server({"wal_consistency_checking": "widecol", "autovacuum": "off"})
    standby = run.sandbox.start_standby(primary)
    try:
        yield primary
        standby.wait_for_replay_of(primary)
        primary.stop()
    finally:
        retire(run, primary, "primary")
        retire(run, standby, "standby")


def _pg_regress(run: Run, server: Server, driver: str, inputs: Path, tests: list[Path],
                options: list[str]) -> None:
    installation = run.sandbox.installation
    status, output = stream(
        [installation.test_drivers / driver, f"--bindir={installation.bindir}",
         f"--inputdir={inputs}", f"--outputdir={run.results}", "--dbname=contrib_regression",
         *options, *(test.stem for test in tests)], cwd=CHECKOUT, env=server.environment())
    passed = len(re.findall(r"\.\.\. ok |^ok \d+", output, re.MULTILINE))
    run.count(status, passed, len(tests) - passed)
    differences = run.results / "regression.diffs"
    if differences.exists():
        print(differences.read_text(errors="replace")[:8000], flush=True)


def unit(run: Run) -> None:
    status, output = stream(["make", "--silent", "-C", CHECKOUT / "test/unit", "check"],
                            env=run.sandbox.installation.environment())
    tap_results = re.findall(r"^(ok|not ok) \d+", output, re.MULTILINE)
    run.count(status, tap_results.count("ok"), tap_results.count("not ok"))


def regress(run: Run) -> None:
    if scripts := run.chosen(CHECKOUT / "sql", "*.sql"):
        with _checked_server(run) as server:
            _pg_regress(run, server, REGRESS_DRIVER, CHECKOUT, scripts,
                        ["--load-extension=widecol"])


def isolation(run: Run) -> None:
    if specs := run.chosen(ISOLATION_DIR / "specs", "*.spec"):
        with _checked_server(run) as server:
            _pg_regress(run, server, ISOLATION_DRIVER, ISOLATION_DIR, specs,
                        ["--load-extension=widecol"])


def isolation_on_heap(run: Run) -> None:
    """Shows that the expected outputs of the isolation specs are what heap gives."""
    # Heap has no maintained views.
    if specs := [spec for spec in run.chosen(ISOLATION_DIR / "specs", "*.spec")
                 if spec.stem != "views"]:
        inputs = run.results / "inputs"
        shutil.copytree(ISOLATION_DIR, inputs)
        for spec in inputs.glob("specs/*.spec"):
            on_heap = re.sub(r"USING widecol( WITH \(.*?\))?", "USING heap", spec.read_text())
            spec.write_text(on_heap)
        server = run.sandbox.start_server({"shared_preload_libraries": ""})
        server.psql("CREATE DATABASE contrib_regression")
        server.psql((ISOLATION_DIR / "heap_stubs.sql").read_text(), "contrib_regression")
        _pg_regress(run, server, ISOLATION_DRIVER, inputs, specs, ["--use-existing"])
        run.sandbox.discard(server)


def pgtap(run: Run) -> None:
    if not run.sandbox.installation.has_extension("pgtap"):
        print("Skipped: this installation has no pgTAP.", flush=True)
    elif scripts := run.chosen(CHECKOUT / "test/pgtap", "*.sql"):
        with _checked_server(run) as server:
            server.psql("CREATE EXTENSION widecol; CREATE EXTENSION pgtap")
            status, output = stream(["pg_prove", "--norc", "--failures",
                                     *(script.relative_to(CHECKOUT) for script in scripts)],
                                    cwd=CHECKOUT, env=server.environment())
            failed = sum(map(int, re.findall(r"Tests: \d+ Failed: (\d+)", output)))
            run.count(status, _last_number(r"Tests=(\d+)", output) - failed, failed)


def pytest(run: Run) -> None:
    status, output = stream([sys.executable, "-B", "-m", "pytest", "test/python", "-k", run.only],
                            cwd=CHECKOUT, env=run.sandbox.installation.environment())
    nothing_chosen = bool(run.only) and status == 5
    summary = output.strip().rpartition("\n")[2]
    run.count(0 if nothing_chosen else status, _last_number(r"(\d+) passed", summary),
              _last_number(r"(\d+) failed", summary) + _last_number(r"(\d+) error", summary))


SUITES: dict[str, Suite] = {
    "unit": unit, "regress": regress, "isolation": isolation, "isolation-heap": isolation_on_heap,
    "pgtap": pgtap, "pytest": pytest}


def run_suite(suite: Suite, run: Run) -> None:
    shutil.rmtree(run.results, ignore_errors=True)
    run.results.mkdir(parents=True)
    try:
        suite(run)
    except HarnessError as error:
        run.fail(str(error))
