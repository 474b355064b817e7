"""Measures widecol beside heap, and TimescaleDB if it is installed. See docs/benchmark.md."""

import argparse
import math
import os
from dataclasses import replace
from pathlib import Path

import psycopg2

from bench import chart, report
from bench.data import Recipe
from bench.engine import ENGINES, TIMESCALE
from bench.runner import Runner, progress
from bench.workload import Workload
from bench.workloads import ALL, MAIN, series
from harness import HarnessError
from harness.processes import run_main
from harness.sandbox import open_sandbox


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench OPTIONS=", description=__doc__)
    add = parser.add_argument
    add("--list", action="store_true", help="show the workloads and their figures, and stop")
    add("--workloads", nargs="+", metavar="NAME",
        help="names, or groups such as extras, growth and growth/large (default: the main ones)")
    add("--figures", nargs="+", metavar="TEXT", default=[""],
        help="only the figures whose label has one of these in it")
    add("--engines", nargs="+", type=str.lower, choices=[engine.name.lower() for engine in ENGINES],
        help="default: all that are installed")
    add("--series", type=Path, metavar="DIRECTORY", help="of real series: timestamp,value CSV")
    add("--seed", type=int, default=1, help="of the data and of pgbench (default: 1)")
    add("--scale", type=float, default=1, help="multiplies the number of rows (default: 1)")
    add("--repeats", type=int, help="rounds to take the median of (default: 3; 1 for the longest)")
    add("--seconds", type=int, default=2, help="for each short query in a round (default: 2)")
    add("--set", dest="settings", action="append", default=[], metavar="NAME=VALUE",
        help="a setting for every server, such as shared_buffers=128MB")
    add("--markdown", type=Path, metavar="FILE", help="also write the table there")
    add("--svg", type=Path, metavar="FILE", help="also write a chart of the ratios there")
    arguments = parser.parse_args()
    counts = (arguments.scale, arguments.seconds, arguments.repeats)
    if not all(0 < count < math.inf for count in counts if count is not None) or arguments.seed < 0:
        parser.error("--scale, --repeats and --seconds must be positive, and --seed not negative")
    if not all("=" in setting for setting in arguments.settings):
        parser.error("--set takes NAME=VALUE")
    for path in (arguments.markdown, arguments.svg):
        if path and not path.parent.is_dir():
            parser.error(f"there is no directory {path.parent}")
    if arguments.series and not any(arguments.series.rglob("*.csv")):
        parser.error(f"there is no CSV file under {arguments.series}")
    if series.WORKLOAD.name in (arguments.workloads or []) and not arguments.series:
        parser.error("the series workload needs --series")
    return arguments


def choose_workloads(arguments: argparse.Namespace) -> list[Workload]:
    workloads: dict[str, Workload] = {}
    for name in arguments.workloads or []:
        named = {each.name: each for each in ALL if f"{each.name}/".startswith(f"{name}/")}
        if not named:
            raise HarnessError(f"there is no workload {name}; --list shows them")
        workloads |= named
    default = ALL if arguments.list else [
        each for each in MAIN if each is not series.WORKLOAD or arguments.series]
    chosen = [replace(workload, figures=figures) for workload in workloads.values() or default
              if (figures := tuple(figure for figure in workload.figures if any(
                  text.lower() in figure.label.lower() for text in arguments.figures)))]
    if not chosen:
        raise HarnessError("no figure of those workloads has such a label; --list shows them")
    return chosen


def main() -> int:
    arguments = parse_arguments()
    workloads = choose_workloads(arguments)
    if arguments.list:
        for workload in workloads:
            print(workload.name, *(figure.label for figure in workload.figures), sep="\n    ")
        return 0

    with open_sandbox() as sandbox:
        engines = [engine for engine in ENGINES
                   if not arguments.engines or engine.name.lower() in arguments.engines]
        if TIMESCALE in engines and not sandbox.installation.has_extension(TIMESCALE.extension):
            if arguments.engines:
                raise HarnessError("TimescaleDB is not installed; PG_CONFIG picks the installation")
            progress("TimescaleDB is not installed, and is left out")
            engines.remove(TIMESCALE)
        runner = Runner(sandbox, engines, Recipe(arguments.seed, arguments.scale, arguments.series),
                        arguments.repeats, arguments.seconds,
                        dict(setting.split("=", 1) for setting in arguments.settings))
        results = []
        for workload in workloads:
            if any(engine in workload.engines for engine in engines):
                try:
                    results.append(runner.measure(workload))
                except psycopg2.Error as error:
                    raise HarnessError(f"{workload.name}: {error}") from error
                print(f"\n{report.as_text(results[-1])}\n", flush=True)

    conditions = ", ".join([f"Seed {arguments.seed}, scale {arguments.scale:g}",
                            f"{os.cpu_count()} cores", *arguments.settings,
                            *map(" ".join, runner.versions.items())]) + "."
    print(report.LEGEND, conditions, report.misses(results), sep="\n")
    print(f"Answers compared between engines: {runner.agreed_answers}, with no difference.")
    if arguments.markdown:
        arguments.markdown.write_text(report.as_markdown(results, conditions))
    if arguments.svg:
        arguments.svg.write_text(chart.as_svg(results), encoding="utf-8")
    return 0


run_main(main)
