"""A scan that several processes share returns each row once."""

import pytest

FORCE = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
           SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2"""
TOKEN = "widecol.token(p)"


@pytest.mark.parametrize("key", [", PRIMARY KEY (p, c)", ""])
def test_parallel_scans(db, key):
    db.execute(f"""CREATE TABLE heap (p int, c int, v text);
                   CREATE TABLE wide (LIKE heap{key}) USING widecol""")
    for table in ("heap", "wide"):
        db.execute(f"INSERT INTO {table} SELECT g % 997, g, g FROM generate_series(1, 40000) g")
    db.execute("SELECT widecol.flush('wide')")
    db.execute(f"ANALYZE; {FORCE}; BEGIN")
    for table in ("heap", "wide"):
        db.execute(f"""UPDATE {table} SET v = 'new' WHERE c % 11 = 0;
                       DELETE FROM {table} WHERE c % 13 = 0""")

    for query in [
        "SELECT md5(v) FROM @t",
        "SELECT p, count(*), max(v) FROM @t WHERE c > 1000 GROUP BY p",
        "SELECT count(*) FROM @t a JOIN @t b ON a.v = b.c::text",
        f"SELECT c FROM @t WHERE {TOKEN} > -5000000000000000000 AND {TOKEN} <= widecol.token(5)",
        f"SELECT c FROM @t WHERE {TOKEN} >= widecol.token(5) AND {TOKEN} < widecol.token(5) + 9",
        """SELECT g, n FROM generate_series(1, 3) g
           LEFT JOIN (SELECT count(md5(v)) n FROM @t) s ON true""",
    ]:
        wide, heap = (sorted(db.rows(query.replace("@t", table))) for table in ("wide", "heap"))
        assert wide == heap, query
        if TOKEN not in query:
            plan = "\n".join(db.column(f"EXPLAIN {query.replace('@t', 'wide')}"))
            assert "Parallel Custom Scan" in plan, plan
