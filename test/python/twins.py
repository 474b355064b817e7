"""Random statements, each run on a widecol table and on its heap twin, with the results compared.

A writer holds an advisory lock on every partition that it reads or changes. So nothing changes
between its two runs of a statement, and they must give the same rows or the same error, whatever
the other writers do to the same ranges meanwhile.
"""

import collections
from dataclasses import dataclass

import psycopg2
from psycopg2.errorcodes import SERIALIZATION_FAILURE, UNIQUE_VIOLATION

TABLES = ("wide", "twin")
PARTITIONS = 24
POSITIONS = 300
LABELS = ("", "a", "ab", "b", "é")
ROW = "p, a, b, n, f::text, d::text, md5(body)"
FLOATS = ("0", "-0", "NaN", "Infinity", "1e-310", "0.30000000000000004")


@dataclass(frozen=True)
class Shape:
    unique: bool
    options: str

    def create(self, session):
        columns = """p int, a int, b text COLLATE "C", n bigint, f float8, d numeric, body text"""
        if self.unique:
            columns += ", PRIMARY KEY (p, a, b)"
        session.execute(f"CREATE TABLE wide ({columns}) USING widecol {self.options}")
        session.execute(f"CREATE TABLE twin ({columns}) USING heap")


def on_both(session, sql):
    """The rows of a query that must give the same ones, in any order, on both tables."""
    wide, twin = (collections.Counter(session.rows(sql.format(t=table))) for table in TABLES)
    assert wide == twin, (f"{sql}\nonly in widecol: {list(wide - twin)[:5]}\n"
                          f"only in heap: {list(twin - wide)[:5]}")
    return wide


class Cursors:
    """A cursor on each table, read a little at a time."""

    def __init__(self, session, name, condition):
        self._session = session
        self._rows = {f"{name}_{table}": collections.Counter() for table in TABLES}
        for cursor, table in zip(self._rows, TABLES):
            session.execute(f"DECLARE {cursor} CURSOR FOR SELECT {ROW} FROM {table} "
                            f"WHERE {condition}")

    def fetch(self, count):
        for cursor, rows in self._rows.items():
            rows.update(self._session.rows(f"FETCH {count} FROM {cursor}"))

    def finish(self):
        self.fetch("ALL")
        for cursor in self._rows:
            self._session.execute(f"CLOSE {cursor}")
        wide, twin = self._rows.values()
        assert wide == twin, "the cursors differ"


class Writer:
    def __init__(self, session, shape, rng):
        self.session = session
        self.shape = shape
        self.rng = rng
        self.tally = collections.Counter()
        self._old_snapshot = False
        self._partitions = []
        self._changes = [self._insert, self._copy, self._copy, self._update, self._delete,
                         self._delete_slice, self._delete_slice,
                         self._change_clustering_key, self._change_partition_key, self._big_value]
        if shape.unique:
            self._changes += [self._upsert, self._upsert, self._insert_or_skip, self._merge]
        self._steps = self._changes + [self._read, self._read_in_order, self._lock,
                                       self._savepoint, self._read_through_cursor]

    def run(self, transactions):
        for _ in range(transactions):
            self._transaction()
        return self.tally

    def _transaction(self):
        self._old_snapshot = self.rng.random() < 0.3
        level = "REPEATABLE READ" if self._old_snapshot else "READ COMMITTED"
        self.session.execute(f"BEGIN ISOLATION LEVEL {level}")
        try:
            # The snapshot is taken before the wait, so it may miss the last holder's changes.
            self._partitions = self.rng.sample(range(PARTITIONS), 3)
            for partition in sorted(self._partitions):
                self.session.execute("SELECT pg_advisory_xact_lock(%s)", partition)
            for _ in range(self.rng.randint(1, 8)):
                self.rng.choice(self._steps)()
            self._read()
        except BaseException:
            self.session.close()  # Or the other writers would wait for its locks for ever.
            raise
        self.session.execute("COMMIT" if self.rng.random() < 0.8 else "ROLLBACK")

    def _both(self, sql, may_collide=False, data=None):
        """Runs a statement on both tables, in a savepoint only if it may fail."""
        allowed = set()
        if self._old_snapshot:
            allowed.add(SERIALIZATION_FAILURE)
        if may_collide and self.shape.unique:
            allowed.add(UNIQUE_VIOLATION)
        wide, twin = (self._outcome(sql.format(t=table), data, allowed) for table in TABLES)
        failed = isinstance(wide, str)
        self.tally[wide if failed else "succeeded"] += 1
        # Where both errors apply, the order of the rows decides which comes first.
        if not (failed and isinstance(twin, str) and sql.startswith(("UPDATE", "MERGE"))
                and len(allowed) == 2):
            assert wide == twin, f"{sql[:500]}\nwidecol: {wide!s:.500}\nheap: {twin!s:.500}"

    def _outcome(self, sql, data, allowed_errors):
        if allowed_errors:
            self.session.execute("SAVEPOINT attempt")
        try:
            if data is not None:
                outcome = self.session.copy_in(sql, data)
            elif sql.startswith(("MERGE", "DELETE", "INSERT")) and "RETURNING" not in sql:
                outcome = self.session.execute(sql)
            else:
                outcome = collections.Counter(self.session.rows(sql))
        except psycopg2.Error as error:
            if error.pgcode not in allowed_errors:
                error.add_note(sql[:500])
                raise
            self.session.execute("ROLLBACK TO attempt")
            outcome = error.pgcode
        if allowed_errors:
            self.session.execute("RELEASE attempt")
        return outcome

    def _partition(self):
        return self.rng.choice(self._partitions)

    def _some_rows(self, partition=None):
        rng = self.rng
        a, b = rng.randrange(POSITIONS), rng.choice(LABELS)
        where = (f"p = {partition}" if partition is not None else rng.choice(
            [f"p = {self._partition()}", f"p IN ({self._partition()}, {self._partition()})"]))
        return where + rng.choice([
            "", f" AND a = {a}", f" AND a BETWEEN {a} AND {a + 30}", f" AND a < {a} AND b = '{b}'",
            f" AND a = {a} AND b >= '{b}'", f" AND (a, b) > ({a}, '{b}') AND a <= {a + 50}",
            f" AND mod(a, 7) = {a % 7}", " AND n IS NULL", f" AND n > 900 AND f < {a}"])

    def _new_rows(self, partition, positions):
        """Rows with different keys, as lists of strings and Nones."""
        rng = self.rng
        for a in positions:
            b = rng.choice(LABELS if self.shape.unique else (*LABELS, None))
            cells = [rng.randrange(1000), rng.choice([*FLOATS, *[rng.randrange(30000) / 100] * 20]),
                     rng.choice(["1.0", "1.00", rng.randrange(10**20)]),
                     rng.randbytes(rng.randrange(80)).hex()]
            yield [str(partition), str(a), b,
                   *(None if rng.random() < 0.1 else str(cell) for cell in cells)]

    def _values(self, most):
        positions = self.rng.sample(range(POSITIONS), self.rng.randint(1, most))
        return "VALUES " + ", ".join(
            "(" + ", ".join("NULL" if cell is None else f"'{cell}'" for cell in row) + ")"
            for row in self._new_rows(self._partition(), positions))

    def _insert(self):
        self._both(f"INSERT INTO {{t}} {self._values(6)} RETURNING {ROW}", may_collide=True)

    def _insert_or_skip(self):
        self._both(f"INSERT INTO {{t}} {self._values(40)} ON CONFLICT DO NOTHING RETURNING {ROW}")

    def _upsert(self):
        returning = self.rng.choice(["", f"RETURNING {ROW}"])
        self._both(f"""INSERT INTO {{t}} AS old {self._values(60)} ON CONFLICT (p, a, b)
                       DO UPDATE SET n = old.n + 1, body = excluded.body
                       WHERE old.n IS DISTINCT FROM 500 {returning}""")

    def _merge(self):
        partition, first = self._partition(), self.rng.randrange(POSITIONS)
        self._both(f"""MERGE INTO {{t}} old USING generate_series({first}, {first + 20}) source
                       ON old.p = {partition} AND a = source AND b = 'a'
                       WHEN MATCHED AND mod(n, 2) = 0 THEN DELETE
                       WHEN MATCHED THEN UPDATE SET n = n + 1
                       WHEN NOT MATCHED THEN INSERT VALUES ({partition}, source, 'a', source)""",
                   may_collide=self._old_snapshot)

    def _copy(self):
        partition, first = self._partition(), self.rng.randrange(POSITIONS)
        last = first + self.rng.randrange(150)
        if self.rng.random() < 0.7:
            self._both(f"DELETE FROM {{t}} WHERE p = {partition} AND a BETWEEN {first} AND {last}")
        self._both("COPY {t} FROM STDIN", may_collide=True, data="".join(
            "\t".join(r"\N" if cell is None else cell for cell in row) + "\n"
            for row in self._new_rows(partition, range(first, last + 1))))

    def _update(self):
        change = self.rng.choice(["n = n + 1", "n = a, f = NULL", "body = reverse(body)",
                                  "d = d * 1.0, body = left(body, 50)", "a = a, b = b"])
        self._both(f"UPDATE {{t}} SET {change} WHERE {self._some_rows()} RETURNING {ROW}")

    def _delete(self):
        self._both(f"DELETE FROM {{t}} WHERE {self._some_rows()} RETURNING {ROW}")

    def _delete_slice(self):
        first = self.rng.randrange(POSITIONS)
        self._both(f"DELETE FROM {{t}} WHERE p = {self._partition()} AND " + self.rng.choice([
            f"a BETWEEN {first} AND {first + 100}", f"a < {first}", f"a = {first}"]))

    # In both key changes no row moves to where another of the statement's rows was. If one did,
    # a collision would depend on the order of the rows.
    def _change_clustering_key(self):
        first, target = self.rng.sample(range(0, POSITIONS, 10), 2)
        self._both(f"""UPDATE {{t}} SET a = a + {target - first} WHERE p = {self._partition()}
                       AND a >= {first} AND a < {first + 10} RETURNING {ROW}""", may_collide=True)

    def _change_partition_key(self):
        source, target = self.rng.sample(self._partitions, 2)
        self._both(f"UPDATE {{t}} SET p = {target} WHERE {self._some_rows(source)} RETURNING {ROW}",
                   may_collide=True)

    def _big_value(self):
        first, pieces = self.rng.randrange(POSITIONS), self.rng.choice([70, 300, 300, 3000])
        self._both(f"""UPDATE {{t}} SET body = (SELECT string_agg(md5((i + {first})::text), '')
                                                FROM generate_series(1, {pieces}) i)
                       WHERE p = {self._partition()} AND a = {first} RETURNING {ROW}""")

    def _lock(self):
        self._both(f"SELECT {ROW} FROM {{t}} WHERE {self._some_rows()} FOR UPDATE")

    def _read(self):
        on_both(self.session, f"SELECT {ROW} FROM {{t}} WHERE {self._some_rows()}")
        on_both(self.session, f"SELECT a, count(*), sum(n) FROM {{t}} WHERE {self._some_rows()} "
                              "GROUP BY a")

    def _read_in_order(self):
        order = self.rng.choice(["a DESC, b", "a, b DESC", "a, b"])
        sql = (f"SELECT {ROW if self.shape.unique else 'a, b'} FROM {{t}} "
               f"WHERE {self._some_rows(self._partition())} ORDER BY {order} "
               f"LIMIT {self.rng.choice([1, 10, 1000])}")
        wide, twin = (self.session.rows(sql.format(t=table)) for table in TABLES)
        assert wide == twin, sql

    def _savepoint(self):
        self.session.execute("SAVEPOINT step")
        for _ in range(self.rng.randint(1, 3)):
            self.rng.choice(self._steps)()
        if self.rng.random() < 0.5:
            self.session.execute("ROLLBACK TO step")
        self.session.execute("RELEASE step")

    def _read_through_cursor(self):
        """The cursor must not see what its own transaction changes while it is open."""
        cursors = Cursors(self.session, "own", f"p IN {tuple(self._partitions)}")
        for _ in range(3):
            cursors.fetch(self.rng.randint(1, 20))
            self.rng.choice(self._changes)()
        cursors.finish()


class Reader:
    """Holds each snapshot, and cursors in it, while the table changes underneath."""

    def __init__(self, session, rng):
        self.session = session
        self.rng = rng
        self._steps = self._run()

    def step(self):
        next(self._steps)

    def _run(self):
        everything = f"SELECT {ROW} FROM {{t}}"
        while True:
            self.session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            at_first = on_both(self.session, everything)
            cursors = Cursors(self.session, "old", "true")
            for _ in range(self.rng.choice([1, 10, 60])):
                yield
                cursors.fetch(self.rng.randint(1, 60))
                on_both(self.session, f"SELECT {ROW} FROM {{t}} "
                                      f"WHERE p = {self.rng.randrange(PARTITIONS)}")
            cursors.finish()
            assert on_both(self.session, everything) == at_first, "the snapshot has changed"
            self.session.execute("COMMIT")
