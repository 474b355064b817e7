"""Users under random keys: alone, and with a second copy that is keyed by email."""

import hashlib
import random
import uuid
from collections.abc import Iterator

from bench.engine import HEAP, WIDECOL
from bench.figures import LoadTime, ShortQuery, Write
from bench.workload import Workload

USERS = 500_000
FIRST_NAMES = ("Ada", "Alan", "Barbara", "Donald", "Edsger", "Frances", "Grace", "Jim", "Leslie")
LAST_NAMES = ("Allen", "Codd", "Gray", "Hopper", "Knuth", "Lamport", "Liskov", "Lovelace")
ROLES = ("{reader}", "{reader}", "{reader}", "{reader,writer}", "{reader,writer,admin}")

COLUMNS = "id uuid PRIMARY KEY, name text, email text, password text, roles text[]"


def lines(rng: random.Random, scale: float) -> Iterator[str]:
    # Keys are made from the user's number, because pgbench's variables cannot hold them.
    for n in range(max(1, round(USERS * scale))):
        digest = hashlib.md5(str(n).encode()).hexdigest()
        yield (f"{uuid.UUID(digest)}\t{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}\t"
               f"{digest[-12:]}@example.com\t{rng.randbytes(16).hex()}\t{rng.choice(ROLES)}\n")


# Half of these users are there already.
UPSERT = f"""
    \\set user :n * 2 + :n % 2 * {USERS}
    INSERT INTO {{table}} VALUES (md5(:user)::uuid, 'New User', 'new@example.com', '', '{{reader}}')
    ON CONFLICT (id) DO UPDATE SET password = excluded.password"""

WORKLOAD = Workload(
    name="users",
    columns=COLUMNS,
    lines=lines,
    figures=(
        LoadTime("load", None, 2.0),
        ShortQuery("point read", None, 0.9,
                   "SELECT * FROM {table} WHERE id = md5(:key)::uuid", keys=USERS),
        Write("point update", None, 0.9,
              "UPDATE {table} SET password = md5(:n || 'new') WHERE id = md5(:n)::uuid",
              count=40_000),
        Write("upsert", None, 0.9, UPSERT, count=40_000),
    ))

# The workload only inserts, so heap is spared the triggers for other changes.
HEAP_COPY = """
    DROP TABLE IF EXISTS {view};
    CREATE TABLE {view} (id uuid, email text, name text, roles text[], PRIMARY KEY (email, id))
        USING heap;
    CREATE OR REPLACE FUNCTION copy_users() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO {view} SELECT id, email, name, roles FROM added WHERE email IS NOT NULL;
        RETURN NULL;
    END $$;
    CREATE TRIGGER copy_users AFTER INSERT ON {table} REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION copy_users()"""

WIDECOL_VIEW = """
    CREATE MATERIALIZED VIEW {view} USING widecol WITH (partition_key = 'email') AS
    SELECT id, email, name, roles FROM {table} WHERE email IS NOT NULL"""

VIEW_WORKLOAD = Workload(
    name="view",
    columns=COLUMNS,
    lines=lines,
    create_view={HEAP: HEAP_COPY, WIDECOL: WIDECOL_VIEW},
    figures=(
        LoadTime("load", None, 2.0),
        ShortQuery("read by email", None, 0.9,
                   "SELECT * FROM {view} WHERE email = right(md5(:key), 12) || '@example.com'",
                   keys=USERS),
    ))
