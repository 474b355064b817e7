"""Fixtures. A test fails if it hangs, or if a server's log shows a crash it did not ask for."""

import itertools
import threading

import pytest

from harness.sandbox import open_sandbox
from harness.session import Session

# Killing a process loses nothing that the kernel holds, so even crash tests need no fsync.
TEST_SETTINGS = {"fsync": "off"}
HUNG_TEST_SECONDS = 300
ACTIVITY = """SELECT pid, backend_type, datname, wait_event_type, wait_event, left(query, 200)
              FROM pg_stat_activity"""

database_numbers = itertools.count()


@pytest.fixture(scope="session")
def sandbox():
    with open_sandbox() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def shared_server(sandbox):
    # Autovacuum would come at any moment, to change plans and to hold a snapshot.
    return sandbox.start_server({**TEST_SETTINGS, "autovacuum": "off"})


@pytest.fixture
def db(shared_server):
    """A session in a new database with the extension, on a server that the tests share."""
    name = f"test_{next(database_numbers)}"
    shared_server.create_database(name)
    with Session(shared_server, name) as session:
        yield session
    shared_server.psql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def start_server(sandbox):
    """Starts a server for this test alone, with the given settings and the extension created."""
    def start(settings=None):
        server = sandbox.start_server({**TEST_SETTINGS, **(settings or {})})
        if server.psql("SHOW shared_preload_libraries"):
            server.psql("CREATE EXTENSION widecol")
        return server

    return start


@pytest.fixture(autouse=True)
def supervise_servers(sandbox):
    """Ends the servers of a hung test; afterwards checks the logs and discards its servers."""
    def end_hung_test():
        try:
            for server in sandbox.servers:
                print("The test hangs:", server.psql(ACTIVITY), sep="\n")
        finally:
            for server in sandbox.servers:
                server.request_stop("immediate")

    known_faults = {server: len(server.faults()) for server in sandbox.servers}
    watchdog = threading.Timer(HUNG_TEST_SECONDS, end_hung_test)
    watchdog.daemon = True
    watchdog.start()
    yield
    watchdog.cancel()
    faults = []
    for server in list(sandbox.servers):
        faults += server.faults()[known_faults.get(server, 0):]
        print(f"End of the log of {server.directory.name}:\n{server.log()[-3000:]}")
        if server not in known_faults:
            sandbox.discard(server)
        elif not server.is_running():
            server.start()
    assert not faults
