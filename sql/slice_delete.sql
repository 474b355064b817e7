-- A DELETE of a partition, or of a slice of one, writes one range tombstone.
\i sql/include/setup.sql

CREATE TABLE twin (p int, c int, v int, PRIMARY KEY (p, c)) USING heap;
CREATE TABLE wide (LIKE twin INCLUDING ALL) USING widecol;
CALL on_both('INSERT INTO @ SELECT g % 10, g, g FROM generate_series(1, 10000) g');
CALL flush('wide');
CALL on_both('UPDATE @ SET v = -v WHERE c % 7 = 0');

-- How many rows a statement deletes, and how many entries it adds to the log.
CREATE FUNCTION effect(statement text, OUT deleted bigint, OUT entries bigint) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE replace(statement, '@', 'twin');
    entries := (SELECT sum(writes) FROM widecol.ranges WHERE relation = 'wide'::regclass);
    EXECUTE replace(statement, '@', 'wide');
    GET DIAGNOSTICS deleted = ROW_COUNT;
    entries := (SELECT sum(writes) FROM widecol.ranges WHERE relation = 'wide'::regclass) - entries;
END $$;

SELECT statement, e.* FROM unnest(ARRAY[
    'DELETE FROM @ WHERE p = 1',
    'DELETE FROM @ WHERE p = 1',
    'DELETE FROM @ WHERE p IN (2, 3) AND c BETWEEN 1000 AND 2999',
    'DELETE FROM @ WHERE p = 2 AND c < 4000',
    'DELETE FROM @ WHERE p = 4 AND c < 100',
    'DELETE FROM @ WHERE p = 5 AND v > 0',
    'DELETE FROM @ WHERE p = 6 RETURNING c']) statement, effect(statement) e;
SELECT differences('wide', 'twin'), (SELECT count(*) FROM wide WHERE p = 2),
       (SELECT max(c) FROM wide WHERE p = 3 AND c < 2500);

-- The keys are free again, and the new rows are not covered.
CALL on_both('INSERT INTO @ SELECT 1, g, 0 FROM generate_series(1, 500) g');
INSERT INTO wide VALUES (1, 11, 0);
BEGIN;
SAVEPOINT before;
DELETE FROM wide WHERE p = 1;
ROLLBACK TO before;
CALL on_both('UPDATE @ SET v = 1 WHERE p = 1 AND c < 50');
CALL on_both('DELETE FROM @ WHERE p = 1 AND c > 20');
CALL on_both('INSERT INTO @ VALUES (1, 21, 2), (1, 1001, 2)');
COMMIT;
SELECT differences('wide', 'twin');

-- An index, a rewrite and a compaction each leave the deleted rows out.
BEGIN;
CREATE UNIQUE INDEX ON wide (v) WHERE p = 3;
SET LOCAL enable_seqscan = off;
SELECT count(*) FROM wide WHERE p = 3 AND v IN (1003, 3013);
SELECT * FROM effect('DELETE FROM @ WHERE p = 7');
ALTER TABLE wide SET (clustering_key = 'c DESC');
SELECT differences('wide', 'twin');
ROLLBACK;
CALL compact('wide');
SELECT differences('wide', 'twin'), sum(rows) = (SELECT count(*) FROM twin) AS counted
FROM widecol.ranges WHERE relation = 'wide'::regclass;

-- Whatever needs the rows gets them.
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE VIEW front AS TABLE wide;
CREATE TRIGGER keep INSTEAD OF DELETE ON front FOR EACH ROW EXECUTE FUNCTION keep();
DELETE FROM front WHERE p = 8;
CREATE TRIGGER keep BEFORE DELETE ON wide FOR EACH ROW EXECUTE FUNCTION keep();
DELETE FROM wide WHERE p = 8;
DROP TRIGGER keep ON wide;
CREATE FUNCTION report() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% rows are gone', (SELECT count(*) FROM gone);
    RETURN NULL;
END $$;
CREATE TRIGGER report AFTER DELETE ON wide REFERENCING OLD TABLE AS gone
    EXECUTE FUNCTION report();
DELETE FROM wide WHERE p = 8;

\i sql/include/cleanup.sql
