-- What a maintained view refuses, and how it fares when it or its base is altered.
\i sql/include/setup.sql

CREATE TABLE base (id int PRIMARY KEY, v int, note text) USING widecol;
INSERT INTO base SELECT n, n % 3 FROM generate_series(1, 6) n;
CREATE TABLE keyless (id int, v int);
CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, v int);
CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY, v int);
CREATE TABLE parted (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
CREATE TABLE parent (id int PRIMARY KEY, v int);
CREATE TABLE child (PRIMARY KEY (id)) INHERITS (parent);
CREATE VIEW plain AS TABLE base;
CREATE FUNCTION with_default(x int, y float8 = random()) RETURNS int IMMUTABLE
    LANGUAGE plpgsql AS 'BEGIN RETURN x + y; END';

CREATE FUNCTION refusal(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    EXECUTE 'CREATE MATERIALIZED VIEW refused USING widecol WITH (partition_key = v) AS ' || query;
    RETURN 'none';
EXCEPTION WHEN feature_not_supported THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN detail;
END $$;
\pset format unaligned
SELECT query, refusal(query) FROM unnest(ARRAY[
    'SELECT id, base.v FROM base JOIN parent USING (id)',
    'SELECT base.* FROM base, parent',
    'SELECT v, count(*) FROM base GROUP BY v',
    'SELECT id, v FROM base GROUP BY id',
    'SELECT id, v, rank() OVER () FROM base',
    'SELECT id, v, generate_series(1, 2) FROM base',
    'SELECT * FROM base WHERE v IN (SELECT v FROM keyless)',
    'SELECT DISTINCT * FROM base',
    'TABLE base LIMIT 1',
    'TABLE base UNION ALL TABLE base',
    'WITH b AS (TABLE base) TABLE b',
    'SELECT * FROM base FOR UPDATE',
    'SELECT * FROM keyless TABLESAMPLE SYSTEM (50)',
    'SELECT 1 AS v',
    'SELECT * FROM (TABLE base) b',
    'TABLE plain',
    'SELECT *, random() FROM base',
    'SELECT * FROM base WHERE note < current_date::text',
    'SELECT *, with_default(v) FROM base',
    'SELECT *, note || v AS allowed FROM base; DROP MATERIALIZED VIEW refused',
    'SELECT *, tableoid AS origin FROM base',
    'SELECT *, base FROM base',
    'SELECT v, id + 0 AS id FROM base',
    'TABLE keyless', 'TABLE deferred', 'TABLE unlogged', 'TABLE parted', 'TABLE parent']) query;
\pset format aligned
CREATE MATERIALIZED VIEW refused USING widecol WITH (partition_key = 'nothing') AS TABLE base;
CREATE MATERIALIZED VIEW refused USING widecol WITH (clustering_key = 'v') AS TABLE base;
CREATE MATERIALIZED VIEW refused USING widecol WITH (partition_key = 'v') AS
    SELECT *, random() FROM base WITH NO DATA;
EXPLAIN ANALYZE CREATE MATERIALIZED VIEW refused USING widecol WITH (partition_key = 'v') AS
    TABLE base;

-- The primary key may come later, as in a restore. An unpopulated view is left alone.
CREATE MATERIALIZED VIEW later USING widecol WITH (partition_key = 'v') AS TABLE keyless
    WITH NO DATA;
INSERT INTO keyless VALUES (1, 1), (2, 2);
DELETE FROM keyless WHERE id = 2;
TABLE later;
REFRESH MATERIALIZED VIEW later;
ALTER TABLE keyless ADD PRIMARY KEY (id);
REFRESH MATERIALIZED VIEW later;
INSERT INTO keyless VALUES (3, 3);
SELECT options_of('later'), * FROM later ORDER BY id;
REFRESH MATERIALIZED VIEW later WITH NO DATA;
TRUNCATE keyless;
TABLE later;

CREATE MATERIALIZED VIEW by_v USING widecol WITH (partition_key = 'v') AS SELECT id, v FROM base;
\echo :ROW_COUNT
CREATE MATERIALIZED VIEW IF NOT EXISTS by_v USING widecol WITH (partition_key = 'v') AS TABLE child;

-- Nothing but the triggers writes to a view, and nothing stops them.
INSERT INTO by_v VALUES (9, 9);
UPDATE by_v SET v = 9;
DELETE FROM by_v;
TRUNCATE by_v;
SELECT widecol.capture_change();
CREATE TRIGGER forged AFTER TRUNCATE ON child EXECUTE FUNCTION widecol.refill_view('1259');
TRUNCATE child;
SELECT sqlstate_of(format('DROP TRIGGER %I ON base', tgname)) AS drop,
       sqlstate_of(format('ALTER TABLE base DISABLE TRIGGER %I', tgname)) AS disable
FROM pg_trigger WHERE tgrelid = 'base'::regclass;
ALTER TABLE base DISABLE TRIGGER ALL;
INSERT INTO base VALUES (7, 1);
ALTER TABLE base ENABLE TRIGGER ALL;
SELECT tgenabled, count(pg_get_triggerdef(oid)) FROM pg_trigger WHERE tgrelid = 'base'::regclass
GROUP BY 1;

CREATE INDEX ON by_v (id);
CREATE UNIQUE INDEX CONCURRENTLY ON by_v (id);
REFRESH MATERIALIZED VIEW CONCURRENTLY by_v;
ALTER MATERIALIZED VIEW by_v SET (partition_key = 'id');
ALTER MATERIALIZED VIEW by_v RESET (partition_key);
ALTER TABLE by_v SET ACCESS METHOD heap;
CREATE MATERIALIZED VIEW by_hand USING widecol AS TABLE base;
ALTER MATERIALIZED VIEW by_hand SET (partition_key = 'v');
DROP MATERIALIZED VIEW by_hand;
ALTER TABLE base SET UNLOGGED;
CREATE TABLE refused () INHERITS (base);
CREATE TABLE orphan (LIKE base);
ALTER TABLE orphan INHERIT base;
ALTER TABLE base DROP CONSTRAINT base_pkey;
DROP VIEW plain;
ALTER TABLE base ALTER v TYPE bigint;
ALTER TABLE base DROP v;
DROP TABLE base;

-- A view cannot be filled or emptied in the middle of a statement that uses it or its base.
CREATE FUNCTION run(statement text) RETURNS int LANGUAGE plpgsql AS
    'BEGIN EXECUTE statement; RETURN 1; END';
UPDATE base SET v = run('REFRESH MATERIALIZED VIEW by_v');
SELECT run('TRUNCATE base') FROM by_v;
BEGIN;
UPDATE base SET v = CASE id WHEN 3 THEN run('DROP MATERIALIZED VIEW by_v') ELSE 9 END;
ROLLBACK;

-- These leave it working.
ALTER TABLE base RENAME v TO value;
ALTER TABLE base RENAME TO renamed;
ALTER TABLE renamed ALTER note TYPE varchar(10), ADD extra float8 DEFAULT random();
ALTER MATERIALIZED VIEW by_v RENAME v TO w;
ALTER MATERIALIZED VIEW by_v RENAME TO by_w;
ALTER MATERIALIZED VIEW by_w SET (token_ranges = 2);
UPDATE renamed SET value = 10 WHERE id = 1;
ALTER TABLE renamed SET ACCESS METHOD heap;
VACUUM FULL by_w;
UPDATE renamed SET value = 20 WHERE id = 2;
BEGIN;
REFRESH MATERIALIZED VIEW by_w;
DELETE FROM renamed;
ROLLBACK;
DELETE FROM renamed WHERE id > 3;
SELECT options_of('by_w'), * FROM by_w ORDER BY id;

DROP MATERIALIZED VIEW by_w;
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'renamed'::regclass;
ALTER TABLE keyless DROP CONSTRAINT keyless_pkey CASCADE;
INSERT INTO keyless VALUES (1, 1);

-- A partition or a child can be a base, and be written through its parent.
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (10) USING widecol;
CREATE TABLE high (v int, id int PRIMARY KEY);
CREATE MATERIALIZED VIEW of_low USING widecol WITH (partition_key = 'v') AS TABLE low;
CREATE MATERIALIZED VIEW of_high USING widecol WITH (partition_key = 'v') AS SELECT id, v FROM high;
CREATE MATERIALIZED VIEW of_child USING widecol WITH (partition_key = 'v') AS TABLE child;
ALTER TABLE parted ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
COPY parted FROM STDIN;
1	1
2	2
11	11
\.
UPDATE parted SET id = id + 10 WHERE id = 2;
INSERT INTO child VALUES (5, 5);
UPDATE parent SET v = 50;
SELECT tableoid::regclass, * FROM of_low UNION ALL SELECT tableoid::regclass, * FROM of_high
UNION ALL SELECT tableoid::regclass, * FROM of_child ORDER BY id;
TRUNCATE parted;
ALTER TABLE parted DETACH PARTITION high;
INSERT INTO high VALUES (99, 99);
TABLE of_low UNION ALL TABLE of_high;

-- A row that the view cannot hold fails the statement that makes it.
CREATE MATERIALIZED VIEW wide_key USING widecol WITH (partition_key = 'key') AS
    SELECT id, repeat('x', 100000 / v) AS key FROM low;
INSERT INTO low VALUES (1, 1000), (2, 1);
INSERT INTO low VALUES (1, 1000), (2, 0);
SELECT count(*) FROM wide_key;

-- A function that breaks its promise makes a view drift, which widecol.verify finds.
CREATE FUNCTION shift(n int) RETURNS int IMMUTABLE RETURN n;
CREATE TABLE numbers (id int PRIMARY KEY, k int, v int) USING widecol;
INSERT INTO numbers VALUES (1, 1, 1), (2, 2, 1), (3, 1, 2);
CREATE MATERIALIZED VIEW shifted USING widecol WITH (partition_key = 'k') AS
    SELECT id, shift(k) AS k, shift(v) AS v FROM numbers;
CREATE OR REPLACE FUNCTION shift(n int) RETURNS int IMMUTABLE RETURN n * n;
SELECT * FROM widecol.verify('shifted') ORDER BY problem;
SELECT count(*) FROM widecol.verify('numbers');
DELETE FROM numbers;
REFRESH MATERIALIZED VIEW shifted;
SELECT * FROM widecol.verify('numbers');
DROP TABLE numbers CASCADE;

\i sql/include/cleanup.sql
