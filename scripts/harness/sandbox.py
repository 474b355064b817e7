"""A temporary directory with a private installation and its servers, all gone at the end."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import processes
from harness.installation import Installation
from harness.server import PORT, SUPERUSER, Server, Settings

# A child's sandbox goes inside ours, so that it is removed even if the child is killed.
PARENT_VARIABLE = "WIDECOL_SANDBOX"

BASE_SETTINGS = {"shared_preload_libraries": "widecol", "log_line_prefix": "%m [%p] %b: "}


class Sandbox:
    def __init__(self, directory: Path, pg_config: str | None = None) -> None:
        self.directory = directory
        self.installation = Installation(directory / "install", pg_config)
        self.servers: list[Server] = []

    def start_server(self, settings: Settings | None = None, checksums: bool = False) -> Server:
        server = self._new_server()
        self._run_as_server(["cp", "-a", self._empty_cluster(checksums), server.data_directory])
        server.configure({**BASE_SETTINGS, **(settings or {})})
        server.start()
        return server

    def start_standby(self, primary: Server, settings: Settings | None = None) -> Server:
        standby = self._new_server()
        self._run_as_server([
            "pg_basebackup", "--host", primary.directory, f"--port={PORT}", "--username", SUPERUSER,
            "--pgdata", standby.data_directory, "--write-recovery-conf", "--checkpoint=fast",
            "--no-sync", "--create-slot", "--slot", standby.directory.name])
        standby.configure(settings or {})
        standby.start()
        return standby

    def start_upgraded(self, old: Server, settings: Settings | None = None) -> Server:
        """Stops a server, of this or another sandbox, and starts pg_upgrade's copy of it."""
        new = self.start_server(settings)
        old.stop()
        new.stop()
        self._run_as_server([
            "pg_upgrade", "--no-sync", "--username", SUPERUSER, "--socketdir", new.directory,
            "--old-bindir", old.installation.bindir, "--old-datadir", old.data_directory,
            "--new-datadir", new.data_directory], new.directory)
        new.start()
        return new

    def discard(self, server: Server) -> None:
        server.stop("immediate")
        self.servers.remove(server)
        shutil.rmtree(server.directory)

    def _new_server(self) -> Server:
        directory = Path(tempfile.mkdtemp(prefix="server_", dir=self.directory))
        _give_to_server(directory)
        self.servers.append(Server(self.installation, directory))
        return self.servers[-1]

    def _empty_cluster(self, checksums: bool) -> Path:
        """Made once, since copying a cluster is much quicker than initdb."""
        cluster = self.directory / ("empty-checksums" if checksums else "empty")
        if not cluster.exists():
            cluster.mkdir()
            _give_to_server(cluster)
            # Checksums became the default, and got this switch, in 18.
            without = ["--no-data-checksums"] if self.installation.major_version >= 18 else []
            self._run_as_server(["initdb", "--pgdata", cluster, "--username", SUPERUSER,
                                 "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync",
                                 *(["--data-checksums"] if checksums else without)])
        return cluster

    def _run_as_server(self, command: processes.Command, cwd: Path | None = None) -> None:
        processes.capture(command, as_server=True, cwd=cwd or self.directory,
                          env=self.installation.environment())


def _give_to_server(directory: Path) -> None:
    if account := processes.server_account():
        os.chown(directory, account.pw_uid, account.pw_gid)


@contextlib.contextmanager
def open_sandbox() -> Iterator[Sandbox]:
    processes.adopt_orphans()
    # libpq reads these in our own process too.
    for name in [name for name in os.environ if name.startswith("PG") and name != "PG_CONFIG"]:
        del os.environ[name]
    # Not TMPDIR: the server's account must reach the directory, and a socket's path must be short.
    directory = tempfile.mkdtemp(prefix="widecol-", dir=os.environ.get(PARENT_VARIABLE, "/tmp"))
    sandbox = None
    try:
        os.environ[PARENT_VARIABLE] = directory
        os.umask(0o022)
        os.chmod(directory, 0o755)
        sandbox = Sandbox(Path(directory))
        yield sandbox
    finally:
        with processes.ignoring(*processes.ENDING_SIGNALS):
            for server in sandbox.servers if sandbox else []:
                server.request_stop("immediate")
            processes.wait_for_children()
            shutil.rmtree(directory)
