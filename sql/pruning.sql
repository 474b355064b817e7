-- Which conditions prune and seek, which orders need no sort, and what EXPLAIN says of it.
SET client_min_messages = warning;
SET TimeZone = 'UTC';
SET DateStyle = ISO;
CREATE SCHEMA pruning;
SET search_path = pruning;

-- EXPLAIN, without what differs between versions of PostgreSQL.
CREATE FUNCTION plan_of(query text, run bool = false) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE format(
        'EXPLAIN (ANALYZE %s, BUFFERS OFF, COSTS OFF, TIMING OFF, SUMMARY OFF) %s', run::text, query)
    LOOP
        CONTINUE WHEN line ~ 'IS NOT NULL';
        line := regexp_replace(line, ' \(returns .*|\.00', '');
        line := regexp_replace(line, '\$0|\(InitPlan 1\).col1', 'subquery');
        RETURN NEXT regexp_replace(line, '(".*column1) = p', 'p = \1');
    END LOOP;
END $$;

CREATE TABLE events (p int, a int, b bigint, v float8, note text, PRIMARY KEY (p, a, b))
    USING widecol WITH (token_ranges = 4, autovacuum_enabled = off);

-- Even an empty table that was never analyzed is looked up, not scanned.
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1;
SELECT plan_of('SELECT v FROM (VALUES (1), (2)) keys (k) JOIN events ON p = k');

INSERT INTO events SELECT p, a, b, p + a / 10.0, 'note'
FROM generate_series(1, 200) p, generate_series(1, 10) a, generate_series(1, 5) b;
SELECT widecol.flush('events');
ANALYZE events;

-- Partitions.
EXPLAIN (COSTS OFF) SELECT count(*) FROM events;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p IN (1, 3, 3, NULL);
SELECT count(*) FROM events WHERE p IN (1, 3, 3, NULL);
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = ANY ('{}');
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 4294967297;
SELECT plan_of('SELECT v FROM events WHERE p = (SELECT 1)');
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE (p, a) IN ((1, 2), (3, 4));
SELECT count(*) FROM events WHERE (p, a) IN ((1, 2), (3, 4));

-- These cannot prune.
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p < 3 AND a = 1;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1.0;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = (random() * 10)::int;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = a;

-- Tokens. Another function of that name is just a function.
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE widecol.token(p) BETWEEN 1 AND 1000;
SELECT sum((SELECT count(*) FROM events WHERE widecol.token(p) BETWEEN first_token AND last_token))
FROM widecol.ranges WHERE relation = 'events'::regclass;
CREATE FUNCTION token(int) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE token(p) = 1;

-- Clustering columns.
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1 AND a IN (2, 4) AND b > 1 AND b > 3 AND b < 9;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1 AND a > 8 AND b = 2;
EXPLAIN (COSTS OFF) SELECT a, b FROM events WHERE p = 1 AND (a, b) > (9, 4) ORDER BY a, b LIMIT 3;
SELECT a, b FROM events WHERE p = 1 AND (a, b) > (9, 4) ORDER BY a, b LIMIT 3;

-- Order.
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1 AND a IN (7, 2) ORDER BY a DESC, b DESC;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1 AND a = 2 ORDER BY b;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p = 1 ORDER BY b;
EXPLAIN (COSTS OFF) SELECT v FROM events WHERE p IN (1, 3) ORDER BY a;
SELECT plan_of('SELECT min(a), max(a) FROM events WHERE p = 1');

-- Joins. The primary key still proves that a join can be removed.
EXPLAIN (COSTS OFF) SELECT y.v FROM events x JOIN events y ON y.p = x.a AND y.a > x.b
WHERE x.p = 1 AND x.a < 3 AND x.b = 1;
EXPLAIN (COSTS OFF) SELECT latest.* FROM generate_series(1, 3) k,
    LATERAL (SELECT a FROM events WHERE p = k ORDER BY a DESC LIMIT 1) latest;
EXPLAIN (COSTS OFF) SELECT k FROM generate_series(1, 3) k
    LEFT JOIN events ON p = k AND a = 1 AND b = 1;

-- Prepared statements settle on a generic plan, which prunes.
PREPARE latest (int) AS SELECT a, b FROM events WHERE p = $1 ORDER BY a DESC, b DESC LIMIT 1;
DO $$ BEGIN FOR i IN 1..6 LOOP EXECUTE 'EXECUTE latest(1)'; END LOOP; END $$;
EXPLAIN (COSTS OFF) EXECUTE latest(2);
EXECUTE latest(2);
EXECUTE latest(NULL);
SET plan_cache_mode = force_generic_plan;
PREPARE several (int, int, int[]) AS
    SELECT v FROM events WHERE p IN ($1, $2) UNION ALL SELECT v FROM events WHERE p = ANY ($3);
EXPLAIN (COSTS OFF) EXECUTE several(1, 2, '{3}');
RESET plan_cache_mode;

-- What was really read.
CREATE FUNCTION scan_of(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.** ? (exists (@."Total Ranges"))');
END $$;
SELECT key, replace(value::text, '.00', '') AS value
FROM jsonb_each(scan_of('SELECT v FROM events WHERE p = 1 ORDER BY a LIMIT 2'))
WHERE key ~ 'Cond|Range|Direction|Columns|Actual Rows|Runs|^Blocks|Memtable|Tombstones|Versions'
ORDER BY key COLLATE "C";
SELECT plan_of('SELECT v FROM events WHERE p = 1 AND a = 1', run => true);
SELECT scan -> 'Ranges Read' AS ranges, (scan -> 'Blocks Skipped')::int > 0 AS skips
FROM scan_of('SELECT a FROM events WHERE v > 201') scan;

-- Other key types, and mixed directions.
CREATE COLLATION human (locale = 'C.UTF-8');
CREATE TYPE level AS ENUM ('low', 'high');
CREATE TABLE mixed (flag bool, name varchar(9), ts timestamptz, word text COLLATE human,
                    level level, PRIMARY KEY (flag, name, ts, word, level))
    USING widecol WITH (partition_key = 'flag, name', clustering_key = 'ts DESC, word, level',
                        token_ranges = 4);
EXPLAIN (COSTS OFF) SELECT 1 FROM mixed WHERE name = 'a';
EXPLAIN (COSTS OFF) SELECT 1 FROM mixed WHERE NOT flag AND name = 'a' AND ts >= date '2024-01-01'
ORDER BY ts, word COLLATE "C" DESC;
EXPLAIN (COSTS OFF) SELECT 1 FROM mixed WHERE flag AND name = 'a' AND ts = now() AND word > 'b'
ORDER BY word;
EXPLAIN (COSTS OFF) SELECT 1 FROM mixed
WHERE flag AND name = 'a' AND ts = now() AND word = 'b' AND level > 'low' ORDER BY level;

-- Partitions of a partitioned table, with their columns in different places.
CREATE TABLE parent (p int, c int, v int, PRIMARY KEY (p, c)) PARTITION BY RANGE (c);
CREATE TABLE early PARTITION OF parent FOR VALUES FROM (0) TO (10)
    USING widecol WITH (token_ranges = 4);
CREATE TABLE late (v int, c int, p int, PRIMARY KEY (p, c)) USING widecol WITH (token_ranges = 4);
ALTER TABLE parent ATTACH PARTITION late FOR VALUES FROM (10) TO (20);
INSERT INTO parent SELECT p, c, p * c FROM generate_series(1, 300) p, generate_series(0, 19) c;
ANALYZE parent;
EXPLAIN (COSTS OFF) SELECT v FROM parent WHERE p = 2 ORDER BY c DESC LIMIT 2;
SELECT plan_of('SELECT v FROM (VALUES (1), (2)) keys (k) JOIN parent ON p = k');
SELECT tableoid::regclass, parent FROM parent WHERE p = 2 AND c IN (9, 10) ORDER BY c;

-- A condition that could leak does not run ahead of a row security policy.
CREATE TABLE secrets (k numeric, owner text, PRIMARY KEY (owner, k))
    USING widecol WITH (token_ranges = 4);
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON secrets USING (owner = current_user);
INSERT INTO secrets VALUES (1, 'regress_pruning'), (1, 'another');
CREATE ROLE regress_pruning;
GRANT USAGE ON SCHEMA pruning TO regress_pruning;
GRANT SELECT ON secrets TO regress_pruning;
SET ROLE regress_pruning;
EXPLAIN (COSTS OFF) SELECT * FROM secrets WHERE k = 1;
SELECT * FROM secrets WHERE k = 1;
RESET ROLE;

-- A scan can run in a parallel worker, unless it gives out ctids.
SELECT name AS force_parallel FROM pg_settings
WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset
SET :force_parallel = on;
EXPLAIN (COSTS OFF) SELECT sum(b) FROM events WHERE p IN (1, 3) AND a > 9;
SELECT sum(b) FROM events WHERE p IN (1, 3) AND a > 9;
EXPLAIN (COSTS OFF) SELECT ctid FROM events WHERE p = 1;
RESET :force_parallel;

-- System columns.
SELECT count(*) FROM events x JOIN events y ON x.ctid < y.ctid WHERE x.p = 1 AND y.p = 1;
SELECT count(*) FROM events WHERE p = 1 AND ctid > (SELECT min(ctid) FROM events WHERE p = 1);
SELECT plan_of('SELECT v FROM events WHERE ctid = (SELECT min(ctid) FROM events WHERE p = 1)');
SELECT count(*) FROM events WHERE ctid < '(50,0)';
SELECT count(*) FROM events WHERE v > 0 OR '(50,0)' <= ctid;
SELECT count(*) FROM events, (VALUES (tid '(0,0)'), ('(9,0)')) parts (start) WHERE ctid >= start;
SELECT xmin FROM events;
SELECT count(*) FROM parent WHERE cmax::text = '0';

-- WHERE CURRENT OF.
BEGIN;
DECLARE locking CURSOR FOR SELECT a, b FROM events WHERE p = 1 ORDER BY a, b FOR UPDATE;
FETCH locking;
UPDATE events SET note = 'seen' WHERE CURRENT OF locking RETURNING a, b, note;
DECLARE plain CURSOR FOR SELECT a, b FROM events WHERE p = 2;
FETCH plain;
UPDATE events SET note = 'first' WHERE CURRENT OF plain RETURNING a, b, note;
DELETE FROM events WHERE CURRENT OF plain RETURNING a, b, note;
DELETE FROM events WHERE CURRENT OF plain RETURNING a, b, note;
FETCH 2 FROM plain;
FETCH PRIOR FROM plain;
DELETE FROM events WHERE CURRENT OF plain RETURNING a, b;
ROLLBACK;

DROP SCHEMA pruning CASCADE;
DROP ROLE regress_pruning;
