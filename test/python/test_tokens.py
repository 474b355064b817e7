"""widecol.token gives the token that Cassandra's Python driver computes for the same key."""

import ipaddress
import struct
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from cassandra import cqltypes
from cassandra.metadata import Murmur3Token
from cassandra.query import SimpleStatement

from seeds import seeded

PROTOCOL_VERSION = 4
KEYS_PER_TYPE = 800
CHARACTERS = "abcXYZ 019'\\\x01\x7féÿß€漢字😀"


def integer(bits):
    def make(rng):
        width = rng.randint(1, bits)
        return rng.choice([rng.randrange(-2**(width - 1), 2**(width - 1)),
                           -2**(width - 1), 2**(width - 1) - 1])
    return make


def floating(layout):
    """Any bit pattern but the NaNs and -0, which share the token of an equal value."""
    def make(rng):
        (number,) = struct.unpack(layout, rng.randbytes(struct.calcsize(layout)))
        return number if number == number and number != 0 else float("inf")
    return make


def decimal(rng):
    """In the plainest spelling: no exponent above zero, and no zero at the end of a fraction."""
    unscaled = integer(rng.choice([8, 33, 65, 200, 2000]))(rng) * 10**rng.choice([0, 0, 1, 4, 9])
    scale = 0 if unscaled % 10 == 0 else rng.choice([0, 1, 2, 3, 4, 5, 17, 300])
    return Decimal(f"{unscaled}E-{scale}")


def text(rng):
    return "".join(rng.choices(CHARACTERS, k=rng.choice([rng.randrange(40), rng.randrange(400)])))


def timestamp(rng):
    return datetime(1970, 1, 1) + timedelta(milliseconds=rng.randrange(-10**13, 10**13))


def address(rng):
    return str(ipaddress.ip_address(rng.randbytes(rng.choice([4, 16]))))


TYPES = {
    "smallint": (cqltypes.ShortType, integer(16)),
    "int": (cqltypes.Int32Type, integer(32)),
    "bigint": (cqltypes.LongType, integer(64)),
    "real": (cqltypes.FloatType, floating("f")),
    "float8": (cqltypes.DoubleType, floating("d")),
    "numeric": (cqltypes.DecimalType, decimal),
    "boolean": (cqltypes.BooleanType, lambda rng: rng.random() < 0.5),
    "text": (cqltypes.UTF8Type, text),
    "varchar": (cqltypes.UTF8Type, text),
    "bytea": (cqltypes.BytesType, lambda rng: rng.randbytes(rng.randrange(70))),
    "uuid": (cqltypes.UUIDType, lambda rng: UUID(bytes=rng.randbytes(16))),
    "date": (cqltypes.SimpleDateType, lambda rng: date.fromordinal(rng.randint(1, 3_000_000))),
    "time": (cqltypes.TimeType, lambda rng: time(*map(rng.randrange, (24, 60, 60, 10**6)))),
    "timestamp": (cqltypes.DateType, timestamp),
    "timestamptz": (cqltypes.DateType, timestamp),
    "inet": (cqltypes.InetAddressType, address),
}


def as_sql_text(value):
    return "\\x" + value.hex() if isinstance(value, bytes) else str(value)


def driver_token(types, key):
    statement = SimpleStatement("")
    statement.routing_key = [TYPES[name][0].serialize(value, PROTOCOL_VERSION)
                             for name, value in zip(types, key)]
    return Murmur3Token.hash_fn(statement.routing_key)


def assert_tokens_match(db, rng, types, nkeys):
    """Checks computed values, and stored ones, which have short and unaligned headers."""
    keys = [[TYPES[name][1](rng) for name in types] for _ in range(nkeys)]
    names = ", ".join(f"k{i}" for i in range(len(types)))
    arrays = ", ".join(f"%s::text[]::{name}[]" for name in types)
    source = f"unnest({arrays}) WITH ORDINALITY AS keys ({names}, n)"
    columns = [[as_sql_text(value) for value in column] for column in zip(*keys)]

    db.execute("SET TimeZone = 'UTC'; DROP TABLE IF EXISTS stored")
    db.execute(f"CREATE TABLE stored AS SELECT * FROM {source}", *columns)
    expected = [driver_token(types, key) for key in keys]
    query = f"SELECT widecol.token({names}) FROM {{}} ORDER BY n"
    assert db.column(query.format(source), *columns) == expected, types
    assert db.column(query.format("stored")) == expected, types


def test_single_columns(db):
    rng = seeded("single tokens")
    for name in TYPES:
        assert_tokens_match(db, rng, [name], KEYS_PER_TYPE)


def test_composite_keys(db):
    rng = seeded("composite tokens")
    for ncolumns in [2] * 20 + [3] * 10 + [5] * 5 + [32]:
        assert_tokens_match(db, rng, rng.choices(list(TYPES), k=ncolumns), 100)


@pytest.mark.parametrize("spelling, plainest", [
    ("100.000", "100"), ("1e2", "100"), ("1.50", "1.5"), ("-0.00", "0"), ("0.00010", "0.0001"),
    ("-128.0", "-128"), ("1e40", "1" + "0" * 40)])
def test_numeric_has_the_token_of_its_plainest_spelling(db, spelling, plainest):
    assert (db.value("SELECT widecol.token(%s::numeric)", spelling)
            == driver_token(["numeric"], [Decimal(plainest)]))


def test_compressed_value(db):
    long_text = "é" * 50_000
    db.execute("CREATE TABLE stored AS SELECT %s::text AS k", long_text)
    assert db.value("SELECT widecol.token(k) FROM stored") == driver_token(["text"], [long_text])


def test_rows_are_stored_under_their_token(db):
    db.execute("""CREATE TABLE t (a int, b text, PRIMARY KEY (a, b)) USING widecol
                      WITH (partition_key = 'a, b');
                  INSERT INTO t SELECT g, 'é' || g FROM generate_series(1, 200) g""")
    for a in range(1, 201):
        token = driver_token(["int", "text"], [a, f"é{a}"])
        assert db.column("SELECT a FROM t WHERE widecol.token(a, b) = %s", token) == [a]
