"""Random queries through secondary indexes give heap's answers, wherever the entries lie."""

import copy
import threading
from collections import Counter

import pytest

from harness.server import wait_until
from scan_tables import KEY_TYPES, SETUP, Column, Conditions, Twins, names
from seeds import seeded

QUERIES_PER_STAGE = 6

# With these, an index is taken wherever it can be, though the tables are small.
PREFER_INDEXES = """SET enable_seqscan = off; SET cpu_tuple_cost = 0; SET random_page_cost = 0;
                    SET plan_cache_mode = force_generic_plan; SET jit = off"""


class IndexedTwins(Twins):
    """Twins with columns "a" and "b" outside the key, and one index at a time on the wide table."""

    def __init__(self, db, rng, type_a, type_b):
        self.a, self.b = Column("a", KEY_TYPES[type_a]), Column("b", KEY_TYPES[type_b])
        self.seen = Counter()
        super().__init__(db, rng, [rng.choice(["int4", "text"])], ["int8", "numeric"],
                         has_primary_key=rng.random() < 0.5)

    def _create(self):
        self.others += [self.a, self.b]
        super()._create()

    def index_shapes(self):
        """Lists of columns, each with a predicate."""
        either = Column(f"(coalesce(a, {self.a.type.values[0]}))", self.a.type)
        is_null = Column("(b IS NULL)", KEY_TYPES["bool"])
        return [([self.a, self.b], None),
                ([self.a], self.rng.choice(["n % 2 = 0", "v IS NOT NULL"])),
                (self.rng.sample([either, is_null], 2), None),
                ([self.b, self.rng.choice(self.key), self.a], None)]

    def replace_index(self, columns, predicate, scope):
        self.indexed, self.predicate = columns, predicate or "true"
        self.index = f"""CREATE INDEX secondary ON wide ({names(columns)}) WITH (scope = '{scope}')
                         {f'WHERE {predicate}' if predicate else ''}"""
        self.db.execute(f"DROP INDEX IF EXISTS secondary; {self.index}")

    def where(self, spell=lambda literal: literal):
        """Conditions on the index's columns, as if those were the table's key."""
        keyed_by_index = copy.copy(self)
        keyed_by_index.key, keyed_by_index.partition = self.indexed, self.indexed[:1]
        keyed_by_index.has_primary_key = False
        clauses = [Conditions(keyed_by_index, spell).where()]
        if self.rng.random() < 0.9:
            clauses.append(self.predicate)
        if self.rng.random() < 0.3:
            values = [spell(self.value(self.partition[0], own_type=True))
                      for _ in range(self.rng.randint(1, 3))]
            clauses.append(f"p0 IN ({', '.join(values)})")
        return " AND ".join(clauses)

    def assert_same(self, template, setup=""):
        """Runs the SQL with each table in the place of @t, and notes how "wide" was read."""
        before, query = (part.replace("@t", "wide") for part in (setup, template))
        plan = "\n".join(self.db.column(f"{before} EXPLAIN {query}"))
        wide, heap = (self.db.rows((setup + template).replace("@t", table))
                      for table in ("wide", "heap"))
        assert wide == heap, f"{self.definition};\n{self.index};\n{setup}{template}\n{plan}"
        if "Index: secondary" in plan:
            self.seen.update(label for label in ("(local)", "(global)", "Partition Cond",
                                                 "Nested Loop", "Update", "Delete")
                             if label in plan)
            self.seen["rows"] += bool(wide)


def check_constants(twins):
    twins.assert_same(f"SELECT t::text FROM @t t WHERE {twins.where()} ORDER BY n")
    twins.assert_same(f"SELECT n FROM @t WHERE {twins.where()} ORDER BY n")


def check_generic_plan(twins):
    arguments = []

    def parameter(literal):
        arguments.append(literal)
        return f"${len(arguments)}"

    query = f"SELECT n FROM @t WHERE {twins.where(parameter)} ORDER BY n"
    if arguments:
        types = twins.db.rows(f"SELECT {', '.join(f'pg_typeof({a})::text' for a in arguments)}")[0]
        twins.assert_same(f"EXECUTE q ({', '.join(arguments)})",
                          setup=f"DEALLOCATE ALL; PREPARE q ({', '.join(types)}) AS {query};")


def check_join(twins):
    rng = twins.rng
    columns = twins.indexed[:rng.randint(1, len(twins.indexed))]
    operators = ["="] * (len(columns) - 1) + [rng.choice(["=", "=", "<", ">="])]
    if rng.random() < 0.3:
        columns, operators = columns + twins.partition, operators + ["="]
    outer = ", ".join(f"{column.name} AS o{i}" for i, column in enumerate(columns))
    on = " AND ".join(f"{column.name} {operator} o{i}"
                      for i, (column, operator) in enumerate(zip(columns, operators)))
    twins.assert_same(f"""
        SELECT m, n FROM (SELECT n AS m, {outer} FROM heap
                          ORDER BY md5(n::text || '{rng.random()}') LIMIT 5) o
        {rng.choice(['', 'LEFT'])} JOIN @t ON {on} AND {twins.predicate} ORDER BY 1, 2""")


def check_queries(twins):
    for _ in range(QUERIES_PER_STAGE):
        check_constants(twins)
        check_generic_plan(twins)
        check_join(twins)


def change_rows(twins):
    """Changes rows that are found by the index, some of them to values that it has yet to find."""
    updates = [f"UPDATE @t SET {column.name} = {twins.value(column, own_type=True)}"
               for column in twins.others + [twins.a]]
    for change in updates + ["DELETE FROM @t"]:
        where = f"{twins.where()} AND n % 3 = {twins.rng.randrange(3)}"
        twins.assert_same(f"""WITH changed AS ({change} WHERE {where} RETURNING n)
                              SELECT n FROM changed ORDER BY n""")
    twins.add_rows(40)


def exercise(db, rng, type_a, type_b):
    db.execute(f"{SETUP}; {PREFER_INDEXES}")
    twins = IndexedTwins(db, rng, type_a, type_b)
    twins.add_rows(300)
    scopes = rng.sample(["local", "global"], 2) + rng.sample(["local", "global"], 2)
    for (columns, predicate), scope in zip(twins.index_shapes(), scopes):
        twins.replace_index(columns, predicate, scope)
        check_queries(twins)
        change_rows(twins)
        check_queries(twins)
        db.execute(f"SELECT widecol.{rng.choice(['flush', 'compact'])}('wide'); ANALYZE wide")
        change_rows(twins)
        check_queries(twins)
        twins.assert_same("SELECT t::text FROM @t t ORDER BY n")
    return twins.seen


@pytest.mark.parametrize("type_name", KEY_TYPES)
def test_random_lookups(db, type_name):
    rng = seeded(f"lookups {type_name}")
    seen = exercise(db, rng, type_name, rng.choice(list(KEY_TYPES)))
    assert min(seen["(local)"], seen["(global)"], seen["rows"]) > 30, seen


def test_random_lookups_take_every_kind_of_plan(db):
    seen = exercise(db, seeded("lookup plans"), "int4", "text")
    assert all(seen[label] for label in ("Partition Cond", "Nested Loop", "Update", "Delete")), seen


@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("first, second", [
    ("SET v = v + 1", "UPDATE @t SET v = v * 10 WHERE abs(a) = 2 AND live"),
    ("SET a = 7", "UPDATE @t SET v = -1 WHERE abs(a) = 2 AND live"),
    ("SET a = -2", "UPDATE @t SET v = -1 WHERE abs(a) = 2 AND live"),
    ("SET live = false", "DELETE FROM @t WHERE abs(a) IN (2, 3) AND live"),
    ("SET a = 7", "UPDATE @t SET v = -1 WHERE k IN "
                  "(SELECT k FROM @t WHERE abs(a) = 2 AND live FOR UPDATE)"),
])
def test_index_conditions_are_rechecked_after_a_wait(db, scope, first, second):
    outcomes = []
    for table, options in (("heap", ""), ("widecol", f"WITH (scope = '{scope}')")):
        db.execute(f"""
            CREATE TABLE {table} (k int PRIMARY KEY, a int, live bool, v int) USING {table};
            CREATE INDEX ON {table} (abs(a)) {options} WHERE live;
            INSERT INTO {table} SELECT k, k % 5, true, k FROM generate_series(1, 20) k""")
        statement = second.replace("@t", table)
        with db.another() as waiter:
            waiter.execute(PREFER_INDEXES)
            assert "Index Cond: (abs(a)" in "\n".join(waiter.column(f"EXPLAIN {statement}"))
            db.execute(f"BEGIN; UPDATE {table} {first} WHERE k = 2")
            thread = threading.Thread(target=waiter.execute, args=[statement])
            thread.start()
            wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", waiter.pid), "a lock wait")
            db.execute("COMMIT")
            thread.join()
        outcomes.append(db.rows(f"SELECT * FROM {table} ORDER BY k"))
    assert outcomes[0] == outcomes[1]
