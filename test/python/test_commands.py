"""The make commands that a newcomer runs first."""

import re

from harness import CHECKOUT
from harness.processes import capture


def test_demo_shows_the_ring_a_pruned_plan_and_the_size(sandbox):
    before = set(sandbox.directory.iterdir())
    output = capture(["make", "demo"], cwd=CHECKOUT, env=sandbox.installation.environment())
    assert re.search(r"-9223372036854775808 \|.*\| +9223372036854775807 \|", output, re.DOTALL)
    assert "Ranges: 1 of 4" in output
    assert float(re.search(r"^ readings .* ([\d.]+)%$", output, re.MULTILINE)[1]) < 10
    assert set(sandbox.directory.iterdir()) == before


def test_installcheck_runs_both_kinds_of_test(start_server, tmp_path):
    start_server().run(["make", "-C", CHECKOUT, "installcheck", "REGRESS=keys",
                        "ISOLATION=key_change", f"EXTRA_REGRESS_OPTS=--outputdir={tmp_path}"])
    assert {path.stem for path in (tmp_path / "results").iterdir()} == {"keys", "key_change"}
