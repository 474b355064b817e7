"""Child processes that do not outlive us."""

import contextlib
import ctypes
import os
import pwd
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from harness import HarnessError

Command = Sequence[str | Path]

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PR_SET_CHILD_SUBREAPER = 36


def server_account() -> pwd.struct_passwd | None:
    """Who runs the servers, if not we: PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def tethered(command: Command, death_signal: str = "KILL", as_server: bool = False) -> Command:
    """The command, changed so that the kernel signals it when the thread that started it ends."""
    wrapper = ["setpriv", f"--pdeathsig={death_signal}"]
    if as_server and (account := server_account()):
        wrapper += [f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", "--clear-groups"]
    return [*wrapper, "--", *command]


def capture(command: Command, as_server: bool = False, **options: Any) -> str:
    """Runs the command and returns what it printed. Its failure is an error."""
    result = subprocess.run(tethered(command, as_server=as_server), capture_output=True, text=True,
                            **options)
    if result.returncode != 0:
        raise HarnessError(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return str(result.stdout)


def stream(command: Command, **options: Any) -> tuple[int, str]:
    """Runs the command, showing its output as it comes. Returns its exit status and that output."""
    output = b""
    with subprocess.Popen(tethered(command), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, **options) as process:
        assert process.stdout is not None
        try:
            while chunk := os.read(process.stdout.fileno(), 65536):
                output += chunk
                sys.stdout.buffer.write(chunk)
                sys.stdout.flush()
        except BaseException:
            process.terminate()
            raise
    return process.returncode, output.decode(errors="replace")


def on_terminal() -> bool:
    return os.isatty(0) and os.isatty(1) and os.tcgetpgrp(0) == os.getpgrp()


def interact(command: Command, env: dict[str, str]) -> int:
    """Gives the terminal to the command, so that Ctrl-C cancels a query and does not end make."""
    def take_terminal() -> None:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpgrp())

    # Ctrl-Z would stop the command alone, and no shell would notice.
    with ignoring(signal.SIGTTOU, signal.SIGTSTP):
        try:
            return subprocess.call(tethered(command), env=env, preexec_fn=take_terminal)
        finally:
            with contextlib.suppress(OSError):  # The terminal may have been closed.
                os.tcsetpgrp(0, os.getpgrp())


@contextlib.contextmanager
def ignoring(*signals: signal.Signals) -> Iterator[None]:
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def adopt_orphans() -> None:
    """Makes descendants that lose their parent our children, so that we can wait for them."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def wait_for_children(timeout_seconds: float = 15) -> None:
    deadline = time.monotonic() + timeout_seconds
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.02)


def run_main(main: Callable[[], int]) -> NoReturn:
    """Runs a program so that a signal unwinds it, and its clean-up happens."""
    def unwind(number: int, _frame: object) -> None:
        for ending in ENDING_SIGNALS:
            signal.signal(ending, signal.SIG_IGN)
        sys.exit(128 + number)

    for number in ENDING_SIGNALS:
        signal.signal(number, unwind)
    try:
        sys.exit(main())
    except HarnessError as error:
        sys.exit(str(error))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
