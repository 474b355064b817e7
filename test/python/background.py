"""Work that goes on while a test does something else."""

import contextlib
import threading
from concurrent.futures import Future


def in_background(function, *arguments):
    """Returns a Future. The thread is a daemon, so a blocked one cannot hold up a failed test."""
    future = Future()

    def run():
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def results(futures):
    """Waits for all of them before it raises the first one's error."""
    futures = list(futures)
    for future in futures:
        future.exception()
    return [future.result() for future in futures]


@contextlib.contextmanager
def repeating(*steps, pause_seconds=0.0):
    """Calls each step again and again, in a thread of its own, until the block ends."""
    stop = threading.Event()

    def repeat(step):
        step()
        while not stop.wait(pause_seconds):
            step()

    futures = [in_background(repeat, step) for step in steps]
    try:
        yield
    finally:
        stop.set()
    results(futures)
