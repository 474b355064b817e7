"""A damaged page is an error, never a wrong answer, even with PostgreSQL's checksums off."""

import psycopg2.errors
import pytest

from events import Events, assert_sound
from harness.session import Session
from seeds import seeded

PAGE_BYTES = 8192


def flip_a_bit_in(path, value):
    """Damages every copy of the value, and returns the blocks that held one."""
    content = bytearray(path.read_bytes())
    # A page boundary may cut one half of the value, but not both.
    halves = value[:len(value) // 2], value[len(value) // 2:]
    offsets = [offset for half in halves for offset in range(len(content))
               if content.startswith(half, offset)]
    for offset in offsets:
        content[offset] ^= 1
    path.write_bytes(content)
    return {offset // PAGE_BYTES for offset in offsets}


@pytest.mark.parametrize("place", ["log", "run", "big_value"])
def test_a_flipped_bit_is_found(start_server, place):
    server = start_server({"autovacuum": "off"})
    db = Session(server)
    assert db.value("SHOW data_checksums") == "off"
    bystander = Events(db).create()
    bystander.insert()
    # Random bytes do not compress, so they can be found in the file.
    rng = seeded("damage")
    values = [rng.randbytes(100_000 if place == "big_value" and n == 100 else 64)
              for n in range(200)]
    db.execute("CREATE TABLE blobs (id int PRIMARY KEY, value bytea) USING widecol")
    db.execute("INSERT INTO blobs SELECT id, value FROM unnest(%s) WITH ORDINALITY t(value, id)",
               values)
    if place != "log":
        db.execute("SELECT widecol.compact('blobs')")
    assert_sound(db, "blobs")
    path = server.data_directory / db.value("SELECT pg_relation_filepath('blobs')")

    server.stop()
    middle = len(values[100]) // 2
    blocks = flip_a_bit_in(path, values[100][middle - 16:middle + 16])
    assert blocks
    server.start()

    db = Session(server)
    with pytest.raises(psycopg2.errors.DataCorrupted):
        db.execute("SELECT md5(value) FROM blobs")
    problems = db.rows("SELECT block, problem FROM widecol.verify('blobs')")
    # verify names the block where the damaged data begins, and a big value spans several.
    span = len(values[100]) // PAGE_BYTES + 1 if place == "big_value" else 0
    assert any(0 <= damaged - block <= span for block, _ in problems for damaged in blocks)
    bystander = bystander.seen_from(db)
    bystander.compact()
    bystander.assert_intact()
    db.execute("DROP TABLE blobs")
