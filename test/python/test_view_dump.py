"""A view is still maintained after a dump and restore, and after pg_upgrade."""

import psycopg2.errors
import pytest

from events import assert_sound
from harness.processes import capture
from harness.server import SUPERUSER
from harness.session import Session

SCHEMA = """
    CREATE ROLE analyst;
    GRANT CREATE ON SCHEMA public TO analyst;
    CREATE FUNCTION host_of(email text) RETURNS text IMMUTABLE RETURN split_part(email, '@', 2);
    CREATE TABLE users (id int PRIMARY KEY, gone int, email text) USING widecol;
    CREATE TABLE visits (id int, page int, at date, PRIMARY KEY (id, page)) USING heap;
    ALTER TABLE users DROP gone;
    GRANT SELECT, TRIGGER ON users TO analyst;
    INSERT INTO users SELECT n, n || '@host' || mod(n, 7) FROM generate_series(1, 2000) n;
    INSERT INTO visits SELECT n, mod(n, 9), date '2025-01-01' + n FROM generate_series(1, 500) n;

    CREATE MATERIALIZED VIEW by_email USING widecol WITH (partition_key = 'email') AS TABLE users;
    CREATE MATERIALIZED VIEW by_page USING widecol
        WITH (partition_key = 'page', clustering_key = 'at DESC') AS TABLE visits;
    CREATE VIEW pages AS SELECT DISTINCT page FROM by_page;
    SET ROLE analyst;
    CREATE MATERIALIZED VIEW by_host USING widecol WITH (partition_key = 'host') AS
        SELECT id, host_of(email) AS host FROM users WHERE id > 10;
    RESET ROLE"""
VIEWS = ("by_email", "by_page", "by_host")
CHANGES = """
    INSERT INTO users VALUES (-1, 'new@host'), (5000, 'new@host');
    UPDATE users SET email = 'moved@away' WHERE mod(id, 3) = 0;
    DELETE FROM visits WHERE page = 2"""
PSQL = ["psql", "-X", "--set=ON_ERROR_STOP=1", "--file"]
PG_RESTORE = ["pg_restore", "--exit-on-error", "--dbname=restored"]


def describe(db):
    return [(db.rows("SELECT reloptions, relowner::regrole FROM pg_class WHERE relname = %s", view),
             db.column(f"SELECT v::text FROM {view} v ORDER BY 1")) for view in VIEWS]


def assert_maintained_like(original, copy):
    assert describe(copy) == describe(original)
    for db in (original, copy):
        db.execute(CHANGES)
    assert describe(copy) == describe(original)
    for view in VIEWS:
        assert_sound(copy, view)


@pytest.fixture
def original(start_server):
    db = Session(start_server())
    db.execute(SCHEMA)
    db.execute("CREATE DATABASE restored")
    return db


def transfer(original, dump_options, restore):
    dump = original.server.directory / "dump"
    original.server.run(["pg_dump", "--file", dump, *dump_options])
    original.server.run([*restore, dump], "restored")
    return Session(original.server, "restored")


@pytest.mark.parametrize("dump_format, restore", [
    ("plain", PSQL), ("custom", [*PG_RESTORE, "--jobs=3"])], ids=["plain", "jobs"])
def test_round_trip(original, dump_format, restore):
    assert_maintained_like(original, transfer(original, ["--format", dump_format], restore))


def test_restore_over_itself(original):
    transfer(original, [], PSQL)
    assert_maintained_like(original, transfer(original, ["--clean"], PSQL))


def test_schema_and_then_data(original):
    restored = transfer(original, ["--schema-only"], PSQL)
    transfer(original, ["--data-only", "--disable-triggers"], PSQL)
    # Neither kind of dump refreshes a materialized view, of whatever access method.
    for view in VIEWS:
        with pytest.raises(psycopg2.errors.ObjectNotInPrerequisiteState, match="REFRESH"):
            restored.execute(f"TABLE {view}")
        restored.execute(f"REFRESH MATERIALIZED VIEW {view}")
    assert_maintained_like(original, restored)


def test_data_into_tables_whose_views_are_populated(original):
    restored = transfer(original, ["--schema-only"], PSQL)
    for view in VIEWS:
        restored.execute(f"REFRESH MATERIALIZED VIEW {view}")
    transfer(original, ["--data-only", "--disable-triggers"], PSQL)
    assert_maintained_like(original, restored)


def test_upgrade(original, sandbox):
    old, new = original.server, sandbox.start_server()
    old.stop()
    new.stop()
    capture(["pg_upgrade", "--no-sync", "--username", SUPERUSER,
             "--old-bindir", sandbox.installation.bindir, "--old-datadir", old.data_directory,
             "--new-datadir", new.data_directory, "--socketdir", new.directory],
            as_server=True, cwd=new.directory, env=sandbox.installation.environment())
    old.start()
    new.start()
    assert_maintained_like(Session(old), Session(new))
