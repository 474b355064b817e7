"""Filters and aggregates that work on batches give heap's answers, wherever the rows lie."""

import psycopg2
import pytest

from seeds import seeded

COLUMNS = """p int, c int, small int2, medium int, big int8, single float4, double float8,
             exact numeric, day date, at timestamptz, span interval, label text, flag bool"""
# Sums of quarters are exact, so their order does not show.
ROWS = """SELECT g % 53, g, nullif(g % 7, 3) - 2, hashint4(g), hashint8(g) * 99999::int8,
                 g % 9 / 4.0, nullif(g % 1000, 5) / 4.0 - 100, round(g % 3, g % 2),
                 date '1999-12-25' + g % 20, timestamptz '1999-12-31' + g * interval '1 min',
                 g % 5 * interval '12 hours', (ARRAY['ok', 'low', repeat('x', 200), NULL])[g % 5],
                 g % 3 = 0
          FROM generate_series({}, {}) g"""
AGGREGATES = [
    "count(*)", "count(label)", "count(small)", "bool_and(flag)", "bit_xor(medium)",
    "sum(hashint4(c))", "max(hashint4(c))", "min(upper(label))", "max(label)", "sum(c / small) "
    "FILTER (WHERE small <> 0)", "count(*) FILTER (WHERE label = 'low')", "max(ARRAY[c, p])",
    "round(stddev(double)::numeric, 6), avg(double)", "round(corr(double, c)::numeric, 6)",
    "min(day)", "max(at)", "sum(span)", "avg(span)", "sum(added)", "max(7)",
    "range_intersect_agg(int4range(-p, c))::text",
    *(f"{function}({column})" for function in ("sum", "avg", "min", "max")
      for column in ("small", "medium", "big", "single", "double", "exact"))]
GROUPS = ["p", "label", "small", "exact", "flag", "date_trunc('day', at)", "c / 100", "c", "span"]
FILTERS = [
    "true", "p = 3", "p IN (1, 2, 3) AND c > 500", "double > 20", "double <= '-0'", "small = 70000",
    "small < 70000", "single >= 0.3", "medium < 0", "big > 9223372036854775807", "added = 4",
    "double < 'NaN'", "double > (SELECT NULL::float8)", "label = 'ok'", "label LIKE '%w'",
    "label IS NULL", "label <> 'ok'", "NOT flag", "small + p > 10", "(small, c) > (1, 100)",
    "small <> 0 AND 100 / small > 30", "day < '2000-01-01'", "t IS NOT NULL", "tableoid <> 0"]


def on_both(db, statement):
    for table in ("heap", "wide"):
        db.execute(statement.replace("@t", table))


def outcome(db, query):
    try:
        return sorted(db.rows(query), key=lambda row: [(cell is None, cell) for cell in row])
    except psycopg2.DataError as error:
        return error.pgcode


def check_random_queries(db, rng, count):
    batched = 0
    for _ in range(count):
        keys = rng.sample(GROUPS, rng.choice([0, 1, 1, 2]))
        where = " AND ".join(rng.sample(FILTERS, rng.choice([1, 1, 2])))
        outputs = keys + rng.sample(AGGREGATES, 3)
        query = (f"SELECT {', '.join(outputs)} FROM @t t WHERE {where} "
                 + f"GROUP BY {', '.join(keys)} " * bool(keys)
                 + rng.choice(["", "", "HAVING count(medium) > 2"]))
        for sql in (query, f"SELECT c, label FROM @t t WHERE {where}"):
            wide, heap = (outcome(db, sql.replace("@t", table)) for table in ("wide", "heap"))
            assert wide == heap, sql
        batched += "WidecolAggregate" in str(db.rows(f"EXPLAIN {query.replace('@t', 'wide')}"))
    assert batched > count / 2


def test_random_aggregates(db):
    rng = seeded("aggregates")
    db.execute(f"""CREATE TABLE heap ({COLUMNS}, PRIMARY KEY (p, c)) WITH (parallel_workers = 0);
                   CREATE TABLE wide (LIKE heap INCLUDING ALL) USING widecol; SET jit = off""")
    on_both(db, f"INSERT INTO @t {ROWS.format(1, 9000)}")
    db.execute("SELECT widecol.flush('wide')")
    on_both(db, "ALTER TABLE @t ADD added int DEFAULT 4")
    check_random_queries(db, rng, 60)

    on_both(db, f"INSERT INTO @t {ROWS.format(9001, 12000)}")
    on_both(db, "UPDATE @t SET double = double + 1, added = 5 WHERE c % 10 = 0")
    on_both(db, "DELETE FROM @t WHERE p = 2 AND c < 7000")
    db.execute("SELECT widecol.flush('wide')")
    on_both(db, f"DELETE FROM @t WHERE c % 7 = 0; INSERT INTO @t {ROWS.format(12001, 13000)}")
    for _ in range(3):
        on_both(db, "UPDATE @t SET label = 'new', big = -big WHERE c % 4 = 0")
    db.execute("BEGIN; UPDATE wide SET double = 0; DELETE FROM wide WHERE p = 3; ROLLBACK; ANALYZE")
    check_random_queries(db, rng, 60)

    db.execute("""SET work_mem = 64; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
                  SET min_parallel_table_scan_size = 0""")
    check_random_queries(db, rng, 30)


@pytest.mark.parametrize("values", [
    "'NaN', 1", "'Infinity', 1", "'Infinity', '-Infinity'", "'-0', '-0'", "1e308, 1e308",
    "1e200, -1e200", "1e-320, 1e-320", "NULL, NULL"])
@pytest.mark.parametrize("function", ["sum", "avg", "min", "max"])
def test_floats_at_the_edges(db, function, values):
    db.execute("CREATE TABLE heap (v float8); CREATE TABLE wide (v float8) USING widecol")
    on_both(db, f"""INSERT INTO @t SELECT unnest(ARRAY[{values}]::float8[])
                    FROM generate_series(1, 9)""")
    query = f"SELECT {function}(v)::text FROM "
    assert "WidecolAggregate" in str(db.rows(f"EXPLAIN {query} wide"))
    assert outcome(db, f"{query} wide") == outcome(db, f"{query} heap")


def test_a_long_chain_across_blocks_counts_once(db):
    db.execute("""CREATE TABLE wide (k int PRIMARY KEY, v int) USING widecol
                  WITH (token_ranges = 1);
                  INSERT INTO wide SELECT g, 0 FROM generate_series(1, 700) g""")
    with db.another() as old:
        old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        for total in (1500, 3000):
            db.execute("SELECT widecol.flush('wide')")
            db.execute("""DO $$ BEGIN FOR i IN 1..1500 LOOP UPDATE wide SET v = v + 1 WHERE k = 9;
                          END LOOP; END $$""")
            assert db.rows("SELECT count(*), sum(v) FROM wide") == [(700, total)]
            assert old.rows("SELECT count(*), sum(v) FROM wide") == [(700, 0)]
