"""Measures widecol beside heap and prints the ratios: the program behind `make bench`."""

import argparse
import os

from bench import sensors, users
from bench.engine import SERVER_SETTINGS
from bench.figures import Context
from bench.report import print_report
from bench.workload import measure, progress, write_data
from harness import HarnessError
from harness.processes import run_main
from harness.sandbox import open_sandbox
from harness.session import Session

WORKLOADS = {workload.name: workload
             for workload in (sensors.WORKLOAD, users.WORKLOAD, users.VIEW_WORKLOAD)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench OPTIONS=", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--seed", type=int, default=1, help="of the data and of pgbench")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--repeats", type=int, default=3, help="rounds to take the median of")
    parser.add_argument("--seconds", type=int, default=2, help="for each short query in a round")
    parser.add_argument("--set", dest="settings", action="append", default=[],
                        metavar="NAME=VALUE", help="a server setting, such as shared_buffers=128MB")
    arguments = parser.parse_args()
    if min(arguments.scale, arguments.repeats, arguments.seconds) <= 0 or arguments.seed < 0:
        parser.error("--scale, --repeats and --seconds must be positive, and --seed not negative")
    if not all("=" in setting for setting in arguments.settings):
        parser.error("--set takes NAME=VALUE")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    settings = SERVER_SETTINGS | dict(setting.split("=", 1) for setting in arguments.settings)
    with open_sandbox() as sandbox:
        server = sandbox.start_server(settings, checksums=True)
        server.create_database("bench")
        session = Session(server, "bench")
        for name in arguments.workloads:
            progress(f"{name}: generating the data")
            data_file = sandbox.directory / f"{name}.tsv"
            rows = write_data(WORKLOADS[name], data_file, arguments.seed, arguments.scale)
            context = Context(data_file, rows, arguments.seed, arguments.seconds)
            costs = measure(WORKLOADS[name], session, context, arguments.repeats)
            print_report(f"{name}: {rows:,} rows, seed {arguments.seed}, {arguments.repeats} "
                         f"rounds, {os.cpu_count()} cores, PostgreSQL "
                         f"{session.value('SHOW server_version')}", costs)
        if faults := server.faults():
            raise HarnessError("\n".join(["The server's log shows faults:", *faults]))
    return 0


run_main(main)
