"""kill -9 at random moments loses no committed row and shows no uncommitted one."""

import collections
import contextlib
import signal
import time

import psycopg2

from background import in_background, results
from events import SMALL_MEMTABLES, assert_sound, worker_total
from harness.server import wait_until
from harness.session import Session
from seeds import seeded

KILLS = 50
PARTITIONS = 8
POSITIONS = 400
MOST_STEPS_BETWEEN_KILLS = 100_000


class Client:
    """A writer with rows of its own, and a ledger of what the server has told it of them."""

    def __init__(self, number):
        self.number = number
        self.rng = seeded(f"client {number}")
        self.acknowledged = {}
        self.in_doubt = None  # The rows if the COMMIT that got no answer went through.
        self.commits = 0

    def transaction(self, session):
        rows = dict(self.acknowledged)
        session.execute("BEGIN")
        for _ in range(self.rng.randint(1, 4)):
            if self.rng.random() < 0.2:
                session.execute("SAVEPOINT undone")
                self._change(session, dict(rows))
                session.execute("ROLLBACK TO undone")
            else:
                self._change(session, rows)
        if self.rng.random() < 0.15:
            session.execute("ROLLBACK")
            return
        self.in_doubt = rows
        session.execute("COMMIT")
        self.acknowledged, self.in_doubt = rows, None
        self.commits += 1

    def _change(self, session, rows):
        rng = self.rng
        p, first = rng.randrange(PARTITIONS), rng.randrange(POSITIONS)
        span = range(first, min(first + rng.choice([1, 20, 200]), POSITIONS))
        where = f"client = {self.number} AND p = {p} AND c BETWEEN {span[0]} AND {span[-1]}"
        kind = rng.choice(["upsert", "replace", "delete"])
        if kind != "upsert":
            removed = sum(rows.pop((p, c), None) is not None for c in span)
            assert session.execute(f"DELETE FROM ledger WHERE {where}") == removed
        if kind == "delete":
            return
        new = {c: rng.randbytes(5000 if rng.random() < 0.002 else 30).hex() for c in span}
        rows.update(((p, c), value) for c, value in new.items())
        if kind == "replace":
            session.copy_in("COPY ledger FROM STDIN", "".join(
                f"{self.number}\t{p}\t{c}\t{value}\n" for c, value in new.items()))
        else:
            session.execute(
                """INSERT INTO ledger SELECT %s, %s, * FROM unnest(%s, %s)
                   ON CONFLICT (client, p, c) DO UPDATE SET value = excluded.value""",
                self.number, p, list(new), list(new.values()))

    def reconcile(self, session):
        found = session.rows("SELECT p, c, value FROM ledger WHERE client = %s", self.number)
        rows = {(p, c): value for p, c, value in found}
        assert len(rows) == len(found), "a key is there twice"
        if rows != self.in_doubt:
            wrong = sorted({key for key, _ in rows.items() ^ self.acknowledged.items()})
            assert not wrong, f"client {self.number}: {len(wrong)} keys are wrong: {wrong[:10]}"
        self.acknowledged, self.in_doubt = rows, None


def until_disconnected(step, session):
    try:
        for _ in range(MOST_STEPS_BETWEEN_KILLS):
            step(session)
    except psycopg2.Error as error:
        # An error from the server has a code; a lost connection has none.
        if error.pgcode is not None:
            raise
    finally:
        session.close()


def kill_one(server, pids, rng):
    """Returns False if the chosen process had ended by itself."""
    pid = rng.choice(pids)
    with contextlib.suppress(ProcessLookupError):
        server.signal_child(pid, signal.SIGKILL)
        for _ in range(500):
            if f"(PID {pid}) was terminated by signal 9" in server.log():
                return True
            time.sleep(0.01)
    return False


def test_fifty_kills(start_server):
    server = start_server(SMALL_MEMTABLES)
    server.psql("""CREATE TABLE ledger (client int, p int, c int, value text,
                                        PRIMARY KEY (client, p, c))
                   USING widecol WITH (partition_key = 'client, p')""")
    rng, maintenance_rng = seeded("kills"), seeded("maintenance")
    clients = [Client(number) for number in range(3)]
    kills = collections.Counter()
    sizes = []
    compactions = 0

    def maintain(session):
        session.execute("SELECT pg_sleep(0.15)")
        session.execute(maintenance_rng.choice([
            "CHECKPOINT", "CHECKPOINT", "VACUUM ledger", "SELECT widecol.flush('ledger')",
            "SELECT widecol.compact('ledger')"]))

    for kill in range(1, KILLS + 1):
        observer = Session(server)
        # Never committed, and large enough to reach the runs.
        observer.execute("""BEGIN; INSERT INTO ledger SELECT -1, mod(c, 8), c, md5(c::text)
                            FROM generate_series(1, 2000) c""")
        steps = [client.transaction for client in clients] + [maintain]
        sessions = [Session(server) for _ in steps]
        load = [in_background(until_disconnected, *pair) for pair in zip(steps, sessions)]
        time.sleep(rng.uniform(0.05, 0.7))

        compactions += worker_total(observer, "compactions")
        workers = observer.column("SELECT pid FROM widecol.workers WHERE pid IS NOT NULL")
        if workers and rng.random() < 0.5 and kill_one(server, workers, rng):
            kills["worker"] += 1
        else:
            killed = kill_one(server, [session.pid for session in sessions], rng)
            if not killed:
                server.stop("immediate")
                results(load)
            assert killed
            kills["backend"] += 1
        results(load)
        observer.close()
        wait_until(lambda: server.log().count("reinitializing") == kill, "the crash restart")
        server.wait_until_ready()

        with Session(server) as db:
            for client in clients:
                client.reconcile(db)
            assert db.value("SELECT count(*) FROM ledger WHERE client = -1") == 0
            assert_sound(db, "ledger")
            sizes.append(db.value("SELECT pg_relation_size('ledger')"))

    print("sizes after each kill:", sizes)
    assert kills["worker"] >= 10 and kills["backend"] >= 10
    assert compactions > 0 and all(client.commits > KILLS for client in clients)
    # The live rows level off early. If crashes leaked pages, the file would go on growing.
    assert min(sizes[-10:]) <= 1.5 * max(sizes[:20])
