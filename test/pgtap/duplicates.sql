-- A duplicate key is error 23505 wherever the older row lies, and a failed COPY leaves nothing.
SELECT plan(19);

SET widecol.memtable_size = '64kB';
CREATE TABLE t (p int, c int, v text, PRIMARY KEY (p, c)) USING widecol;

-- A COPY of 30,000 good rows, enough for many flushes, and then one more line.
CREATE FUNCTION pg_temp.copy_ending_in(last_line text) RETURNS text
RETURN format('COPY t FROM PROGRAM %L (FORMAT csv)',
              format('seq -f "2,%%.0f,some text to fill the memtable" 30000; echo %s', last_line));

INSERT INTO t VALUES (1, 1, 'first');
PREPARE duplicate AS INSERT INTO t VALUES (1, 1, 'second');
SELECT throws_ok('duplicate', '23505', 'duplicate key value violates unique constraint "t_pkey"',
    'the older row is in the memtable');
SELECT lives_ok($$SELECT widecol.flush('t')$$, 'flush');
SELECT throws_ok('duplicate', '23505', NULL, 'the older row is in a run');
INSERT INTO t SELECT 1, c, 'later' FROM generate_series(2, 20000) c;
SELECT throws_ok('duplicate', '23505', NULL, 'the older row is under newer runs');
VACUUM (FREEZE) t;
SELECT throws_ok('duplicate', '23505', NULL, 'the older row is frozen');
SELECT throws_ok($$INSERT INTO t VALUES (3, 1), (3, 1)$$, '23505', NULL, 'both are in one statement');
SELECT throws_ok('UPDATE t SET c = 1 WHERE p = 1 AND c = 2', '23505', NULL, 'an update makes one');
DELETE FROM t WHERE p = 1;
SELECT lives_ok('duplicate', 'a deleted key is free');

SELECT throws_ok(pg_temp.copy_ending_in(last_line), code, NULL, 'COPY ends in ' || fault)
FROM (VALUES ('2,oops,x', '22P02', 'a malformed number'),
             ('2,,x', '23502', 'a null key'),
             ('2,0,x,y', '22P04', 'an extra column'),
             ('2,30000,x', '23505', 'the key of the line before'),
             ('2,1,x', '23505', 'the key of its first line'),
             ('1,1,x', '23505', 'the key of an older row')) cases (last_line, code, fault);
SELECT results_eq('TABLE t', $$VALUES (1, 1, 'second')$$, 'those left no row');
SELECT lives_ok($$SELECT widecol.compact('t')$$, 'compact');
SELECT is(sum(rows)::int, 1, 'and after a compaction nothing of them is stored')
FROM widecol.ranges WHERE relation = 't'::regclass;
SELECT lives_ok(pg_temp.copy_ending_in('2,0,x'), 'their keys are free');
SELECT is_empty($$SELECT * FROM widecol.verify('t')$$, 'the table is sound');

DROP TABLE t;
SELECT * FROM finish();
