-- The ranges cover the ring, each has one owner, and locate, token and ranges agree.
BEGIN;
SELECT plan(19);

CREATE TABLE by_default (id int PRIMARY KEY) USING widecol;
CREATE TABLE one (id int PRIMARY KEY) USING widecol WITH (token_ranges = 1);
CREATE TABLE seven (name text, day date, n int, PRIMARY KEY (name, day, n))
    USING widecol WITH (partition_key = 'name, day', token_ranges = 7);
CREATE TABLE most (id int PRIMARY KEY) USING widecol WITH (token_ranges = 256);
CREATE TABLE keyless (n int) USING widecol;
CREATE TABLE on_heap (id int PRIMARY KEY) USING heap;

CREATE VIEW ring AS
SELECT *, lag(last_token) OVER (PARTITION BY relation ORDER BY first_token) AS previous_last
FROM widecol.ranges;

SELECT bag_eq(
    'SELECT relation::text, count(*)::int FROM ring GROUP BY 1',
    $$VALUES ('by_default', 4), ('one', 1), ('seven', 7), ('most', 256), ('keyless', 4)$$,
    'each widecol table has the ranges that it asked for, and a heap table has none');
SELECT results_eq(
    'SELECT DISTINCT min(first_token), max(last_token) FROM ring GROUP BY relation',
    'VALUES (-9223372036854775808, 9223372036854775807)',
    'every ring runs from the least token to the greatest');
SELECT is_empty(
    'SELECT * FROM ring WHERE first_token <> previous_last + 1 OR first_token > last_token',
    'with no gap and no overlap');
SELECT cmp_ok(max(width) / min(width), '<', 1.01, 'new ranges are equally wide')
FROM (SELECT last_token::numeric - first_token FROM ring WHERE relation = 'seven'::regclass) w (width);

SELECT is_empty(
    $$SELECT * FROM ring r WHERE (SELECT count(*) FROM widecol.workers WHERE worker = r.worker) <> 1$$,
    'each range has one owner');
SELECT results_eq(
    $$SELECT count(*)::int FROM ring WHERE relation = 'most'::regclass GROUP BY worker$$,
    'VALUES (128), (128)', 'the workers own equal shares');

CREATE TABLE keys AS
SELECT 'name ' || n AS name, date '2025-01-01' + n % 9 AS day FROM generate_series(1, 700) n;
CREATE VIEW located AS SELECT * FROM keys, widecol.locate('seven', name, day);

SELECT is(count(*), 700::bigint, 'locate gives one row for a key') FROM located;
SELECT is_empty('SELECT * FROM located WHERE token IS DISTINCT FROM widecol.token(name, day)',
    'locate agrees with token');
SELECT is_empty('SELECT * FROM located WHERE token NOT BETWEEN first_token AND last_token',
    'its range holds the token');
SELECT set_eq(
    'SELECT first_token, last_token, worker FROM located',
    $$SELECT first_token, last_token, worker FROM ring WHERE relation = 'seven'::regclass$$,
    'locate agrees with ranges');

INSERT INTO seven SELECT name, day, n FROM keys, generate_series(1, 3) n;
INSERT INTO keyless SELECT generate_series(1, 20000);
SELECT lives_ok($$SELECT widecol.compact('seven'), widecol.compact('keyless')$$, 'compact');
SELECT bag_eq(
    $$SELECT first_token, rows::bigint FROM ring WHERE relation = 'seven'::regclass$$,
    'SELECT first_token, 3 * count(*) FROM located GROUP BY 1',
    'rows are stored in the range that locate names');
SELECT is_empty(
    $$SELECT * FROM ring WHERE relation = 'seven'::regclass AND NOT (runs = 1 AND bytes > 0)$$,
    'a compacted range is one run');
SELECT bag_eq(
    $$SELECT first_token, (SELECT count(*) FROM seven
                           WHERE widecol.token(name, day) BETWEEN first_token AND last_token)
      FROM ring WHERE relation = 'seven'::regclass$$,
    'SELECT first_token, 3 * count(*) FROM located GROUP BY 1',
    'a token interval selects the rows of its range');
SELECT cmp_ok(min(rows)::int, '>', 0, 'rows with no key are spread over the ranges')
FROM ring WHERE relation = 'keyless'::regclass;

SELECT throws_ok($$SELECT * FROM widecol.locate('seven', 'a'::text)$$, '22023', NULL,
    'locate refuses a part of a key');
SELECT throws_ok($$SELECT * FROM widecol.locate('one', 1, 2)$$, '22023', NULL,
    'and too much of one');
SELECT throws_ok($$SELECT * FROM widecol.locate('on_heap', 1)$$, '42809', NULL,
    'and a heap table');

DROP TABLE most;
SELECT is(count(*), 16::bigint, 'a dropped table''s ranges are gone') FROM ring;

SELECT * FROM finish();
ROLLBACK;
