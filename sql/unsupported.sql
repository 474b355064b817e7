-- What is not built yet says so, with a hint, and leaves nothing behind.
\i sql/include/setup.sql

CREATE TABLE t (k int PRIMARY KEY, v int) USING widecol;
INSERT INTO t VALUES (1, 1);

CREATE INDEX CONCURRENTLY ON t USING hash (v);
\echo :SQLSTATE
SELECT indexrelid::regclass FROM pg_index WHERE indrelid = 't'::regclass;
CREATE TABLE refused (k int PRIMARY KEY DEFERRABLE) USING widecol;

-- An index may also come from a parent, or from the table's time as a heap.
CREATE TABLE parent (k int) PARTITION BY LIST (k);
CREATE INDEX ON parent USING brin (k);
CREATE TABLE refused PARTITION OF parent DEFAULT USING widecol;
CREATE TABLE indexed (k int PRIMARY KEY DEFERRABLE) USING heap;
ALTER TABLE indexed SET ACCESS METHOD widecol;

ALTER TABLE t SET (partitioner = 'ordered');
ALTER TABLE t SET (on_duplicate = 'overwrite');
ALTER TABLE t SET (ttl = '1 day');
ALTER TABLE t SET (write_times);

SELECT xmin FROM t;
DELETE FROM t RETURNING xmax;
SELECT * FROM t WHERE ctid < '(10,0)';

-- A change of key is complete only when its statement ends, which is after event triggers.
CREATE FUNCTION fill_new_table() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO refused VALUES (1), (1);
END $$;
CREATE EVENT TRIGGER fill ON ddl_command_end WHEN TAG IN ('CREATE TABLE')
    EXECUTE FUNCTION fill_new_table();
CREATE TABLE refused (k int PRIMARY KEY) USING widecol;
DROP EVENT TRIGGER fill;

CREATE DOMAIN code AS int;
CREATE TABLE coded (k code PRIMARY KEY, v int) USING widecol;
BEGIN;
DECLARE reading CURSOR FOR SELECT v FROM coded;
DROP DOMAIN code CASCADE;
ROLLBACK;

SELECT options_of('t'), * FROM t;

\i sql/include/cleanup.sql
