"""SERIALIZABLE locks what was read by partition, so unrelated transactions need not retry."""

import psycopg2
import pytest

BEGIN = "BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off"


@pytest.fixture(params=["log", "runs", "empty"])
def table(db, request):
    db.execute("""CREATE TABLE t (p int, c int, tag int, PRIMARY KEY (p, c)) USING widecol;
                  CREATE INDEX ON t (tag) WITH (scope = 'global')""")
    if request.param != "empty":
        db.execute("INSERT INTO t SELECT g, 0, g FROM generate_series(1, 1000) g")
    if request.param == "runs":
        db.execute("SELECT widecol.flush('t')")
    return db


def both_commit(db, reads, rows):
    """Two transactions each read, then each insert a row."""
    with db.another() as first, db.another() as second:
        try:
            for session, read in zip((first, second), reads):
                session.execute(f"{BEGIN}; SELECT count(*) FROM t WHERE {read}")
            for session, row in zip((first, second), rows):
                session.execute(f"INSERT INTO t VALUES {row}")
            first.execute("COMMIT")
            second.execute("COMMIT")
        except psycopg2.errors.SerializationFailure:
            return False
    return True


@pytest.mark.parametrize("reads, rows, commits", [
    (["p = 1", "p = 2"], [(1, 1, 0), (2, 1, 0)], True),
    (["p IN (1, 3)", "p IN (2, 4)"], [(3, 1, 0), (4, 1, 0)], True),
    (["tag = 1", "tag = 2"], [(5, 1, 1), (6, 1, 2)], True),
    (["p = 1", "p = 2"], [(2, 1, 0), (1, 1, 0)], False),
    (["p = -1", "p = -2"], [(-2, 1, 0), (-1, 1, 0)], False),
    (["p IN (1, 3)", "c = 1"], [(4, 1, 0), (3, 1, 0)], False),
    (["tag = 1", "tag = -2"], [(5, 1, -2), (6, 1, 1)], False),
    (["p = ANY (ARRAY(SELECT generate_series(1, 500)))", "p = 600"],
     [(600, 1, 0), (499, 1, 0)], False),
])
def test_only_write_skew_is_refused(table, reads, rows, commits):
    assert both_commit(table, reads, rows) == commits
