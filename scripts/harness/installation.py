"""A private copy of a PostgreSQL installation, with widecol built and installed into it.

PostgreSQL finds its libraries and extensions relative to the real path of its programs. So the
programs are copied and the rest is linked, and the machine's own directories stay as they are.
"""

import fcntl
import os
import re
import shutil
import sys
from pathlib import Path

from harness import BUILD_DIR, CHECKOUT
from harness.processes import capture

DEBIAN_PG_CONFIG = Path("/usr/lib/postgresql/15/bin/pg_config")


class Installation:
    def __init__(self, root: Path, pg_config: str | None = None) -> None:
        default = str(DEBIAN_PG_CONFIG) if DEBIAN_PG_CONFIG.exists() else "pg_config"
        self.pg_config = pg_config or os.environ.get("PG_CONFIG") or default
        self.major_version = int(re.findall(r"\d+", capture([self.pg_config, "--version"]))[0])
        self._root = root
        bindir, pkglibdir, sharedir, pgxs = map(Path, capture(
            [self.pg_config, "--bindir", "--pkglibdir", "--sharedir", "--pgxs"]).splitlines())
        self.bindir = self._relocated(bindir)
        self.test_drivers = pgxs.parents[1] / "test"
        self._extensions = self._relocated(sharedir) / "extension"

        self._install_widecol()
        shutil.copytree(bindir, self.bindir)
        if (bindir.parent / "conda-meta").exists():
            self._rewrite_server_paths([pkglibdir, sharedir])
        self._link_what_is_missing(pkglibdir)
        self._link_what_is_missing(sharedir)

    def has_extension(self, name: str) -> bool:
        return (self._extensions / f"{name}.control").exists()

    def environment(self) -> dict[str, str]:
        """Ours, without what could point a client at another server or change its output."""
        env = {name: value for name, value in os.environ.items()
               if not name.startswith(("PG", "PSQL", "LC_", "LANG", "MAKE", "MFLAGS"))}
        return env | {"PATH": f"{self.bindir}:{os.environ['PATH']}", "PG_CONFIG": self.pg_config,
                      "LC_ALL": "C.UTF-8", "PSQLRC": os.devnull}

    def _relocated(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    def _install_widecol(self) -> None:
        print("Building widecol", file=sys.stderr, flush=True)
        BUILD_DIR.mkdir(exist_ok=True)
        # Runs in one checkout share widecol.so, whichever installation they build for.
        with open(BUILD_DIR / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            capture(["make", "--silent", f"--jobs={os.cpu_count()}", "install",
                     f"DESTDIR={self._root}"], cwd=CHECKOUT, env=self.environment())

    def _rewrite_server_paths(self, directories: list[Path]) -> None:
        """conda writes its prefix into a padded placeholder, which defeats the relative search."""
        server = self.bindir / "postgres"
        program = server.read_bytes()
        for directory in directories:
            new = bytes(self._relocated(directory)) + b"\0"
            program = program.replace(bytes(directory).ljust(len(new), b"\0"), new)
        server.write_bytes(program)

    def _link_what_is_missing(self, directory: Path) -> None:
        self._relocated(directory).mkdir(parents=True, exist_ok=True)
        for original in directory.iterdir():
            copy = self._relocated(original)
            if copy.is_dir():
                self._link_what_is_missing(original)
            elif not copy.exists() and not original.name.startswith("widecol"):
                copy.symlink_to(original)
