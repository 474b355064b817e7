-- When the planner takes a secondary index, what EXPLAIN says of it, and that heap agrees.
\i sql/include/setup.sql

-- Shows the plan of a query on "wide", and whether it gives the rows that it does on "twin".
CREATE FUNCTION checked(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    answer text := 'SELECT array_agg(q::text ORDER BY q::text) FROM (' || query || ') q';
    found_rows text[];
    expected_rows text[];
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN (COSTS OFF) ' || replace(query, '@', 'wide');
    EXECUTE replace(answer, '@', 'wide') INTO found_rows;
    EXECUTE replace(answer, '@', 'twin') INTO expected_rows;
    RETURN NEXT format('%s rows, %s', coalesce(cardinality(found_rows), 0),
        CASE WHEN found_rows IS NOT DISTINCT FROM expected_rows THEN 'as heap' ELSE 'WRONG' END);
END $$;
\pset format unaligned
\pset tuples_only on

CREATE TABLE wide (p int, c int, a int, b int, email text, name varchar, urgent bool,
                   PRIMARY KEY (p, c))
    USING widecol WITH (token_ranges = 4, autovacuum_enabled = off);
CREATE TABLE twin (LIKE wide);
CREATE INDEX by_a_b ON wide (a, b);
CREATE UNIQUE INDEX by_email ON wide (email);
CREATE INDEX by_name ON wide (lower(name), b) WITH (scope = 'global');
CREATE INDEX urgent_by_b ON wide (b) WHERE urgent;

-- Even an empty table that was never analyzed is looked up, not scanned.
EXPLAIN (COSTS OFF) SELECT p FROM wide WHERE a = 1;
EXPLAIN (COSTS OFF) SELECT p FROM wide WHERE email = 'x';

INSERT INTO twin SELECT g % 4, g, nullif(g % 1000, 999), g / 1000, 'mail' || g,
                        'Name' || nullif(g % 2000, 0), g % 2500 = 0
FROM generate_series(1, 20000) g;
INSERT INTO wide TABLE twin;
EXPLAIN (COSTS OFF) SELECT p FROM wide WHERE a = 1;
CALL flush('wide');
ANALYZE wide, twin;

-- A local index seeks by a prefix of its columns, and asks every range.
SELECT checked('SELECT c FROM @ WHERE a = 7');
SELECT checked('SELECT c FROM @ WHERE a IN (7, 8, NULL) AND b > 17 AND c <> 18007');
SELECT checked('SELECT c FROM @ WHERE a < 2::bigint');
SELECT checked('SELECT c FROM @ WHERE a IS NULL');
SELECT checked('SELECT c FROM @ WHERE (a, b) IN ((1, 2), (3, 4))');

-- With the partition key, it asks only where those partitions are.
SELECT checked('SELECT c FROM @ WHERE a = 7 AND p = 3');
SELECT checked('SELECT c FROM @ WHERE a = 7 AND p = 2');

-- A global index asks a range for each value of its first column, which must be listed.
SELECT checked($$SELECT c FROM @ WHERE email = 'mail5'$$);
SELECT checked($$SELECT c FROM @ WHERE email IN ('mail5', 'mail6', 'none')$$);
SELECT checked($$SELECT c FROM @ WHERE email COLLATE "C" > 'mail9997'$$);
SELECT checked($$SELECT c FROM @ WHERE lower(name) = 'name12' AND b BETWEEN 2 AND 6$$);
SELECT checked($$SELECT c FROM @ WHERE lower(name) IS NULL$$);
SELECT checked($$SELECT c FROM @ WHERE name = 'Name12'$$);

-- A partial index needs its predicate, and nothing else.
SELECT checked('SELECT c FROM @ WHERE urgent AND b = 5');
SELECT checked('SELECT c FROM @ WHERE urgent');
SELECT checked('SELECT c FROM @ WHERE b = 5');

-- Many rows are cheaper to scan for. The table's key beats a global index, and that a local one.
SELECT checked('SELECT c FROM @ WHERE a < 100');
SELECT checked($$SELECT c FROM @ WHERE p = 1 AND c = 5 AND email = 'mail5' AND a = 5 AND b = 0$$);
CREATE INDEX by_a_globally ON wide (a) WITH (scope = 'global');
SELECT checked('SELECT c FROM @ WHERE a = 7');
DROP INDEX by_a_globally;
SET enable_indexscan = off;
SELECT checked($$SELECT c FROM @ WHERE email = 'mail5'$$);
RESET enable_indexscan;

-- No order is claimed, and a cursor that scrolls keeps its rows.
SELECT checked('SELECT b FROM @ WHERE a = 7 ORDER BY b LIMIT 2');
BEGIN;
DECLARE scrolling SCROLL CURSOR FOR SELECT a FROM wide WHERE a = 7 AND b < 3;
MOVE ALL IN scrolling;
FETCH BACKWARD ALL FROM scrolling;
COMMIT;

-- Joins.
SELECT checked($$SELECT c FROM (VALUES ('mail1'), ('none'), (NULL)) v (m)
                 LEFT JOIN @ ON email = m$$);
SELECT checked('SELECT c FROM (VALUES (1, 1), (2, 2), (3, 0)) v (x, y) JOIN @ ON a = x AND p = y');

-- Only the leader reads an index.
SELECT name AS force_parallel FROM pg_settings
WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset
SET :force_parallel = on;
SELECT checked($$SELECT c FROM @ WHERE email = 'mail5'$$);
RESET :force_parallel;

-- An index on a relabeled column answers only in the type that it has.
CALL on_both($$UPDATE @ SET name = 'Name12 ' WHERE c = 12$$);
CREATE INDEX by_padded_name ON wide ((name::bpchar));
SELECT checked($$SELECT c FROM @ WHERE name::bpchar = 'Name12'$$);
SELECT checked($$SELECT c FROM @ WHERE name = 'Name12'$$);
DROP INDEX by_padded_name;

-- Rows that are found by an index can be locked and changed, each once.
EXPLAIN (COSTS OFF) UPDATE wide SET a = a + 1 WHERE a IN (7, 8);
CALL on_both('UPDATE @ SET a = a + 1 WHERE a IN (7, 8)');
CALL on_both($$DELETE FROM @ WHERE email = 'mail9'$$);
SELECT checked('SELECT c FROM @ WHERE a = 9 FOR UPDATE');
SELECT differences('wide', 'twin');

-- What ANALYZE counts.
CREATE FUNCTION counters_of(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    RETURN (SELECT jsonb_object_agg(key, replace(value::text, '.00', '')::jsonb)
            FROM jsonb_each(plan -> 0 -> 'Plan')
            WHERE key ~ '^(Index|Stale|Ranges Read|Actual Rows)');
END $$;
SELECT counters_of('SELECT c FROM wide WHERE a = 20');
SELECT counters_of('SELECT c FROM wide WHERE a = 20 AND p = 0');
SELECT counters_of($$SELECT c FROM wide WHERE email = 'mail20'$$);

-- Generic plans, which do not outlive their index.
SET plan_cache_mode = force_generic_plan;
PREPARE in_partitions (int, int[]) AS SELECT count(*) FROM wide WHERE a = $1 AND p = ANY ($2);
PREPARE in_partition (int, int) AS SELECT count(*) FROM wide WHERE a = $1 AND p = $2;
PREPARE by_mail (text) AS SELECT c FROM wide WHERE email = $1;
EXPLAIN (COSTS OFF) EXECUTE in_partitions (21, '{1, 2}');
EXECUTE in_partitions (21, '{1, 2}');
EXPLAIN (COSTS OFF) EXECUTE in_partition (21, 1);
EXECUTE in_partition (21, 1);
EXECUTE in_partition (21, NULL);
EXPLAIN (COSTS OFF) EXECUTE by_mail ('mail5');
EXECUTE by_mail (NULL);
DROP INDEX by_email;
EXPLAIN (COSTS OFF) EXECUTE by_mail ('mail5');
EXECUTE by_mail ('mail5');
DEALLOCATE ALL;

-- The check of a foreign key takes the index of a small table.
CREATE TABLE parents (id int PRIMARY KEY) USING widecol;
CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents ON DELETE CASCADE)
    USING widecol WITH (token_ranges = 4);
CREATE INDEX ON children (parent);
INSERT INTO parents SELECT generate_series(1, 10);
INSERT INTO children SELECT g, g % 10 + 1 FROM generate_series(1, 20) g;
ANALYZE children;
EXPLAIN (COSTS OFF) SELECT FROM children WHERE parent = 3 FOR KEY SHARE;
DELETE FROM parents WHERE id = 3;
SELECT count(*) FROM children;
RESET plan_cache_mode;

\i sql/include/cleanup.sql
