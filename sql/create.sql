-- Every way to make a widecol table gives one that has its key.
\i sql/include/setup.sql

SET default_table_access_method = widecol;
CREATE TABLE source (a int, b int, v text, PRIMARY KEY (a, b));
INSERT INTO source VALUES (1, 1, 'x'), (1, 2, 'y');

CREATE TABLE made_as WITH (partition_key = 'v', clustering_key = 'b DESC') AS TABLE source;
SELECT * INTO made_into FROM source;
PREPARE source_rows AS TABLE source;
CREATE TABLE made_by_execute WITH (partition_key = 'b') AS EXECUTE source_rows;
EXPLAIN ANALYZE
    CREATE TABLE made_by_explain WITH (partition_key = 'a') AS SELECT 1 AS a \g /dev/null
CREATE TABLE made_like (LIKE source INCLUDING ALL) WITH (partition_key = 'b');
CREATE TYPE shape AS (a int, b int);
CREATE TABLE made_of_type OF shape (PRIMARY KEY (b, a));
CREATE TABLE made_child (PRIMARY KEY (b)) INHERITS (source);
CREATE TABLE IF NOT EXISTS made_as (z int) WITH (partition_key = 'z');
SELECT relname, amname, options_of(c.oid) FROM pg_class c JOIN pg_am a ON a.oid = relam
WHERE relname LIKE 'made\_%' AND relkind = 'r' ORDER BY 1;
SELECT differences('source', 'made_as'), differences('source', 'made_by_execute');

INSERT INTO made_child VALUES (1, 1, 'child');
SELECT tableoid::regclass, * FROM source WHERE a = 1 ORDER BY b, v;

CREATE SCHEMA scratch_inner
    CREATE TABLE first (a int PRIMARY KEY)
    CREATE TABLE second (a int, b int) WITH (partition_key = 'b');
SELECT options_of('scratch_inner.first'), options_of('scratch_inner.second');
DROP SCHEMA scratch_inner CASCADE;

-- A cached statement must keep its options for the next time.
DO $$
BEGIN
    FOR attempt IN 1..2 LOOP
        CREATE TABLE repeated (a int, b int) WITH (partition_key = 'b');
        ALTER TABLE repeated SET (clustering_key = 'a');
        RAISE NOTICE '%', options_of('repeated');
        DROP TABLE repeated;
    END LOOP;
END $$;

CREATE TEMP TABLE fleeting (a int PRIMARY KEY) ON COMMIT DELETE ROWS;
BEGIN;
INSERT INTO fleeting VALUES (1), (2);
CALL flush('fleeting');
COMMIT;
BEGIN;
INSERT INTO fleeting VALUES (1);
TABLE fleeting;
COMMIT;
DROP TABLE fleeting;

CREATE MATERIALIZED VIEW snapshot AS SELECT a, count(*) FROM source GROUP BY a;
INSERT INTO source VALUES (2, 1);
TABLE snapshot;
REFRESH MATERIALIZED VIEW snapshot;
TABLE snapshot ORDER BY a;

-- Partitions may differ in their key options and their access method.
CREATE TABLE parent (a int, b int, PRIMARY KEY (a, b)) PARTITION BY RANGE (b);
CREATE TABLE low PARTITION OF parent FOR VALUES FROM (0) TO (10) WITH (partition_key = 'b');
CREATE TABLE middle PARTITION OF parent FOR VALUES FROM (10) TO (20) USING heap;
CREATE TABLE high (b int NOT NULL, a int NOT NULL);
INSERT INTO high VALUES (20, 1), (20, 1);
ALTER TABLE parent ATTACH PARTITION high FOR VALUES FROM (20) TO (30);
DELETE FROM high WHERE ctid = (SELECT min(ctid) FROM high);
ALTER TABLE parent ATTACH PARTITION high FOR VALUES FROM (20) TO (30);
SELECT options_of('low'), options_of('high');
INSERT INTO parent VALUES (2, 5), (3, 15);
INSERT INTO parent VALUES (1, 20);
UPDATE parent SET b = (b + 10) % 30;
SELECT tableoid::regclass, * FROM parent ORDER BY a;

-- From PostgreSQL 17 on, a partition takes its parent's access method rather than the default.
DO $$
BEGIN
    IF current_setting('server_version_num')::int < 170000 THEN
        RETURN;
    END IF;
    EXECUTE 'CREATE TABLE wide_parent (a int, b int) PARTITION BY LIST (a) USING widecol';
    CREATE TABLE wide_child PARTITION OF wide_parent FOR VALUES IN (1) WITH (partition_key = 'b');
    ASSERT (SELECT reloptions FROM pg_class WHERE relname = 'wide_child') = '{partition_key=b}';

    ALTER TABLE wide_parent SET ACCESS METHOD heap;
    SET LOCAL default_table_access_method = widecol;
    BEGIN
        CREATE TABLE heap_child PARTITION OF wide_parent DEFAULT WITH (partition_key = 'b');
        ASSERT false, 'a heap table took an option of widecol';
    EXCEPTION WHEN invalid_parameter_value THEN
    END;
    DROP TABLE wide_parent;
END $$;

\i sql/include/cleanup.sql
