"""A table whose right contents follow from its number of rows: the events 0, 1, 2 and so on."""

import hashlib

from harness.server import wait_until

DEVICES = 64
SMALL_MEMTABLES = {"widecol.memtable_size": "64kB"}
# Enough to fill each range's small memtable many times over.
MANY = 40_000


def assert_sound(session, table):
    assert session.rows("SELECT * FROM widecol.verify(%s)", table) == []


def range_total(session, table, column):
    return session.value(
        f"SELECT sum({column}) FROM widecol.ranges WHERE relation = %s::regclass", table)


def worker_total(session, column):
    return session.value(f"SELECT sum({column}) FROM widecol.workers")


def wait_for_workers(session):
    """Until the launcher has started them, sessions flush and compact for themselves."""
    wait_until(lambda: session.value("SELECT bool_and(state <> 'stopped') FROM widecol.workers"),
               "the workers to start")


def create_tablespace(session, name):
    session.execute("SET allow_in_place_tablespaces = on")
    session.execute(f"CREATE TABLESPACE {name} LOCATION ''")


class Events:
    def __init__(self, session, name="events", count=0):
        self.session = session
        self.name = name
        self.count = count

    def create(self, kind="", options=""):
        self.session.execute(
            f"""CREATE {kind} TABLE {self.name}
                (device int, seq bigint, payload text, PRIMARY KEY (device, seq))
                USING widecol {options}""")
        return self

    def index(self):
        self.session.execute(f"CREATE UNIQUE INDEX ON {self.name} (payload)")
        return self

    def seen_from(self, session):
        return Events(session, self.name, self.count)

    def insert(self, count=1000):
        self.session.execute(
            f"""INSERT INTO {self.name} SELECT mod(seq, {DEVICES}), seq, md5(seq::text)
                FROM generate_series({self.count}, {self.count + count - 1}) seq""")
        self.count += count

    def insert_in_batches(self, count):
        for _ in range(count // 1000):
            self.insert(1000)

    def copy(self, count):
        self.session.copy_in(f"COPY {self.name} FROM STDIN", "".join(
            f"{seq % DEVICES}\t{seq}\t{hashlib.md5(str(seq).encode()).hexdigest()}\n"
            for seq in range(self.count, self.count + count)))
        self.count += count

    def rewrite(self, condition="true"):
        """Writes new versions of rows and changes no value."""
        self.session.execute(f"UPDATE {self.name} SET payload = md5(seq::text) WHERE {condition}")

    def flush(self):
        self.session.execute("SELECT widecol.flush(%s)", self.name)

    def compact(self):
        self.session.execute("SELECT widecol.compact(%s)", self.name)

    def total(self, column):
        return range_total(self.session, self.name, column)

    def read_count(self):
        """Returns how many events are visible, having checked that they are the first so many."""
        rows, distinct, last, intact = self.session.rows(
            f"""SELECT count(*), count(DISTINCT seq), coalesce(max(seq), -1),
                       count(*) FILTER (WHERE payload = md5(seq::text)
                                          AND device = mod(seq, {DEVICES}))
                FROM {self.name}""")[0]
        assert rows == distinct == last + 1 == intact
        return rows

    def assert_rows(self):
        assert self.read_count() == self.count
        self.assert_lookups()

    def assert_lookups(self):
        partition = f"SELECT seq FROM {self.name} WHERE device = 7"
        expected = list(range(7, self.count, DEVICES))
        assert self.session.column(f"{partition} ORDER BY seq") == expected
        assert self.session.column(f"{partition} ORDER BY seq DESC LIMIT 3") == expected[:-4:-1]
        assert self.session.column(
            f"SELECT seq FROM {self.name} WHERE payload = md5('{self.count - 1}')"
        ) == [self.count - 1] * (self.count > 0)

    def assert_intact(self):
        self.assert_rows()
        assert_sound(self.session, self.name)

    def assert_usable(self):
        """For a table that has been through recovery or a copy: it takes writes and upkeep too."""
        self.assert_intact()
        self.insert(3000)
        self.rewrite("device = 7")
        self.session.execute(f"VACUUM {self.name}")
        self.assert_intact()
