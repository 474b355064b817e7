"""Random queries give heap's answers for keys of every type, wherever the rows lie."""

import threading
from collections import Counter

import pytest

from harness.server import wait_until
from scan_tables import KEY_TYPES, SETUP, Conditions, Twins, names
from seeds import seeded

QUERIES_PER_STAGE = 12
FETCHES = ["NEXT", "PRIOR", "FIRST", "LAST", "FORWARD 3", "BACKWARD 2", "ABSOLUTE 4", "RELATIVE 0",
           "RELATIVE -3", "FORWARD ALL", "BACKWARD ALL"]


def assert_same(twins, template):
    """Runs the SQL with each table in the place of @t."""
    wide, heap = (twins.db.rows(template.replace("@t", table)) for table in ("wide", "heap"))
    assert wide == heap, f"{twins.definition};\n{template}"


def check_constants(twins):
    conditions = Conditions(twins)
    limit = twins.rng.choice(["ALL", 1, 5])
    assert_same(twins, f"""SELECT t::text FROM @t t WHERE {conditions.where()}
                           ORDER BY {conditions.order()} LIMIT {limit}""")
    assert_same(twins, f"SELECT count(*), sum(n) FROM @t WHERE {conditions.where()}")


def check_subqueries(twins):
    conditions = Conditions(twins, lambda literal: f"COALESCE((SELECT {literal}))"
                            if "COLLATE" not in literal else literal)
    assert_same(twins, f"SELECT n FROM @t WHERE {conditions.where()} ORDER BY {conditions.order()}")


def check_generic_plan(twins):
    arguments = []

    def parameter(literal):
        arguments.append(literal)
        return f"${len(arguments)}"

    conditions = Conditions(twins, parameter)
    query = f"SELECT n FROM @t WHERE {conditions.where()} ORDER BY {conditions.order()}"
    if arguments:
        types = twins.db.rows(f"SELECT {', '.join(f'pg_typeof({a})::text' for a in arguments)}")[0]
        assert_same(twins, f"""DEALLOCATE ALL; PREPARE q ({', '.join(types)}) AS {query};
                               EXECUTE q ({', '.join(arguments)})""")


def check_joins(twins):
    rng, npartition = twins.rng, len(twins.partition)
    nequal = rng.randint(npartition, len(twins.key) - 1)
    clauses = [f"t.{column.name} = {rng.choice('ab') if i else 'a'}.{column.name}"
               for i, column in enumerate(twins.key[:nequal])]
    clauses.append("t.{0} {1} a.{0}".format(twins.key[nequal].name, rng.choice(["<", ">=", "="])))
    on = " AND ".join(clauses)
    outer = f"""(SELECT * FROM heap ORDER BY md5(n::text || '{rng.random()}') LIMIT 6) a
                CROSS JOIN (SELECT * FROM heap ORDER BY n LIMIT 2) b"""
    assert_same(twins, f"""SELECT a.n, b.n, t.n FROM {outer} {rng.choice(['', 'LEFT'])} JOIN @t t
                           ON {on} ORDER BY 1, 2, 3""")
    assert_same(twins, f"""SELECT a.n, b.n, l.n FROM {outer}, LATERAL (
                               SELECT n FROM @t t WHERE {on} ORDER BY {Conditions(twins).order()}
                               LIMIT 2) l ORDER BY 1, 2, 3""")


def check_cursor(twins):
    db, conditions = twins.db, Conditions(twins)
    query = f"SELECT n FROM @t WHERE {conditions.where()} ORDER BY {conditions.order()}"
    db.execute("BEGIN")
    for table in ("wide", "heap"):
        db.execute(f"DECLARE {table} SCROLL CURSOR FOR {query.replace('@t', table)}")
    for fetch in twins.rng.choices(FETCHES, k=12):
        assert_same(twins, f"FETCH {fetch} FROM @t -- {query}")

    db.execute(f"DECLARE unordered SCROLL CURSOR FOR SELECT n FROM wide WHERE {conditions.where()}")
    assert db.rows("FETCH ALL FROM unordered") == db.rows("FETCH BACKWARD ALL FROM unordered")[::-1]
    db.execute("COMMIT")


def check_first_rows_of_partitions(twins):
    conditions = Conditions(twins)
    where, partition = conditions.where(), names(twins.partition)
    terms = conditions.order().split(", ")
    across, within = (", ".join(part) for part in (terms[:len(twins.partition)],
                                                   terms[len(twins.partition):]))
    assert_same(twins, f"""SELECT count(*)
                           FROM (SELECT DISTINCT {partition} FROM @t WHERE {where}) s""")
    assert_same(twins, f"""SELECT DISTINCT ON ({partition}) n FROM @t WHERE {where}
                           ORDER BY {partition}, {within}""")
    assert_same(twins, f"""SELECT n FROM @t WHERE {where} ORDER BY {within}, {across}
                           LIMIT 3 OFFSET {twins.rng.choice([0, 2])}""")
    assert_same(twins, f"""SELECT n, rank FROM (
                               SELECT n, row_number() OVER (PARTITION BY {partition}
                                                            ORDER BY {within}) AS rank
                               FROM @t WHERE {where}) s WHERE rank <= 2 ORDER BY n""")


def check_queries(twins):
    for _ in range(QUERIES_PER_STAGE):
        check_constants(twins)
        check_constants(twins)
        check_subqueries(twins)
        check_generic_plan(twins)
        check_joins(twins)
        check_cursor(twins)
    for _ in range(3):
        check_first_rows_of_partitions(twins)


def change_rows(twins):
    for _ in range(4):
        where = f"{Conditions(twins).where()} AND n % 3 = {twins.rng.randrange(3)}"
        for change in (f"UPDATE @t SET v = {twins.value(twins.others[0], own_type=True)}",
                       "DELETE FROM @t")[:twins.rng.randint(1, 2)]:
            assert_same(twins, f"""WITH changed AS ({change} WHERE {where} RETURNING n)
                                   SELECT n FROM changed ORDER BY n""")
    twins.add_rows(150)


def prepare(db):
    db.execute(SETUP)
    db.execute("SET plan_cache_mode = force_generic_plan; SET jit = off")


@pytest.mark.parametrize("type_name", KEY_TYPES)
def test_random_queries(db, type_name):
    rng = seeded(f"scans {type_name}")
    prepare(db)
    other, another = rng.choices(list(KEY_TYPES), k=2)
    shapes = [([type_name], [type_name, other, another]),
              (rng.sample([type_name, "bool"], 2), [other, type_name])]
    for (partition, clustering), has_primary_key in zip(shapes, rng.sample([True, False], 2)):
        twins = Twins(db, rng, partition, clustering, has_primary_key)
        twins.add_rows(600)
        check_queries(twins)
        db.execute("SELECT widecol.flush('wide'); ANALYZE wide")
        check_queries(twins)
        change_rows(twins)
        check_queries(twins)


def test_random_queries_do_seek(db):
    """The test above would prove little if its conditions all ended up as filters."""
    prepare(db)
    twins = Twins(db, seeded("plans"), ["int4"], ["int8", "text"], has_primary_key=True)
    twins.add_rows(600)
    conditions = Conditions(twins)
    seen = Counter()
    for _ in range(400):
        query = f"SELECT n FROM wide WHERE {conditions.where()} ORDER BY {conditions.order()}"
        plan = "\n".join(db.column(f"EXPLAIN {query}"))
        seen.update(label for label in ("Partition Cond", "Clustering Cond", "Token Cond",
                                        "Backward", "Sort") if label in plan)
        seen["rows"] += bool(db.rows(query))
    assert min(seen["Partition Cond"], seen["Clustering Cond"], seen["rows"]) > 100, seen
    assert min(seen["Token Cond"], seen["Backward"], 400 - seen["Sort"]) > 10, seen


@pytest.mark.parametrize("type_name", ["int2", "int4", "int8", "float4", "float8", "date", "time",
                                       "timestamp", "timestamptz", "int domain"])
def test_skipping_blocks_loses_no_row(db, type_name):
    prepare(db)
    column = KEY_TYPES[type_name]
    values = f"ARRAY[{', '.join(column.values)}, NULL]"
    db.execute(f"""
        CREATE TABLE heap (p int, c int, v {column.name}, PRIMARY KEY (p, c));
        CREATE TABLE wide (LIKE heap INCLUDING ALL) USING widecol;
        INSERT INTO heap SELECT 1, g, ({values})[g / 2100 + 1]
        FROM generate_series(0, cardinality({values}) * 2100 - 1) g;
        INSERT INTO wide TABLE heap""")
    db.execute("SELECT widecol.flush('wide')")
    for table in ("wide", "heap"):  # New versions must hide old ones, even where they fail a test.
        db.execute(f"UPDATE {table} SET v = {column.values[1]} WHERE c % 5000 < 3")
    db.execute("SELECT widecol.flush('wide')")

    for value in column.values + column.strangers:
        for operator in ("<", "<=", "=", ">=", ">"):
            query = f"SELECT count(*), sum(c) FROM @t WHERE v {operator} {value}"
            wide, heap = (db.rows(query.replace("@t", table)) for table in ("wide", "heap"))
            assert wide == heap, query

    db.execute("SELECT widecol.compact('wide')")
    (plan,) = db.value(f"""EXPLAIN (ANALYZE, FORMAT JSON)
                           SELECT c FROM wide WHERE v > {column.values[-2]}""")
    assert plan["Plan"]["Blocks Skipped"] > 0


def test_integers_that_a_function_returns_unsigned(db):
    """hashint4 leaves the upper half of a negative result's Datum zero."""
    db.execute("""CREATE TABLE wide (k int PRIMARY KEY, v int) USING widecol;
                  INSERT INTO wide SELECT g, hashint4(g) FROM generate_series(1, 5000) g""")
    db.execute("SELECT widecol.flush('wide')")
    assert (db.value("SELECT count(*) FROM wide WHERE v < 0")
            == db.value("SELECT count(*) FROM generate_series(1, 5000) g WHERE hashint4(g) < 0"))


@pytest.mark.parametrize("first, second", [
    ("SET v = v + 1", "UPDATE @t SET v = v * 10 WHERE p = 1 AND c = 2"),
    ("SET c = 7", "UPDATE @t SET v = -1 WHERE p = 1 AND c = 2"),
    ("SET c = 7", "UPDATE @t SET v = -1 WHERE p = 1 AND c >= 2"),
    ("SET p = 7", "DELETE FROM @t WHERE p IN (1, 2) AND c = 2"),
    ("SET v = 5", "UPDATE @t a SET v = a.v + b.v FROM @t b WHERE a.p = 1 AND b.p = 2 "
                  "AND b.c = a.c"),
    ("SET v = 5", "UPDATE @t SET v = v + (SELECT max(v) FROM @t b WHERE b.p = @t.v) WHERE p = 1"),
])
def test_conditions_are_rechecked_after_a_wait(db, first, second):
    outcomes = []
    for table in ("heap", "widecol"):
        db.execute(f"""CREATE TABLE {table} (p int, c int, v int, PRIMARY KEY (p, c)) USING {table};
                       INSERT INTO {table} SELECT p, c, c FROM generate_series(1, 5) p,
                                                               generate_series(1, 3) c""")
        with db.another() as waiter:
            db.execute(f"BEGIN; UPDATE {table} {first} WHERE p = 1 AND c = 2")
            thread = threading.Thread(target=waiter.execute, args=[second.replace("@t", table)])
            thread.start()
            wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", waiter.pid), "a lock wait")
            db.execute("COMMIT")
            thread.join()
        outcomes.append(db.rows(f"SELECT * FROM {table} ORDER BY p, c"))
    assert outcomes[0] == outcomes[1]
