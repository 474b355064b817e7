"""Users under random keys: alone, and with a second copy that is keyed by email."""

import hashlib
import uuid
from collections.abc import Iterator

from bench.data import Dataset, Recipe
from bench.engine import HEAP, WIDECOL
from bench.probes import LOAD, NO_TABLE, PARSING_ONLY, ShortQuery, Write
from bench.workload import Figure, Workload

USERS = 500_000
FIRST_NAMES = ("Ada", "Alan", "Barbara", "Donald", "Edsger", "Frances", "Grace", "Jim", "Leslie")
LAST_NAMES = ("Allen", "Codd", "Gray", "Hopper", "Knuth", "Lamport", "Liskov", "Lovelace")
ROLES = ("{reader}", "{reader}", "{reader}", "{reader,writer}", "{reader,writer,admin}")


def lines(recipe: Recipe) -> Iterator[str]:
    rng = recipe.random()
    # Keys are made from the user's number, because pgbench's variables cannot hold them.
    for n in range(recipe.scaled(USERS)):
        digest = hashlib.md5(str(n).encode()).hexdigest()
        yield (f"{uuid.UUID(digest)}\t{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}\t"
               f"{digest[-12:]}@example.com\t{rng.randbytes(16).hex()}\t{rng.choice(ROLES)}\n")


DATASET = Dataset(
    "users", "id uuid PRIMARY KEY, name text, email text, password text, roles text[]", lines)

# The stride spreads the rows over the whole of the heap, which is in order of number.
UPDATE = Write("""
    \\set user :n * 7919 % {rows}
    UPDATE {table} SET password = md5(:user || 'new') WHERE id = md5(:user)::uuid""", count=40_000)

# Half of these users are there already.
UPSERT = Write("""
    \\set user :n * 7907 % {rows} + :n % 2 * {rows}
    INSERT INTO {table} VALUES (md5(:user)::uuid, 'New User', 'new@example.com', '', '{reader}')
    ON CONFLICT (id) DO UPDATE SET password = excluded.password""", count=40_000)

WORKLOAD = Workload("users", DATASET, figures=(
    Figure("load", LOAD, 2.0, 3, PARSING_ONLY),
    Figure("point read",
           ShortQuery("SELECT * FROM {table} WHERE id = md5(:key)::uuid"), 0.9, 1.2, NO_TABLE),
    Figure("point update", UPDATE, 0.9, 1.3, NO_TABLE),
    Figure("upsert", UPSERT, 0.9, 1.3, NO_TABLE),
))

# The workload only inserts, so heap is spared the triggers for other changes.
HEAP_COPY = """
    CREATE TABLE by_email (id uuid, email text, name text, roles text[], PRIMARY KEY (email, id));
    CREATE FUNCTION copy_users() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO by_email SELECT id, email, name, roles FROM added WHERE email IS NOT NULL;
        RETURN NULL;
    END $$;
    CREATE TRIGGER copy_users AFTER INSERT ON {table} REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION copy_users()"""

WIDECOL_VIEW = """
    CREATE MATERIALIZED VIEW by_email USING widecol WITH (partition_key = 'email') AS
    SELECT id, email, name, roles FROM {table} WHERE email IS NOT NULL"""

HAS_EMAIL = "email = right(md5(:key), 12) || '@example.com'"

VIEW_WORKLOAD = Workload(
    "view", DATASET, engines={HEAP: HEAP_COPY, WIDECOL: WIDECOL_VIEW}, views=("by_email",),
    figures=(
        Figure("load", LOAD, 2.0, 4, PARSING_ONLY),
        Figure("read by email",
               ShortQuery(f"SELECT * FROM by_email WHERE {HAS_EMAIL}"), 0.9, 1.2, NO_TABLE),
    ))
