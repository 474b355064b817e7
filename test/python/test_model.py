"""Under random concurrent work, a widecol table and its heap twin never differ."""

import collections
import itertools

import pytest
from psycopg2.errorcodes import UNIQUE_VIOLATION

from background import in_background, repeating, results
from events import SMALL_MEMTABLES, assert_sound, range_total, worker_total
from harness.session import Session
from seeds import seeded
from twins import ROW, TABLES, Reader, Shape, Writer, on_both

KEY_OPTIONS = "WITH (partition_key = 'p', clustering_key = 'a DESC, b ASC')"
SHAPES = {"primary_key": Shape(True, KEY_OPTIONS), "duplicates": Shape(False, KEY_OPTIONS),
          "no_key": Shape(False, "")}
WRITERS = 3


def maintenance_step(session, rng):
    return lambda: session.execute(rng.choice([
        "VACUUM wide", "VACUUM (FREEZE) wide", "ANALYZE wide", "SELECT widecol.flush('wide')",
        "SELECT widecol.compact('wide')"]))


@pytest.mark.parametrize("shape", SHAPES)
def test_random_operations(start_server, shape):
    server = start_server(SMALL_MEMTABLES)
    db = Session(server)
    SHAPES[shape].create(db)
    writers = [Writer(db.another(), SHAPES[shape], seeded(f"{shape} {n}")) for n in range(WRITERS)]
    readers = [Reader(db.another(), seeded(f"reader {n}")) for n in range(2)]

    with repeating(*(reader.step for reader in readers), pause_seconds=0.05), \
            repeating(maintenance_step(db, seeded("maintenance")), pause_seconds=0.7):
        tally = sum(results(in_background(writer.run, 150) for writer in writers),
                    collections.Counter())

    assert tally["succeeded"] > 1000
    assert (tally[UNIQUE_VIOLATION] > 0) == SHAPES[shape].unique
    assert worker_total(db, "compactions") > 0
    rows = on_both(db, f"SELECT {ROW} FROM {{t}}")
    assert rows.total() > 500
    assert_sound(db, "wide")

    server.restart("immediate")
    db = Session(server)
    assert on_both(db, f"SELECT {ROW} FROM {{t}}") == rows
    db.execute("SELECT widecol.compact('wide')")
    assert on_both(db, f"SELECT {ROW} FROM {{t}}") == rows
    assert range_total(db, "wide", "rows") == rows.total()
    assert_sound(db, "wide")
    assert "widecol worker: ERROR" not in server.log()


def test_writers_that_fight_over_a_few_rows(start_server):
    """The widecol table goes first, so its row locks alone put the writers in order."""
    db = Session(start_server(SMALL_MEMTABLES))
    SHAPES["primary_key"].create(db)
    for table in TABLES:
        db.execute(f"INSERT INTO {table} SELECT p, 0, 'moving', 0 FROM generate_series(0, 3) p")
    unused_positions = itertools.count(1)

    def statement(rng, partition):
        # The result depends on the order of the writers, so the tables agree only if it is one.
        change = f"n = mod(old.n * 31 + {rng.randrange(1000)}, 1000003), " \
                 f"body = '{rng.randbytes(300).hex()}'"
        moving_row = f"WHERE p = {partition} AND b = 'moving'"
        return rng.choice([
            f"UPDATE {{t}} old SET {change} {moving_row}",
            f"UPDATE {{t}} old SET a = {next(unused_positions)}, {change} {moving_row}",
            f"""INSERT INTO {{t}} AS old VALUES ({partition}, {rng.randrange(20)}, 'fixed', 0)
                ON CONFLICT (p, a, b) DO UPDATE SET {change}"""])

    def fight(rng):
        with db.another() as session:
            for _ in range(400):
                session.execute("BEGIN")
                for partition in sorted(rng.sample(range(4), 2)):
                    sql = statement(rng, partition)
                    for table in TABLES:
                        assert session.execute(sql.format(t=table)) == 1, f"{table}: {sql}"
                session.execute("COMMIT" if rng.random() < 0.8 else "ROLLBACK")

    reader = Reader(db.another(), seeded("reader"))
    with repeating(reader.step, pause_seconds=0.02), \
            repeating(maintenance_step(db, seeded("maintenance")), pause_seconds=0.2):
        results(in_background(fight, seeded(f"fighter {n}")) for n in range(4))

    on_both(db, f"SELECT {ROW} FROM {{t}}")
    assert worker_total(db, "flushes") > 0
    assert_sound(db, "wide")
