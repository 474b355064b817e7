-- Table options: their defaults, their spelling, and changing them.
\i sql/include/setup.sql

CREATE TABLE t (a int, b int, "Odd, ""name""" int, v int, PRIMARY KEY (a, b, "Odd, ""name"""))
    USING widecol;
INSERT INTO t VALUES (1, 1, 1, 1), (1, 2, 1, 2), (2, 1, 1, 3);
SELECT options_of('t');
ALTER TABLE t SET (clustering_key = ' "Odd, ""name"""asc ,B  Desc');
SELECT options_of('t');

-- The clustering key gives up columns to the partition key, and takes them back.
ALTER TABLE t SET (partition_key = 'a, b');
SELECT options_of('t');
ALTER TABLE t RESET (partition_key);
SELECT options_of('t');
ALTER TABLE t RESET (clustering_key);
SELECT options_of('t');
SELECT * FROM t WHERE a = 1 ORDER BY b;

-- PostgreSQL's options live beside ours, lock as on heap, and rewrite nothing.
SELECT pg_relation_filenode('t') AS file \gset
BEGIN;
ALTER TABLE t SET (autovacuum_enabled = off);
SELECT mode FROM pg_locks
WHERE relation = 't'::regclass AND pid = pg_backend_pid() AND mode LIKE '%Exclusive%';
COMMIT;
ALTER TABLE t SET (partition_key = 'a', write_times = false);
SELECT options_of('t'), pg_relation_filenode('t') = :file AS same_file;

-- Commands apply in order.
CREATE TABLE ordered (a int) USING widecol;
ALTER TABLE ordered SET (fillfactor = 50), SET (fillfactor = 60);
SELECT options_of('ordered');
ALTER TABLE ordered SET (fillfactor = 70), RESET (fillfactor), SET (partition_key = 'a');
SELECT options_of('ordered');

-- The number of ranges is taken up by the next file.
CREATE TABLE ranged (a int PRIMARY KEY) USING widecol WITH (token_ranges = 3);
INSERT INTO ranged VALUES (1);
ALTER TABLE ranged SET (token_ranges = 5);
SELECT count(*) FROM widecol.ranges WHERE relation = 'ranged'::regclass;
VACUUM FULL ranged;
SELECT count(*) FROM widecol.ranges WHERE relation = 'ranged'::regclass;

-- Without a primary key, the options only place rows, and even NULLs and duplicates.
CREATE TABLE loose (a int, b int) USING widecol WITH (partition_key = 'a', clustering_key = 'b');
INSERT INTO loose VALUES (1, 1), (1, 1), (1, NULL), (NULL, 1);
SELECT * FROM loose ORDER BY a, b;
ALTER TABLE loose RESET (partition_key);
SELECT options_of('loose'), count(*) FROM loose;

ALTER TABLE loose SET (clustering_key = 'b');
ALTER TABLE t SET (colour = 'red');
ALTER TABLE t SET (fillfactor = 1);
ALTER TABLE t SET (partition_key = 'missing');
ALTER TABLE t SET (partition_key = 'v');
ALTER TABLE t SET (partition_key = 'a DESC');
ALTER TABLE t SET (partition_key = '(a, b)');
ALTER TABLE t SET (clustering_key = 'a, b');
ALTER TABLE t SET (token_ranges = 0);
ALTER TABLE t SET (token_ranges = 1, token_ranges = 2);
ALTER TABLE t SET (write_times = 'sometimes');
ALTER TABLE t RESET (partition_key = 'a');
CREATE TABLE refused (a int) USING heap WITH (partition_key = 'a');
CREATE TABLE refused (a point) USING widecol WITH (partition_key = 'a');

CREATE ROLE regress_widecol_stranger;
GRANT USAGE ON SCHEMA scratch TO regress_widecol_stranger;
GRANT ALL ON t TO regress_widecol_stranger;
SET ROLE regress_widecol_stranger;
ALTER TABLE t SET (partition_key = 'b');
RESET ROLE;
DROP OWNED BY regress_widecol_stranger;
DROP ROLE regress_widecol_stranger;
SELECT options_of('t');

\i sql/include/cleanup.sql
