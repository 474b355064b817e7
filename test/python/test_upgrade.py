"""pg_upgrade from PostgreSQL 17 to 18 carries tables, indexes and maintained views over."""

import tempfile
from pathlib import Path

import psycopg2.errors
import pytest

from events import MANY, SMALL_MEMTABLES, Events, assert_sound, range_total, worker_total
from harness import CHECKOUT
from harness.processes import capture
from harness.sandbox import Sandbox
from harness.session import Session

SCHEMA = """
    CREATE TYPE mood AS ENUM ('calm', 'busy');
    CREATE TABLE readings (sensor int, gone int, day date, ts timestamptz, val float8,
                           PRIMARY KEY (sensor, day, ts)) USING widecol
        WITH (partition_key = 'sensor, day', clustering_key = 'ts DESC', token_ranges = 6);
    CREATE TABLE notes (mood mood, n int, body text) USING widecol WITH (partition_key = 'mood');
    CREATE TABLE keyless (n int) USING widecol;
    CREATE TABLE unwritten (a int, b int, PRIMARY KEY (a, b)) USING widecol
        WITH (partition_key = 'b');
    CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY, n int UNIQUE) USING widecol;
    CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE, name text, team int) USING widecol;
    CREATE INDEX users_name ON users (lower(name));
    CREATE INDEX users_team ON users (team) WITH (scope = 'global');
    CREATE MATERIALIZED VIEW by_team USING widecol WITH (partition_key = 'team') AS TABLE users;

    INSERT INTO readings SELECT mod(n, 20), n, date '2025-01-01' + n / 1000, to_timestamp(n), n / 8.
    FROM generate_series(1, 5000) n;
    INSERT INTO notes SELECT 'busy', n / 2, repeat(md5(n::text), n * 50)
    FROM generate_series(1, 30) n;
    INSERT INTO keyless SELECT mod(n, 10) FROM generate_series(1, 100) n;
    INSERT INTO unlogged SELECT n, -n FROM generate_series(1, 100) n;
    INSERT INTO users SELECT n, n || '@host', 'Name ' || mod(n, 500), mod(n, 300)
    FROM generate_series(1, 3000) n;
    ALTER TABLE readings DROP gone, ADD unit text DEFAULT 'kPa'"""
# These stay in the logs, where only the old cluster's commit log tells that they count.
LATE_CHANGES = """
    DELETE FROM readings WHERE sensor = 3;
    UPDATE users SET team = 7, name = 'Late' WHERE mod(id, 100) = 0"""
LATER_CHANGES = """
    INSERT INTO users VALUES (-1, 'new@host', 'LATE', 7);
    UPDATE users SET team = team + 1 WHERE mod(id, 3) = 0;
    DELETE FROM users WHERE id BETWEEN 100 AND 400;
    UPDATE readings SET val = -val WHERE sensor = 4;
    INSERT INTO notes VALUES ('calm', 1, '');
    INSERT INTO keyless VALUES (1);
    INSERT INTO unwritten VALUES (1, 2)"""
TABLES = ("readings", "notes", "keyless", "unwritten", "unlogged", "users", "by_team")
LOOKUPS = {"users_email_key": "email = '77@host'", "users_name": "lower(name) = 'late'",
           "users_team": "team = 7"}


@pytest.fixture
def old_server(sandbox):
    if sandbox.installation.major_version != 18:
        pytest.skip("this upgrades to PostgreSQL 18: run make test PG=18")
    directory = Path(tempfile.mkdtemp(dir=sandbox.directory))
    directory.chmod(0o755)
    old = Sandbox(directory, capture([CHECKOUT / "scripts/provide-postgres", "17"]).strip())
    server = old.start_server({"fsync": "off", "autovacuum": "off"})
    sandbox.servers.append(server)  # To be supervised with the others.
    return server


def describe(db):
    db.execute("SET enable_seqscan = off")
    found = {}
    for index, condition in LOOKUPS.items():
        query = f"SELECT id FROM users WHERE {condition}"
        assert index in str(db.column(f"EXPLAIN {query}"))
        found[index] = sorted(db.column(query))
    db.execute("RESET enable_seqscan")
    return (found,
            db.rows("""SELECT relname, amname, reloptions
                       FROM pg_class JOIN pg_am ON pg_am.oid = relam
                       WHERE relnamespace = 'public'::regnamespace ORDER BY 1"""),
            db.rows("""SELECT relation::text, first_token, last_token FROM widecol.ranges
                       ORDER BY 1, 2"""),
            [db.column(f"SELECT t::text FROM {table} t ORDER BY 1") for table in TABLES])


def test_upgrade_from_17_to_18(sandbox, old_server):
    old_server.psql("CREATE EXTENSION widecol")
    with Session(old_server) as old:
        old.execute(SCHEMA)
        events = Events(old).create()
        events.insert_in_batches(5000)
        for table in ("readings", "users", "events"):
            old.execute("SELECT widecol.flush(%s)", table)
        events.insert()
        old.execute(LATE_CHANGES)
        old.execute("BEGIN; DELETE FROM users; DELETE FROM events; ROLLBACK")
        for table in ("readings", "users", "by_team", "events"):
            assert range_total(old, table, "log_bytes") > 0
        before = describe(old)

    new_server = sandbox.start_upgraded(old_server, SMALL_MEMTABLES)
    new = Session(new_server)
    assert new.value("SHOW server_version_num").startswith("18")
    assert describe(new) == before
    events = events.seen_from(new)
    events.assert_intact()
    for table in TABLES:
        assert_sound(new, table)
    for duplicate in ("readings SELECT * FROM readings LIMIT 1", "users VALUES (-2, '77@host')"):
        with pytest.raises(psycopg2.errors.UniqueViolation):
            new.execute(f"INSERT INTO {duplicate}")

    old_server.start()
    old = Session(old_server)
    for db in (old, new):
        db.execute(LATER_CHANGES)
    assert new.rows("TABLE by_team ORDER BY id") == new.rows("TABLE users ORDER BY id")
    events.insert_in_batches(MANY)
    assert worker_total(new, "flushes") > 0
    new.execute("VACUUM FREEZE")
    assert describe(new) == describe(old)
    events.assert_intact()
    for table in TABLES:
        assert_sound(new, table)
