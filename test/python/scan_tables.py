"""Twin tables with keys of any type, and random conditions on them."""

from dataclasses import dataclass


def literals(type_name, *values):
    return ["'{}'::{}".format(str(value).replace("'", "''"), type_name) for value in values]


@dataclass(frozen=True)
class KeyType:
    name: str
    values: list  # Few, so that conditions hit them; some are equal but spelled differently.
    strangers: list  # Values of other types that the column can be compared with.


def key_type(name, *values, strangers=(), collate=""):
    return KeyType(f"{name} {collate}", literals(name, *values), list(strangers))


SETUP = """SET TimeZone = 'America/New_York';
           DO $$ BEGIN
               CREATE COLLATION human FROM "en-x-icu";
           EXCEPTION WHEN undefined_object THEN
               CREATE COLLATION human (locale = 'C.UTF-8');
           END $$;
           CREATE TYPE mood AS ENUM ('sad', 'happy');
           ALTER TYPE mood ADD VALUE 'fine' BEFORE 'happy';
           ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad';
           CREATE DOMAIN positive AS int CHECK (VALUE > 0);
           CREATE DOMAIN label AS varchar(9);
           CREATE DOMAIN switch AS boolean"""

INTEGERS = (literals("int2", -32768, 1) + literals("int4", 32768, -32769, 0, 256)
            + literals("int8", 2**31, -2**31 - 1, 2**32 + 1, 2**63 - 1, -2**63, 1, -1)
            + literals("numeric", 0.5, 1))
FLOATS = (literals("float4", 0.1, "NaN", "-0", 1.5)
          + literals("float8", 0.1, 1e300, -1e300, 1e-300, -1e-300, "NaN", "Infinity", 1.5))
MOMENTS = (literals("date", "2024-03-10", "infinity", "-infinity", "5000000-01-01", "4714-11-24 BC")
           + literals("timestamp", "2024-03-10 02:30", "2024-03-10", "294276-12-31 23:59:59")
           + literals("timestamptz", "2024-03-10", "2024-11-03 01:30-04", "infinity"))
STRINGS = ["", "a", "a ", "a\x01", "a\x01\x01", "a\x02", "ab", "B", "b", "é", "_z"]
TIMESTAMPS = ["-infinity", "1969-12-31 23:59:59.9995", "2024-03-10", "2024-03-10 00:00:00.000001",
              "2024-03-10 03:30", "2024-11-03 01:30", "294276-12-30", "infinity"]
NAMES = literals("name", "a", "b", "") + literals("text", "a", "a" * 70, "B")

KEY_TYPES = {
    "int2": key_type("int2", -32768, -1, 0, 1, 255, 256, 32767, strangers=INTEGERS),
    "int4": key_type("int4", -2**31, -256, -1, 0, 1, 256, 2**31 - 1, strangers=INTEGERS),
    "int8": key_type("int8", -2**63, -2**31, -1, 0, 1, 2**31, 2**63 - 1, strangers=INTEGERS),
    "float4": key_type("float4", "-Infinity", -1.5, "-0", 0, 1e-45, 0.1, 1.5, "Infinity", "NaN",
                       strangers=FLOATS),
    "float8": key_type("float8", "-Infinity", -1.5, "-0", 0, 5e-324, 0.1, 1.5, 1e300, "NaN",
                       strangers=FLOATS),
    "numeric": key_type("numeric", "-Infinity", "-1e300", -10000, "-1.00001", -1, "-1e-300", 0,
                        "0.00", "0.0001", 1, "1.000", "1.00001", 9999, 10000, "1e300", "Infinity",
                        "NaN", strangers=literals("int4", 1) + literals("float8", 1)),
    "bool": key_type("bool", "t", "f"),
    "text": key_type("text", *STRINGS, collate='COLLATE "C"', strangers=NAMES),
    "icu": key_type("text", *STRINGS, collate="COLLATE human",
                    strangers=["'a' COLLATE \"C\"", "'b' COLLATE \"C\""]),
    "varchar": key_type("varchar", *STRINGS, strangers=literals("bpchar", "a  ", "b")),
    "bpchar": key_type("bpchar", *STRINGS, "a   ", " ", strangers=literals("text", "a ", "b")),
    "name": key_type("name", *STRINGS, "a" * 63, strangers=NAMES),
    "char": key_type('"char"', "", "a", "B", "\\351", "\\177"),
    "bytea": key_type("bytea", *("\\x" + digits for digits in [
        "", "00", "0000", "0001", "00ff", "01", "0100", "0101", "0102", "02", "ff", "ffff"])),
    "uuid": key_type("uuid", *(digit * 31 + last for digit in "07f" for last in "0f")),
    "date": key_type("date", "-infinity", "1999-12-31", "2000-01-01", "2024-03-10",
                     "5000000-01-01", "infinity", strangers=MOMENTS),
    "time": key_type("time", "00:00", "00:00:00.000001", "12:00", "23:59:59", "24:00"),
    "timetz": key_type("timetz", "00:00+14", "12:00+00", "13:00+01", "11:00-01", "12:30+01",
                       "24:00-12"),
    "timestamp": key_type("timestamp", *TIMESTAMPS, strangers=MOMENTS),
    "timestamptz": key_type("timestamptz", *TIMESTAMPS, strangers=MOMENTS),
    "interval": key_type("interval", "-178000000 years", "-1 day", "-1 day +1 us", "-1 us", "0",
                         "1 day -24 hours", "1 day", "24 hours", "30 days", "1 mon", "29 days 25h",
                         "178000000 years"),
    "inet": key_type("inet", "0.0.0.0/0", "10.1.2.3/8", "10.0.0.0/8", "10.0.0.0/9", "10.0.0.1",
                     "10.128.0.0/9", "10.200.0.0/7", "255.255.255.255", "::/0", "::1", "ff::/12",
                     strangers=literals("cidr", "10.0.0.0/8")),
    "cidr": key_type("cidr", "10.0.0.0/8", "10.0.0.0/9", "9.0.0.0/32", "::/0",
                     strangers=literals("inet", "10.1.2.3/8", "10.0.0.0/8")),
    "oid": key_type("oid", 0, 1, 2**31 - 1, 2**31, 2**32 - 1),
    "money": key_type("money", -1000, -0.01, 0, 0.01, 1000),
    "macaddr": key_type("macaddr", "000000000000", "0000000000ff", "7f0000000000", "ff0000000001"),
    "macaddr8": key_type("macaddr8", "00" * 8, "00" * 7 + "ff", "80" + "00" * 7, "ff" * 8),
    "pg_lsn": key_type("pg_lsn", "0/0", "0/FFFFFFFF", "1/0", "80000000/0", "FFFFFFFF/FFFFFFFF"),
    "enum": key_type("mood", "awful", "sad", "fine", "happy"),
    "int domain": key_type("positive", 1, 2, 256, 2**31 - 1, strangers=INTEGERS),
    "text domain": key_type("label", *STRINGS),
    "bool domain": key_type("switch", "t", "f"),
}
INEQUALITIES = ["<", "<=", ">", ">="]


@dataclass
class Column:
    name: str
    type: KeyType
    descending: bool = False


class Twins:
    """Tables "wide" and "heap" with the same rows, in which no key occurs twice."""

    def __init__(self, db, rng, partition_types, clustering_types, has_primary_key):
        self.db = db
        self.rng = rng
        self.has_primary_key = has_primary_key
        self.partition = [Column(f"p{i}", KEY_TYPES[name])
                          for i, name in enumerate(partition_types)]
        self.clustering = [Column(f"c{i}", KEY_TYPES[name], rng.random() < 0.5)
                           for i, name in enumerate(clustering_types)]
        self.key = self.partition + self.clustering
        self.others = [Column("v", KEY_TYPES[rng.choice(
            ["int2", "int4", "int8", "float4", "float8", "date", "timestamptz"])])]
        self._create()

    def _create(self):
        columns = self.rng.sample(self.key + self.others, len(self.key + self.others))
        definitions = ", ".join(f"{column.name} {column.type.name}" for column in columns)
        key = names(self.key)
        clustering = ", ".join(column.name + " DESC" * column.descending
                               for column in self.clustering)
        self.definition = f"""
            CREATE TABLE wide (n serial, {definitions}
                               {f', PRIMARY KEY ({key})' * self.has_primary_key})
            USING widecol WITH (partition_key = '{names(self.partition)}',
                                clustering_key = '{clustering}')"""
        # The predicate keeps queries off the index: PostgreSQL 17's btree returns extra rows for
        # a row comparison beside another condition on its first column.
        self.db.execute(f"""DROP TABLE IF EXISTS wide, heap; {self.definition};
            CREATE TABLE heap (n serial, {definitions});
            CREATE UNIQUE INDEX ON heap ({key}) NULLS NOT DISTINCT WHERE n > 0""")

    def add_rows(self, count):
        def stored(column):
            nullable = not self.has_primary_key or column in self.others
            is_null = nullable and self.rng.random() < 0.1
            return "NULL" if is_null else self.rng.choice(column.type.values)

        columns = self.key + self.others
        rows = ", ".join(f"({', '.join(map(stored, columns))})" for _ in range(count))
        self.db.execute(f"""WITH added AS (INSERT INTO heap ({names(columns)}) VALUES {rows}
                                           ON CONFLICT DO NOTHING RETURNING *)
                            INSERT INTO wide SELECT * FROM added""")

    def value(self, column, own_type=False):
        if self.rng.random() < 0.02:
            return f"NULL::{column.type.values[0].rsplit('::')[-1]}"
        if column.type.strangers and not own_type and self.rng.random() < 0.3:
            return self.rng.choice(column.type.strangers)
        return self.rng.choice(column.type.values)


def names(columns):
    return ", ".join(column.name for column in columns)


class Conditions:
    """Random SQL about twins. `spell` turns a literal into the expression that stands for it."""

    def __init__(self, twins, spell=lambda literal: literal):
        self.twins = twins
        self.rng = twins.rng
        self.spell = spell

    def _value(self, column, own_type=False):
        return self.spell(self.twins.value(column, own_type))

    def _comparison(self, column, operator):
        sides = [column.name, self._value(column)]
        return f" {operator} ".join(sides if self.rng.random() < 0.8 else reversed(sides))

    def _single(self, column):
        if self.rng.random() < 0.08 and not self.twins.has_primary_key:
            return f"{column.name} IS NULL"
        if column.type is KEY_TYPES["bool"] and self.rng.random() < 0.5:
            return self.rng.choice(["{}", "NOT {}", "{} IS TRUE", "{} IS FALSE"]).format(
                column.name)
        return self._comparison(column, "=")

    def _list(self, column):
        form = self.rng.choice(["in", "in", "any", "or"])
        count = self.rng.randint(2, 5)
        if form == "or":
            return f"({' OR '.join(self._single(column) for _ in range(count))})"
        if form == "in":
            values = ", ".join(self._value(column, own_type=True) for _ in range(count))
            return f"{column.name} IN ({values})"
        values = ", ".join([self.twins.value(column)] * 2)
        length = self.rng.choice([0, 1, 2, 2])
        return f"{column.name} = ANY ({self.spell(f'((ARRAY[{values}])[1:{length}])')})"

    def _row_comparison(self, columns):
        values = ", ".join(map(self._value, columns))
        sides = self.rng.sample([f"ROW({names(columns)})", f"ROW({values})"], 2)
        return f" {self.rng.choice(INEQUALITIES)} ".join(sides)

    def _token_bound(self):
        key = ", ".join(self.twins.value(column, own_type=True) for column in self.twins.partition)
        bound = self.rng.choice([f"widecol.token({key})", "0::int4", f"'{-2**63}'::int8"])
        return (f"widecol.token({names(self.twins.partition)}) "
                f"{self.rng.choice(INEQUALITIES + ['='])} {self.spell(bound)}")

    def _extra(self, nlisted):
        """Mostly about the column after the listed ones, since that is the one to seek by."""
        key = self.twins.key
        position = self.rng.choice([min(nlisted, len(key) - 1)] * 3 + list(range(len(key))))
        column = key[position]
        return self.rng.choice([
            *[lambda: self._comparison(column, self.rng.choice(INEQUALITIES))] * 5,
            *[lambda: self._row_comparison(key[position:][:self.rng.randint(2, 3)])] * 3,
            lambda: self._comparison(self.twins.others[0], self.rng.choice(INEQUALITIES + ["="])),
            lambda: f"{column.name} IS NOT NULL",
            lambda: self._single(column),
            lambda: self._list(column),
            self._token_bound,
        ])()

    def where(self):
        key, npartition = self.twins.key, len(self.twins.partition)
        nlisted = self.rng.choice([0, npartition, npartition, self.rng.randint(1, len(key))])
        clauses = [self._list(column) if self.rng.random() < (0.2 if i < npartition else 0.6)
                   else self._single(column) for i, column in enumerate(key[:nlisted])]
        clauses += [self._extra(nlisted) for _ in range(self.rng.choice([0, 1, 1, 1, 2, 3]))]
        self.rng.shuffle(clauses)
        return " AND ".join(clauses) or "true"

    def order(self):
        """A total order: mostly the clustering order or its reverse, sometimes nearly that."""
        reverse = self.rng.random() < 0.5
        terms = []
        for column in self.twins.key:
            term = column.name
            if column.type is KEY_TYPES["icu"] and self.rng.random() < 0.5:
                term += ' COLLATE "C"'
            if (column.descending != reverse) != (self.rng.random() < 0.05):
                term += " DESC"
            if self.rng.random() < 0.05:
                term += self.rng.choice([" NULLS FIRST", " NULLS LAST"])
            terms.append(term)
        return ", ".join(terms)
