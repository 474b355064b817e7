"""Base backups, point-in-time recovery, and crashes after statements that write whole files."""

import pytest

from background import repeating
from conftest import TEST_SETTINGS
from events import SMALL_MEMTABLES, Events, create_tablespace
from harness.server import wait_until
from harness.session import Session

# Each gives the table or its index a new file. "@" stands for the table.
NEW_FILE_STATEMENTS = {
    "created": "DROP TABLE @; CREATE TABLE @ (LIKE model INCLUDING ALL); INSERT INTO @ TABLE model",
    "created_as": "DROP TABLE @; CREATE TABLE @ AS TABLE model; "
                  "ALTER TABLE @ ADD PRIMARY KEY (device, seq)",
    "truncated": "TRUNCATE @; INSERT INTO @ TABLE model",
    "truncated_twice": "TRUNCATE @; INSERT INTO @ TABLE model; TRUNCATE @; "
                       "INSERT INTO @ TABLE model",
    "truncate_undone": "SAVEPOINT s; TRUNCATE @; INSERT INTO @ TABLE model; ROLLBACK TO s",
    "clustered": "CLUSTER @ USING @_pkey",
    "retyped": "ALTER TABLE @ ALTER device TYPE bigint",
    "rekeyed": "ALTER TABLE @ SET (partition_key = 'device, seq')",
    "moved": "ALTER TABLE @ SET TABLESPACE elsewhere",
    "index_moved": "ALTER INDEX @_payload_idx SET TABLESPACE elsewhere",
    "made_logged": "ALTER TABLE @ SET UNLOGGED; ALTER TABLE @ SET LOGGED",
    "converted": "ALTER TABLE @ SET ACCESS METHOD heap; ALTER TABLE @ SET ACCESS METHOD widecol",
    "reindexed": "REINDEX TABLE @",
}
MINIMAL = {"wal_level": "minimal", "max_wal_senders": 0}


@pytest.mark.parametrize("settings", [
    {**MINIMAL, "wal_skip_threshold": 0}, {**MINIMAL, "wal_skip_threshold": "1GB"}, {}],
    ids=["synced_at_commit", "logged_at_commit", "logged_throughout"])
def test_new_files_survive_a_crash(start_server, settings):
    server = start_server({**SMALL_MEMTABLES, **settings, "default_table_access_method": "widecol"})
    db = Session(server)
    create_tablespace(db, "elsewhere")
    model = Events(db, "model").create().index()
    model.insert(3000)
    db.execute("CREATE MATERIALIZED VIEW refreshed AS TABLE model WITH NO DATA")
    tables = [Events(db, name).create().index() for name in NEW_FILE_STATEMENTS]
    for table in tables:
        table.insert(model.count)
    db.execute("CHECKPOINT")

    db.execute("REFRESH MATERIALIZED VIEW refreshed")
    for table in tables:
        db.execute("BEGIN; " + NEW_FILE_STATEMENTS[table.name].replace("@", table.name))
        table.copy(100)
        db.execute("COMMIT")
        table.insert(100)
    server.restart("immediate")

    db = Session(server)
    Events(db, "refreshed", model.count).assert_intact()
    for table in tables:
        print("Checking", table.name)
        table.seen_from(db).assert_usable()


def test_a_backup_taken_under_load_recovers_to_a_chosen_point(sandbox):
    primary = sandbox.start_server({**TEST_SETTINGS, **SMALL_MEMTABLES}, checksums=True)
    db = Session(primary)
    db.execute("CREATE EXTENSION widecol")
    events = Events(db).create().index()
    events.insert(10_000)

    def write():
        events.insert(200)
        events.rewrite("device = 7")

    upkeep = Events(db.another())
    with repeating(write, upkeep.compact, pause_seconds=0.05):
        backup = sandbox.start_standby(primary, {"primary_conninfo": ""})
    backup.stop()

    # The point falls inside a transaction whose rows are in runs, and which commits later.
    events.insert(5000)
    wanted = events.count
    db.execute("BEGIN; DELETE FROM events WHERE device = 7")
    events.copy(5000)
    upkeep.compact()
    upkeep.session.execute("SELECT pg_create_restore_point('wanted')")
    db.execute("COMMIT; DROP TABLE events; SELECT pg_switch_wal()")
    primary.stop()

    # The backup's replication slot has kept the WAL, so the primary's directory is the archive.
    (backup.data_directory / "standby.signal").rename(backup.data_directory / "recovery.signal")
    backup.configure({"restore_command": f"cp {primary.data_directory}/pg_wal/%f %p",
                      "recovery_target_name": "wanted", "recovery_target_action": "promote"})
    backup.start()
    recovered = Events(Session(backup), count=wanted)
    wait_until(lambda: not recovered.session.value("SELECT pg_is_in_recovery()"), "promotion")
    recovered.assert_usable()
