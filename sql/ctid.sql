-- A ctid names one version of a row for one transaction, which is all that the usual idioms need.
\i sql/include/setup.sql

CREATE TABLE t (v int) USING widecol;
INSERT INTO t SELECT g % 3 FROM generate_series(1, 9) g;
SELECT count(DISTINCT ctid) FROM (SELECT ctid FROM t UNION ALL SELECT ctid FROM t) twice;

DELETE FROM t WHERE ctid = ANY (ARRAY(SELECT ctid FROM t WHERE v = 0 LIMIT 2));
SELECT v, count(*) FROM t GROUP BY v ORDER BY v;
DELETE FROM t WHERE ctid NOT IN (SELECT min(ctid) FROM t GROUP BY v);
TABLE t ORDER BY v;
INSERT INTO t TABLE t;
DELETE FROM t a USING t b WHERE a.v = b.v AND a.ctid < b.ctid;
TABLE t ORDER BY v;

BEGIN;
INSERT INTO t VALUES (10) RETURNING ctid AS inserted \gset
CALL compact('t');
SELECT v, ctid = :'inserted' AS same FROM t WHERE v = 10;
UPDATE t SET v = 11 WHERE ctid = :'inserted' RETURNING ctid AS updated \gset
SELECT * FROM t WHERE ctid = :'inserted';
SELECT * FROM t WHERE ctid = :'updated';
COMMIT;

-- One from another transaction, or made up, is an error and never some other row.
SELECT sqlstate_of(format('DELETE FROM t WHERE ctid = %L', :'updated'));
SELECT * FROM t WHERE ctid = '(0,1)';

BEGIN;
DECLARE locking CURSOR FOR SELECT * FROM t WHERE v = 11 FOR UPDATE;
FETCH locking;
UPDATE t SET v = 12 WHERE CURRENT OF locking;
UPDATE t SET v = v + 1 WHERE CURRENT OF locking RETURNING *;
DELETE FROM t WHERE CURRENT OF locking RETURNING *;
COMMIT;

-- A trigger can tell its own row from the others.
CREATE FUNCTION count_others() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% others', (SELECT count(*) FROM t WHERE v = NEW.v AND ctid <> NEW.ctid);
    RETURN NULL;
END $$;
CREATE TRIGGER count_others AFTER INSERT OR UPDATE ON t
    FOR EACH ROW EXECUTE FUNCTION count_others();
INSERT INTO t VALUES (20);
UPDATE t SET v = 1 WHERE v = 20;

-- More of them than fit in work_mem.
SET work_mem = '64kB';
CREATE TABLE many (v int) USING widecol;
INSERT INTO many SELECT g % 5000 FROM generate_series(1, 10000) g;
DELETE FROM many WHERE ctid IN (SELECT max(ctid) FROM many GROUP BY v);
SELECT count(*), count(DISTINCT v) FROM many;

\i sql/include/cleanup.sql
