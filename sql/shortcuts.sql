-- Which queries aggregate in batches, and which read only the first rows of each partition.
\i sql/include/setup.sql

CREATE TABLE t (p int, c int, v float8, PRIMARY KEY (p, c)) USING widecol;
INSERT INTO t SELECT g % 20, g, g FROM generate_series(1, 20000) g;
CALL flush('t');
ANALYZE t;

-- The shortcuts in a plan, and how many rows its scan returned.
CREATE FUNCTION shortcuts(query text, OUT batches bool, OUT quota text, OUT scanned numeric)
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
    scan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    scan := jsonb_path_query_first(plan, '$.** ? (@."Custom Plan Provider" == "WidecolScan")');
    batches := plan @? '$.** ? (@."Custom Plan Provider" == "WidecolAggregate")';
    quota := scan ->> 'Rows per Partition';
    scanned := trim_scale((scan ->> 'Actual Rows')::numeric);
END $$;

SET plan_cache_mode = force_generic_plan;
PREPARE newest (int) AS SELECT * FROM t WHERE p IN (1, 2, 3) ORDER BY c DESC LIMIT $1;
SELECT s.*, query FROM unnest(ARRAY[
    'SELECT p, avg(v), max(v) FROM t GROUP BY p HAVING count(*) > 1',
    'SELECT count(*) FROM t WHERE v > 15000 AND c % 2 = 0',
    'SELECT count(DISTINCT v) FROM t',
    'SELECT array_agg(v) FROM t WHERE p = 1',
    'SELECT sum(random()) FROM t',
    'SELECT DISTINCT p FROM t',
    'SELECT DISTINCT ON (p) * FROM t WHERE v < 5000 ORDER BY p, c DESC',
    'SELECT DISTINCT ON (p) * FROM t ORDER BY p, v',
    'SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY p ORDER BY c DESC) n FROM t) s WHERE n <= 3',
    'SELECT * FROM (SELECT *, row_number() OVER w n, count(*) OVER w FROM t WINDOW w AS (PARTITION BY p)) s WHERE n <= 3',
    'SELECT * FROM t ORDER BY c LIMIT 5 OFFSET 2',
    'SELECT * FROM t ORDER BY c FETCH FIRST 5 ROWS WITH TIES',
    'EXECUTE newest (50)',
    'EXECUTE newest (NULL)']) query, shortcuts(query) s;

-- Each loop starts afresh.
SELECT g, (SELECT sum(v) FROM t WHERE p = g), (SELECT count(*) FROM t WHERE c <= g),
       (SELECT sum(c) FROM (SELECT c FROM t ORDER BY c LIMIT g) s)
FROM generate_series(1, 3) g;

\i sql/include/cleanup.sql
