-- TABLESAMPLE picks among the rows that the snapshot sees, wherever they lie.
\i sql/include/setup.sql

CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
SELECT count(*) FROM t TABLESAMPLE SYSTEM (100);
SELECT count(*) FROM t TABLESAMPLE BERNOULLI (100);
INSERT INTO t SELECT g % 7, g, g FROM generate_series(1, 30000) g;
CALL flush('t');
DELETE FROM t WHERE c % 3 = 0;
UPDATE t SET v = -v WHERE c % 5 = 0;

SELECT (SELECT (count(*), sum(v)) FROM t TABLESAMPLE SYSTEM (100)) = (count(*), sum(v)) AS system,
       (SELECT (count(*), sum(v)) FROM t TABLESAMPLE BERNOULLI (100)) = (count(*), sum(v)) AS bernoulli
FROM t;
SELECT count(*) FROM t TABLESAMPLE SYSTEM (0);
SELECT count(*) BETWEEN 4000 AND 8000 AS about_a_third, count(DISTINCT p) AS partitions
FROM t TABLESAMPLE SYSTEM (30) REPEATABLE (1);
SELECT count(*) BETWEEN 1800 AND 2200 AS about_a_tenth, count(*) = count(DISTINCT c) AS distinct_rows
FROM t TABLESAMPLE BERNOULLI (10) REPEATABLE (1);

-- A seed gives the same rows after a compaction, and on each loop.
CREATE TABLE before USING heap AS SELECT * FROM t TABLESAMPLE SYSTEM (10) REPEATABLE (7);
CALL compact('t');
CREATE VIEW after AS SELECT * FROM t TABLESAMPLE SYSTEM (10) REPEATABLE (7);
SELECT differences('before', 'after');
SELECT percent, (SELECT count(*) FROM t TABLESAMPLE BERNOULLI (percent))
FROM unnest('{100,0,100}'::int[]) percent;

-- Sampled rows can be locked and changed.
WITH gone AS (DELETE FROM t WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM t TABLESAMPLE SYSTEM (10) REPEATABLE (7) FOR UPDATE)) RETURNING *)
SELECT count(*) FROM gone FULL JOIN before USING (p, c, v) WHERE gone.p IS NULL OR before.p IS NULL;

\i sql/include/cleanup.sql
