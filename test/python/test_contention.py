"""Many clients that write the same rows lose no change, and leave no lock behind."""

import contextlib

import psycopg2.errors
import pytest

from background import in_background, results
from events import SMALL_MEMTABLES, assert_sound
from harness.session import Session
from seeds import seeded

CLIENTS = 8
TRANSACTIONS = 200

UPSERTS = {
    "by_key": """INSERT INTO tally VALUES (%s, %s, 1)
                 ON CONFLICT (k) DO UPDATE SET n = tally.n + 1""",
    "by_index": """INSERT INTO tally VALUES (%s + 1000 * pg_backend_pid()::bigint, %s, 1)
                   ON CONFLICT (name) DO UPDATE SET n = tally.n + 1""",
    "merge": """MERGE INTO tally USING (VALUES (%s, %s)) s (k, name) ON tally.k = s.k
                WHEN MATCHED THEN UPDATE SET n = n + 1
                WHEN NOT MATCHED THEN INSERT VALUES (k, name, 1)""",
}


@pytest.mark.parametrize("options", [[], ["--foreign-keys", "--partitions=2"]],
                         ids=["default", "foreign_keys"])
def test_pgbench(start_server, options):
    server = start_server({**SMALL_MEMTABLES, "default_table_access_method": "widecol"})
    server.run(["pgbench", "--initialize", "--quiet", *options])
    server.run(["pgbench", f"--client={CLIENTS}", "--jobs=2", f"--transactions={TRANSACTIONS}"])

    db = Session(server)
    transactions, total = db.rows("SELECT count(*), sum(delta) FROM pgbench_history")[0]
    assert transactions == CLIENTS * TRANSACTIONS
    for table, letter in (("accounts", "a"), ("tellers", "t"), ("branches", "b")):
        assert db.value(f"SELECT sum({letter}balance) FROM pgbench_{table}") == total
        assert not db.rows(f"""
            SELECT {letter}id, {letter}balance FROM pgbench_{table} WHERE {letter}balance <> 0
            EXCEPT SELECT {letter}id, sum(delta) FROM pgbench_history GROUP BY 1""")
    tables = db.column("SELECT relname FROM pg_class WHERE relname ~ '^pgbench' AND relkind = 'r'")
    assert len(tables) >= 4
    for table in tables:
        assert_sound(db, table)


@pytest.mark.parametrize("kind", UPSERTS)
def test_upserts_race_with_deletes(db, kind):
    unique = "UNIQUE" if kind == "by_index" else ""
    db.execute(f"CREATE TABLE tally (k int8 PRIMARY KEY, name text {unique}, n int) USING widecol")

    def client(number):
        """Returns what it has added to the tallies, less what it has taken away."""
        rng, balance = seeded(f"client {number}"), 0
        with db.another() as session:
            session.execute("SET widecol.memtable_size = '64kB'")
            for _ in range(TRANSACTIONS * 2):
                key = rng.randrange(4)
                if rng.random() < 0.2:
                    balance -= sum(session.column(
                        "DELETE FROM tally WHERE name = %s RETURNING n", str(key)))
                    continue
                try:
                    assert session.execute(UPSERTS[kind], key, str(key)) == 1
                    balance += 1
                except psycopg2.errors.UniqueViolation:
                    # As on heap, two MERGEs may both find no row.
                    assert kind == "merge"
        return balance

    balances = results(in_background(client, number) for number in range(CLIENTS))
    rows, names, total = db.rows(
        "SELECT count(*), count(DISTINCT name), coalesce(sum(n), 0) FROM tally")[0]
    assert (rows, total) == (names, sum(balances))
    assert_sound(db, "tally")


@pytest.mark.parametrize("savepoint", [False, True], ids=["transaction", "savepoint"])
def test_a_cancelled_writer_frees_its_range(db, savepoint):
    """A DELETE holds its range while it counts the rows, so most of these cancels find it there."""
    rows = 300_000
    db.execute("CREATE TABLE t (p int, c int, PRIMARY KEY (p, c)) USING widecol")
    db.execute("INSERT INTO t SELECT 1, generate_series(1, %s)", rows)
    with db.another() as deleter:
        db.execute("SET statement_timeout = '60s'")
        for milliseconds in range(1, 6):
            deleter.execute("BEGIN; SAVEPOINT s" if savepoint else "BEGIN")
            with contextlib.suppress(psycopg2.errors.QueryCanceled):
                deleter.execute(f"""SET LOCAL statement_timeout = {milliseconds};
                                    DELETE FROM t WHERE p = 1; RESET statement_timeout""")
            db.execute("INSERT INTO t VALUES (1, %s)", -milliseconds)
            deleter.execute("ROLLBACK")
    assert db.value("SELECT count(*) FROM t") == rows + 5
