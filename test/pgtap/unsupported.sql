-- What is not built yet says so, and leaves the table as it was.
BEGIN;
SELECT plan(11);

CREATE TABLE t (id int PRIMARY KEY, name text, at timestamptz) USING widecol;
INSERT INTO t VALUES (1, 'one');

SELECT throws_ok(statement, '0A000', NULL, statement)
FROM unnest(ARRAY[
    'CREATE INDEX ON t USING hash (name)',
    'CREATE INDEX ON t USING brin (at)',
    'ALTER TABLE t ADD EXCLUDE (name WITH =)',
    'CREATE TABLE u (id int PRIMARY KEY DEFERRABLE) USING widecol',
    $$CREATE TABLE u (id int PRIMARY KEY) USING widecol WITH (partitioner = 'ordered')$$,
    $$CREATE TABLE u (id int PRIMARY KEY) USING widecol WITH (on_duplicate = 'overwrite')$$,
    $$CREATE TABLE u (id int PRIMARY KEY) USING widecol WITH (ttl = '1 day')$$,
    $$ALTER TABLE t SET (ttl_column = 'at')$$]) statement;

CREATE TABLE indexed (id int PRIMARY KEY DEFERRABLE, name text) USING heap;
SELECT throws_ok('ALTER TABLE indexed SET ACCESS METHOD widecol', '0A000', NULL,
    'converting a table that has a deferrable key');

SELECT results_eq('SELECT id, name FROM t', $$VALUES (1, 'one')$$, 'the table is as it was');
SELECT is_empty($$SELECT * FROM widecol.verify('t')$$, 'and sound');

SELECT * FROM finish();
ROLLBACK;
