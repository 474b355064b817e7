"""pg_dump and a restore keep a table's rows, access method, key and options."""

import psycopg2.errors
import pytest

from background import repeating
from events import SMALL_MEMTABLES, Events, assert_sound
from harness.session import Session

SCHEMA = """
    CREATE TYPE mood AS ENUM ('calm', 'busy');
    CREATE TABLE readings (sensor int, day date, ts timestamptz, val float8, tags text[],
                           PRIMARY KEY (sensor, day, ts))
        USING widecol
        WITH (partition_key = 'sensor, day', clustering_key = 'ts DESC', token_ranges = 6);
    CREATE TABLE "Notes" ("Who, what" mood, n int, gone int, body text)
        USING widecol WITH (partition_key = '"Who, what"', clustering_key = 'n');
    CREATE TABLE keyless (n int) USING widecol;

    INSERT INTO readings
    SELECT mod(n, 20), date '2025-01-01' + n / 1000, to_timestamp(n), n / 7.0, ARRAY[n::text, NULL]
    FROM generate_series(1, 5000) n;
    INSERT INTO "Notes" SELECT 'busy', n / 2, n, repeat(md5(n::text), n * 50)
    FROM generate_series(1, 30) n;
    INSERT INTO keyless SELECT mod(n, 10) FROM generate_series(1, 100) n;
    ALTER TABLE "Notes" DROP gone;
    ALTER TABLE readings RENAME ts TO taken_at;
    DELETE FROM readings WHERE sensor = 3"""
TABLES = ("readings", '"Notes"', "keyless")


def describe(db, table):
    return (db.rows("""SELECT amname, reloptions FROM pg_class JOIN pg_am ON pg_am.oid = relam
                       WHERE pg_class.oid = %s::regclass""", table),
            db.rows("""SELECT first_token, last_token FROM widecol.ranges
                       WHERE relation = %s::regclass ORDER BY 1""", table),
            db.column(f"SELECT t::text FROM {table} t ORDER BY 1"))


@pytest.mark.parametrize("dump_format, restore", [
    ("plain", ["psql", "-X", "--set=ON_ERROR_STOP=1", "--file"]),
    ("custom", ["pg_restore", "--exit-on-error", "--jobs=2", "--dbname=restored"])],
    ids=["plain", "custom"])
def test_round_trip(start_server, dump_format, restore):
    server = start_server()
    db = Session(server)
    db.execute(SCHEMA)
    dump = server.directory / "dump"
    server.run(["pg_dump", "--format", dump_format, "--file", dump])
    db.execute("CREATE DATABASE restored")
    server.run([*restore, dump], "restored")

    restored = Session(server, "restored")
    for table in TABLES:
        assert describe(restored, table) == describe(db, table)
        assert_sound(restored, table)
    with pytest.raises(psycopg2.errors.UniqueViolation):
        restored.execute("INSERT INTO readings SELECT * FROM readings LIMIT 1")


def test_a_parallel_dump_under_load_is_one_snapshot_and_restores_over_the_tables(start_server):
    server = start_server(SMALL_MEMTABLES)
    db = Session(server)
    tables = [Events(db, f"events_{number}").create().index() for number in range(3)]

    def write_to_all():
        db.execute("BEGIN")
        for table in tables:
            table.insert(200)
            table.rewrite("device = 7")
        db.execute("COMMIT")

    for _ in range(20):
        write_to_all()
    dump = server.directory / "dump"
    with repeating(write_to_all, pause_seconds=0.01):
        server.run(["pg_dump", "--format=directory", "--jobs=3", "--file", dump])
    write_to_all()
    written = tables[0].count
    server.run(["pg_restore", "--exit-on-error", "--clean", "--jobs=3", "--dbname=postgres", dump])

    dumped = tables[0].read_count()
    assert 4000 <= dumped < written
    for table in tables:
        table.count = dumped
        table.assert_usable()
