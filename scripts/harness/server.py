"""One private PostgreSQL server. It listens only on a Unix socket in its own directory."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import HarnessError
from harness.installation import Installation
from harness.processes import Command, capture, tethered

Settings = Mapping[str, str | int]

SUPERUSER = "postgres"
PORT = 5432  # Only names the socket file.
HANG_SECONDS = 90
SHUTDOWN_SIGNALS = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
FAULT = re.compile(r"TRAP:|PANIC:|terminated by signal|inconsistent page found"
                   r"|WARNING: .*((refcount|reference) leak|problem in alloc set|past chunk end)")


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise HarnessError(f"waited {HANG_SECONDS} seconds in vain for {what}")
        time.sleep(0.02)


class Server:
    def __init__(self, installation: Installation, directory: Path) -> None:
        self.directory = directory
        self.data_directory = directory / "data"
        self.log_path = directory / "server.log"
        self.installation = installation
        self._postmaster: subprocess.Popen[bytes] | None = None
        self._killed_pids: list[int] = []

    def configure(self, settings: Settings) -> None:
        """The settings take effect at the next start or reload."""
        with open(self.data_directory / "postgresql.conf", "a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self) -> None:
        """Call from the main thread: the server ends with the thread that started it."""
        command: Command = ["postgres", "-D", self.data_directory, "-k", self.directory,
                            "-h", "", "-p", str(PORT)]
        with open(self.log_path, "ab") as log:
            self._postmaster = subprocess.Popen(
                tethered(command, "QUIT", as_server=True), cwd=self.directory,
                env=self.installation.environment(), stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, start_new_session=True)
        self.wait_until_ready()

    def is_running(self) -> bool:
        return self._postmaster is not None and self._postmaster.poll() is None

    def wait_until_ready(self) -> None:
        def ready() -> bool:
            if not self.is_running():
                raise HarnessError(f"the server has exited:\n{self.log()[-4000:]}")
            return subprocess.call(["pg_isready", "--quiet"], env=self.environment()) == 0

        wait_until(ready, "the server to accept connections")

    def request_stop(self, mode: str) -> None:
        if self._postmaster is not None:
            self._postmaster.send_signal(SHUTDOWN_SIGNALS[mode])

    def stop(self, mode: str = "fast") -> None:
        self.request_stop(mode)
        wait_until(lambda: not self.is_running(), f"a {mode} shutdown")

    def restart(self, mode: str = "fast") -> None:
        self.stop(mode)
        self.start()

    def signal_child(self, pid: int, number: signal.Signals) -> None:
        """Signals a process of this server; any other pid raises ProcessLookupError."""
        try:
            status = Path(f"/proc/{pid}/status").read_text()
        except FileNotFoundError:
            status = ""
        if self._postmaster is None or f"\nPPid:\t{self._postmaster.pid}\n" not in status:
            raise ProcessLookupError(f"{pid} is not a process of this server")
        if number == signal.SIGKILL:
            self._killed_pids.append(pid)
        os.kill(pid, number)

    def environment(self, database: str = "postgres") -> dict[str, str]:
        """The environment in which a client program connects to this server."""
        return self.installation.environment() | {
            "PGHOST": str(self.directory), "PGPORT": str(PORT), "PGUSER": SUPERUSER,
            "PGDATABASE": database}

    def run(self, command: Command, database: str = "postgres") -> str:
        """Runs a client program against this server and returns its output."""
        return capture(command, env=self.environment(database))

    def psql(self, sql: str, database: str = "postgres") -> str:
        return self.run(["psql", "-XqAt", "-c", sql], database).strip()

    def create_database(self, name: str) -> None:
        """Creates a database that has the extension."""
        self.psql(f"CREATE DATABASE {name}")
        self.psql("CREATE EXTENSION widecol", name)

    def wait_for_replay_of(self, primary: "Server") -> None:
        """Asks the primary, since replay can cancel any query on the standby."""
        position = primary.psql("SELECT pg_current_wal_flush_lsn()")
        caught_up = f"""SELECT replay_lsn >= '{position}'
                        FROM pg_stat_replication JOIN pg_replication_slots ON active_pid = pid
                        WHERE slot_name = '{self.directory.name}'"""
        wait_until(lambda: primary.psql(caught_up) == "t", "the standby to catch up")

    def activity(self) -> str:
        """What each process is doing, for the report of a hang."""
        return self.psql("""SELECT pid, backend_type, datname, wait_event_type, wait_event,
                                   left(query, 200) FROM pg_stat_activity""")

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def faults(self) -> list[str]:
        """Log lines that tell of a crash or a leak, other than the kills that we asked for."""
        expected = [f"(PID {pid}) was terminated by signal 9" for pid in self._killed_pids]
        return [line for line in self.log().splitlines()
                if FAULT.search(line) and not any(kill in line for kill in expected)]
