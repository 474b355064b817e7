"""Runs PostgreSQL's own suites on widecol tables: the program behind `make test-postgres`."""

import contextlib
import difflib
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from compare import Difference, permutation_differences, refused_statements, statement_differences
from harness import HarnessError
from harness.processes import run_main, tethered
from harness.run_tests import run_suites
from harness.server import Server
from harness.suites import ISOLATION_DRIVER, REGRESS_DRIVER, Run, retire
from known import LIST, KnownDifferences
from statements import Script

DATABASES = {REGRESS_DRIVER: "regression", ISOLATION_DRIVER: "isolation_regression"}
# Autovacuum would change plans at any moment, and with them the order of rows.
SETTINGS = {"fsync": "off", "max_prepared_transactions": "10", "autovacuum": "off"}
NEED_PREPARED_TRANSACTIONS = ["prepared-transactions", "prepared-transactions-cic"]
HUNG_SUITE_SECONDS = 1200
HUNG_STEP_SECONDS = 60
VERIFY = """SELECT c.oid::regclass, problem
            FROM pg_class c JOIN pg_am ON pg_am.oid = relam, widecol.verify(c.oid)
            WHERE amname = 'widecol' AND relpersistence <> 't'"""


def read(path: Path) -> str:
    """Keeps every byte, since some scripts are not in UTF-8."""
    return path.read_bytes().decode("latin-1")


def copy_suite(run: Run, name: str) -> Path:
    """The server reads and writes files there, so it is in the sandbox."""
    source = Path(run.sandbox.installation.pg_config).parents[1] / "suites" / name
    return Path(shutil.copytree(source, run.sandbox.directory / name))


def chosen_tests(run: Run, schedule: Path, unscheduled: list[str]) -> list[str]:
    """The schedule's tests, or those that were asked for and the one that creates shared tables."""
    scheduled = " ".join(re.findall(r"^test:(.*)", read(schedule), re.MULTILINE)).split()
    return [test for test in scheduled + unscheduled
            if not run.only or test in ["test_setup", *run.only.split()]]


@contextlib.contextmanager
def server_for(run: Run, access_method: str, database: str) -> Iterator[Server]:
    server = run.sandbox.start_server({**SETTINGS, "default_table_access_method": access_method})
    try:
        yield server
        server.wait_until_ready()
        if problems := server.psql(VERIFY, database):
            run.fail(f"widecol.verify finds problems:\n{problems}")
        server.stop()
    finally:
        retire(run, server, access_method)


def run_tests(run: Run, driver: str, suite: Path, tests: list[str], access_method: str) -> Path:
    """Returns the directory of the outputs. The driver's own verdicts are of no use to us.

    Tests run one at a time: after a refusal, a name could resolve to another test's table.
    """
    print(f"Running on {access_method}", flush=True)
    installation = run.sandbox.installation
    database = DATABASES[driver]
    outputs = suite / access_method
    (outputs / "results").mkdir(parents=True)
    (outputs / "results").chmod(0o777)
    log_path = run.results / f"{access_method}-driver.log"
    with server_for(run, access_method, database) as server, open(log_path, "w") as log:
        command = [str(installation.test_drivers / driver), f"--bindir={installation.bindir}",
                   f"--inputdir={suite}", f"--dlpath={suite}", f"--outputdir={outputs}",
                   f"--dbname={database}", "--load-extension=widecol", *tests]
        env = server.environment() | {"PGISOLATIONTIMEOUT": str(HUNG_STEP_SECONDS)}
        try:
            status = subprocess.call(tethered(command), env=env, stdout=log, stderr=log,
                                     timeout=HUNG_SUITE_SECONDS)
        except subprocess.TimeoutExpired:
            raise HarnessError(f"The suite hangs:\n{server.activity()}") from None
        finally:
            shutil.copytree(outputs / "results", run.results / access_method,
                            ignore=shutil.ignore_patterns("*.data", "*.csv", "*.txt"))
        if status not in (0, 1):
            raise HarnessError(f"The driver gave up:\n{read(log_path)[-2000:]}")
    return run.results / access_method


def describe(test: str, difference: Difference, kind: str | None) -> str:
    changes = list(difflib.unified_diff(difference.heap, difference.widecol, lineterm=""))[3:]
    return "\n".join([f"==== {test} {difference.mark} [{kind or 'new'}]", difference.cause,
                      *changes[:40], ""])


def judge(run: Run, differences: dict[str, list[Difference]]) -> None:
    """A test passes if differences.txt lists exactly its differences."""
    known = KnownDifferences()
    counts: Counter[str] = Counter()
    with open(run.results / "differences", "w") as report:
        for test, found in differences.items():
            kinds = [known.kind_of(test, difference) for difference in found]
            counts.update(kind or "new" for kind in kinds)
            texts = [describe(test, *pair) for pair in zip(found, kinds)]
            report.writelines(texts)
            gone = known.marks(test) - {difference.mark for difference in found}
            if None in kinds:
                run.fail("\n".join(text for text, kind in zip(texts, kinds) if not kind)[:4000])
            elif gone:
                run.fail(f"{LIST.name} lists what no longer differs: {test} {' '.join(gone)}")
            else:
                run.passed += 1
    print(f"Differences, all shown in {report.name}:",
          *(f"{count:>6} {kind}" for kind, count in counts.most_common()), sep="\n")


def regress(run: Run) -> None:
    """Heap goes second, and fails where widecol refused, so that both meet the consequences."""
    suite = copy_suite(run, "regress")
    tests = chosen_tests(run, suite / "parallel_schedule", [])
    scripts = {test: Script(read(suite / f"sql/{test}.sql")) for test in tests}
    widecol = run_tests(run, REGRESS_DRIVER, suite, tests, "widecol")

    heap_scripts = {}
    for test, script in scripts.items():
        text = script.with_failures(refused_statements(script, read(widecol / f"{test}.out")))
        (suite / f"sql/{test}.sql").write_bytes(text.encode("latin-1"))
        heap_scripts[test] = Script(text)
    heap = run_tests(run, REGRESS_DRIVER, suite, tests, "heap")

    judge(run, {test: list(statement_differences(script, read(widecol / f"{test}.out"),
                                                 heap_scripts[test], read(heap / f"{test}.out")))
                for test, script in scripts.items()})


def isolation(run: Run) -> None:
    suite = copy_suite(run, "isolation")
    if not (tests := chosen_tests(run, suite / "isolation_schedule", NEED_PREPARED_TRANSACTIONS)):
        return
    widecol = run_tests(run, ISOLATION_DRIVER, suite, tests, "widecol")

    def expected(test: str) -> list[str]:
        paths = [suite / f"expected/{test}.out", *suite.glob(f"expected/{test}_[0-9].out")]
        return list(map(read, paths))

    judge(run, {test: list(permutation_differences(read(widecol / f"{test}.out"), expected(test)))
                for test in tests})


if __name__ == "__main__":
    run_main(lambda: run_suites({"pg-regress": regress, "pg-isolation": isolation}))
