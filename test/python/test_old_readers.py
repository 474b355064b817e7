"""A scan pins nothing, so it must outlast whatever happens to the runs that it began on."""

import pytest

from harness.session import Session

ROWS = 20_000


def load(session):
    session.execute("""CREATE TABLE t (k int, n int, v text, PRIMARY KEY (k, n)) USING widecol
                       WITH (token_ranges = 1)""")
    session.execute("INSERT INTO t SELECT 1, g, md5(g::text) FROM generate_series(1, %s) g", ROWS)


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
@pytest.mark.parametrize("flushed", [False, True])
def test_cursor_outlasts_the_reuse_of_its_pages(db, direction, flushed):
    load(db)
    if flushed:
        db.execute("SELECT widecol.flush('t')")
    query = f"SELECT n, v FROM t WHERE k = 1 ORDER BY n {direction}"
    expected = db.rows(query)

    with db.another() as reader:
        reader.execute(f"BEGIN; DECLARE c CURSOR FOR {query}")
        seen = []
        for step in range(5):
            seen += reader.rows("FETCH 1500 FROM c")
            db.execute("UPDATE t SET v = 'changed' WHERE n %% 7 = %s", step)
            db.execute("DELETE FROM t WHERE n %% 11 = %s", step)
            db.execute("SELECT widecol.compact('t')")
        assert seen + reader.rows("FETCH ALL FROM c") == expected


def test_cursor_outlasts_the_commit_log_of_its_rows(start_server):
    server = start_server({"synchronous_commit": "off", "autovacuum": "off"})
    with Session(server) as session, session.another() as reader:
        # Runs that are written before the commit are not frozen, and keep the aborted rows too.
        session.execute("BEGIN")
        load(session)
        session.execute("SAVEPOINT s; INSERT INTO t SELECT 2, n FROM t; SELECT widecol.flush('t')")
        session.execute("ROLLBACK TO s; SAVEPOINT s; INSERT INTO t SELECT 3, n FROM t")
        session.execute("SELECT widecol.flush('t'); COMMIT")
        session.execute("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
        session.execute("""DO $$ BEGIN
                             FOR i IN 1..1100000 LOOP PERFORM txid_current(); COMMIT; END LOOP;
                           END $$""")

        reader.execute("BEGIN; DECLARE c CURSOR FOR SELECT k FROM t")
        seen = reader.column("FETCH 1 FROM c")
        server.run(["vacuumdb", "--all", "--freeze", "--quiet"])
        assert "0000" not in session.column("SELECT pg_ls_dir('pg_xact')")
        assert sorted(seen + reader.column("FETCH ALL FROM c")) == [1] * ROWS + [3] * ROWS
