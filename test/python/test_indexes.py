"""Indexes agree with their table in every snapshot, through builds, compactions and kills."""

import signal
import time

import psycopg2

from background import in_background, results
from events import SMALL_MEMTABLES, assert_sound, worker_total
from harness.server import wait_until
from harness.session import Session
from seeds import seeded

WRITERS = 8
ROUNDS = 5
MOST_STEPS = 100_000
RETRYABLE = {"23505", "40P01"}

BUILT_UNDER_LOAD = [
    "CREATE INDEX CONCURRENTLY extra ON people (age) WITH (scope = 'global')",
    "CREATE INDEX extra ON people (age, org)",
    "CREATE UNIQUE INDEX CONCURRENTLY extra ON people (upper(email))",
]


def write(session, rng):
    org, number = rng.randrange(5), rng.randrange(300)
    row = f"org = {org} AND id = {number}"
    email = f"'e{rng.randrange(2500)}'"
    new = f"INSERT INTO people VALUES ({org}, {number}, {email}, {rng.randrange(40)})"
    session.execute("BEGIN")
    try:
        for _ in range(rng.randint(1, 3)):
            session.execute(rng.choice([
                f"{new} ON CONFLICT DO NOTHING",
                f"{new} ON CONFLICT (email) DO UPDATE SET age = excluded.age",
                f"UPDATE people SET email = {email} WHERE {row}",
                f"UPDATE people SET id = {rng.randrange(300)} WHERE {row}",
                f"UPDATE people SET age = (age + 1) % 40 WHERE org = {org} AND id % 50 = {number}",
                f"UPDATE people SET note = md5(random()::text) WHERE email = {email}",
                f"DELETE FROM people WHERE email = {email}"]))
        session.execute("COMMIT" if rng.random() < 0.85 else "ROLLBACK")
    except psycopg2.Error as error:
        if error.pgcode not in RETRYABLE:
            raise
        session.execute("ROLLBACK")


def compare(session, rng):
    session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL enable_seqscan = off")
    rows = session.rows("SELECT org, id, email, age FROM people")
    assert len({row[2] for row in rows}) == len(rows), "an email is there twice"
    time.sleep(0.05)  # Lets the table and its indexes move on from the snapshot.
    for _ in range(5):
        age, email = rng.randrange(40), f"e{rng.randrange(2500)}"
        for condition, wanted in [(f"age = {age}", lambda row: row[3] == age),
                                  (f"age >= {age}", lambda row: row[3] >= age),
                                  (f"email = '{email}'", lambda row: row[2] == email)]:
            query = f"SELECT org, id, email, age FROM people WHERE {condition}"
            assert "Index Cond" in "".join(session.column(f"EXPLAIN {query}"))
            assert sorted(session.rows(query)) == sorted(filter(wanted, rows))
    session.execute("COMMIT")


def maintain(session, rng):
    try:
        session.execute("DROP INDEX CONCURRENTLY IF EXISTS extra")
        session.execute(rng.choice(BUILT_UNDER_LOAD))
        session.execute(rng.choice(["VACUUM people", "SELECT widecol.compact('people')",
                                    "REINDEX TABLE CONCURRENTLY people"]))
        assert_sound(session, "people")
    except psycopg2.errors.DeadlockDetected:
        pass


def keep_doing(step, session, rng, totals, place):
    try:
        for _ in range(MOST_STEPS):
            step(session, rng)
            totals[place] += 1
    except psycopg2.Error as error:
        # An error from the server has a code; a lost connection has none.
        if error.pgcode is not None:
            raise


def test_indexes_under_load_and_kills(start_server):
    server = start_server({**SMALL_MEMTABLES, "deadlock_timeout": "50ms"})
    server.psql("""CREATE TABLE people (org int, id int, email text UNIQUE, age int, note text,
                                        PRIMARY KEY (org, id)) USING widecol;
                   CREATE INDEX ON people (age)""")
    steps = [write] * WRITERS + [compare, maintain]
    totals = [0] * len(steps)
    flushes = 0

    for number in range(1, ROUNDS + 1):
        sessions = [Session(server) for _ in steps]
        load = [in_background(keep_doing, step, session, seeded(f"index {number} {i}"), totals, i)
                for i, (step, session) in enumerate(zip(steps, sessions))]
        time.sleep(3)
        wait_until(lambda: all(totals) or any(future.done() for future in load), "enough work")
        with Session(server) as victim:
            flushes += worker_total(victim, "flushes")
            server.signal_child(victim.pid, signal.SIGKILL)
        results(load)
        wait_until(lambda: server.log().count("reinitializing") == number, "the crash restart")
        server.wait_until_ready()

        with Session(server) as db:
            assert_sound(db, "people")
            compare(db, seeded(f"after {number}"))

    assert flushes > 0 and all(totals)
