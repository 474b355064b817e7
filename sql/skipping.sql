-- Scans skip row groups and runs by their bounds. Nothing that is skipped may change an answer.
CREATE TABLE reinserted (k int PRIMARY KEY, v int) USING widecol WITH (token_ranges = 1);
INSERT INTO reinserted SELECT g, g FROM generate_series(1, 5000) g;
SELECT widecol.flush('reinserted');

-- The second run holds only the new row, which must go on hiding the deleted one in the first.
DELETE FROM reinserted WHERE k = 1;
INSERT INTO reinserted VALUES (1, 1000000);
UPDATE reinserted SET v = 2000000 WHERE k = 2;
SELECT widecol.flush('reinserted');
SELECT * FROM reinserted WHERE v <= 3;
DELETE FROM reinserted WHERE k = 3;
INSERT INTO reinserted VALUES (3, 3000000);
SELECT widecol.flush('reinserted');
SELECT runs FROM widecol.ranges WHERE relation = 'reinserted'::regclass;
SELECT * FROM reinserted WHERE v <= 4;

-- A run written while a column was dropped outlives the rollback.
CREATE TABLE undropped (k int PRIMARY KEY, f8 float8, f4 float4) USING widecol;
INSERT INTO undropped SELECT g, -g, -g FROM generate_series(1, 5000) g;
BEGIN;
ALTER TABLE undropped DROP f8, DROP f4;
SELECT widecol.flush('undropped');
ROLLBACK;
SELECT count(*) FROM undropped WHERE f8 < -4000;
SELECT count(*) FROM undropped WHERE f4 = -7;

-- Rows written before a column was added have its default, which their row group does not list.
ALTER TABLE undropped ADD added int DEFAULT 42;
INSERT INTO undropped VALUES (0, 0, 0, 7);
SELECT widecol.compact('undropped');
SELECT count(*) FROM undropped WHERE added = 42;

-- A type can change its order without a rewrite.
CREATE TABLE retyped (k int PRIMARY KEY, v oid) USING widecol;
INSERT INTO retyped VALUES (1, 4294967295);
SELECT widecol.flush('retyped');
ALTER TABLE retyped ALTER v TYPE int;
SELECT * FROM retyped WHERE v < 0;

-- The latest rows of a partition come from the latest run, and the others are not opened.
CREATE TABLE series (k int, t int, PRIMARY KEY (k, t)) USING widecol WITH (token_ranges = 1);
INSERT INTO series SELECT g % 10, g FROM generate_series(1, 9000) g;
SELECT widecol.compact('series');
INSERT INTO series SELECT g % 10, g FROM generate_series(9001, 10000) g;
SELECT widecol.flush('series');
CREATE FUNCTION pg_temp.reading_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (ANALYZE, BUFFERS OFF, COSTS OFF, TIMING OFF, SUMMARY OFF) ' || query
    LOOP
        RETURN NEXT replace(line, '.00', '');
    END LOOP;
END $$;
SELECT pg_temp.reading_of('SELECT t FROM series WHERE k = 3 ORDER BY t DESC LIMIT 2');
SELECT t FROM series WHERE k = 3 AND t < 9020 ORDER BY t DESC LIMIT 4;
SELECT t FROM series WHERE k = 3 AND t > 8980 ORDER BY t LIMIT 4;

-- A run that is not open yet may hold the tombstone of the row that another is about to give.
DELETE FROM series WHERE k = 3 AND t IN (9993, 9973, 3);
SELECT widecol.flush('series');
SELECT t FROM series WHERE k = 3 ORDER BY t DESC LIMIT 2;
SELECT t FROM series WHERE k = 3 ORDER BY t LIMIT 2;

-- A lookup by key stops at the newest run that has the row.
CREATE TABLE edited (k int, t int, v int, PRIMARY KEY (k, t)) USING widecol WITH (token_ranges = 1);
INSERT INTO edited SELECT 1, g, 0 FROM generate_series(1, 100) g;
SELECT widecol.flush('edited');
UPDATE edited SET v = 1 WHERE t IN (10, 20);
SELECT widecol.flush('edited');
SELECT pg_temp.reading_of('SELECT v FROM edited WHERE k = 1 AND t = 10');
SELECT t, v FROM edited WHERE k = 1 AND t IN (10, 15, 20) ORDER BY t;

-- Unless an older run may have another row with that key.
CREATE TABLE repeated (k int, v int) USING widecol WITH (token_ranges = 1, partition_key = 'k');
INSERT INTO repeated SELECT g % 50, g FROM generate_series(1, 150) g;
SELECT widecol.flush('repeated');
UPDATE repeated SET v = -v WHERE v IN (1, 52);
SELECT v FROM repeated WHERE k = 1 LIMIT 5;
SELECT widecol.flush('repeated');
SELECT v FROM repeated WHERE k = 1 LIMIT 5;
SELECT v FROM repeated WHERE k = 2 LIMIT 5;

DROP TABLE reinserted, undropped, retyped, series, edited, repeated;
