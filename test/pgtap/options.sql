-- Table options are kept, and bad ones give an error that names the cause and has a hint.
BEGIN;
SELECT plan(32);

CREATE FUNCTION refused(statement text, code text, cause text, description text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN fail(description) || E'\n' || diag('no error');
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    IF SQLSTATE = code AND strpos(SQLERRM, cause) > 0 AND hint <> '' THEN
        RETURN pass(description);
    END IF;
    RETURN fail(description) || E'\n' || diag(format('%s: %s; hint: %L', SQLSTATE, SQLERRM, hint));
END $$;

CREATE FUNCTION table_with(options text) RETURNS text
RETURN format('CREATE TABLE bad (a int, b int, c int, PRIMARY KEY (a, b)) USING widecol WITH (%s)',
              options);

CREATE FUNCTION option_of(relation regclass, name text) RETURNS text
RETURN (SELECT option_value FROM pg_class, pg_options_to_table(reloptions)
        WHERE oid = relation AND option_name = name);

CREATE TABLE plain (a int, b int, c int, PRIMARY KEY (a, b, c)) USING widecol;
SELECT is(option_of('plain', 'partition_key'), 'a', 'the partition key defaults to the first column');
SELECT matches(option_of('plain', 'clustering_key'), '^b( ASC)?, c( ASC)?$', 'and the rest cluster');

CREATE TABLE readings (sensor int, day date, ts timestamptz, PRIMARY KEY (sensor, day, ts))
    USING widecol WITH (partition_key = 'sensor, day', clustering_key = 'ts DESC');
SELECT is(option_of('readings', 'partition_key'), 'sensor, day', 'partition_key is kept');
SELECT is(option_of('readings', 'clustering_key'), 'ts DESC', 'clustering_key is kept');
ALTER TABLE readings RENAME ts TO "Taken at";
SELECT is(option_of('readings', 'clustering_key'), '"Taken at" DESC', 'it follows RENAME COLUMN');
ALTER TABLE readings SET (autovacuum_enabled = off);
SELECT is(option_of('readings', 'autovacuum_enabled'), 'off', 'PostgreSQL''s options work too');
SELECT is(option_of('readings', 'partition_key'), 'sensor, day', 'and leave ours in place');

SELECT refused(table_with($$partiton_key = 'a'$$), '22023', 'partiton_key', 'an unknown option');
SELECT refused('ALTER TABLE plain SET (colour = 1)', '22023', 'colour', 'an unknown option in ALTER');
SELECT refused(table_with($$partition_key = 'nope'$$), '42703', 'nope', 'a missing partition column');
SELECT refused(table_with($$partition_key = 'a', clustering_key = 'nope DESC'$$), '42703', 'nope',
    'a missing clustering column');
SELECT refused($$ALTER TABLE plain SET (partition_key = 'nope')$$, '42703', 'nope',
    'a missing column in ALTER');
SELECT refused($$CREATE TABLE bad (k point) USING widecol WITH (partition_key = 'k')$$,
    '0A000', 'point', 'a key type with no order');
SELECT refused('CREATE TABLE bad (k jsonb PRIMARY KEY) USING widecol', '0A000', 'jsonb',
    'a key type that btree could index and widecol cannot encode');

SELECT throws_ok(table_with(options), '22023', NULL, options)
FROM unnest(ARRAY[
    'token_ranges = 0', 'token_ranges = 257', $$token_ranges = 'many'$$, $$partitioner = 'md5'$$,
    $$on_duplicate = 'ignore'$$, $$partition_key = ''$$, $$partition_key = 'a,'$$,
    $$partition_key = 'a DESC'$$, $$partition_key = 'a', clustering_key = 'b SIDEWAYS'$$]) options;
SELECT throws_ok(table_with($$partition_key = 'a', clustering_key = 'c'$$));
SELECT throws_ok(table_with($$partition_key = 'a, b', clustering_key = 'b'$$));
SELECT throws_ok($$CREATE TABLE bad (a int) USING heap WITH (partition_key = 'a')$$, '22023', NULL,
    'a heap table does not take our options');
SELECT hasnt_table('bad', 'no refused table was created');

SELECT lives_ok(table_with($$partitioner = 'murmur3', on_duplicate = 'error'$$),
    'the defaults can be spelled out');

SELECT throws_ok($$SET widecol.memtable_size = '63kB'$$, '22023', NULL, 'memtable_size has a floor');
SELECT lives_ok($$SET LOCAL widecol.memtable_size = '64kB'$$, 'which is 64kB');
SELECT throws_ok('SET widecol.workers = 3', '55P02', NULL, 'workers changes only on reload');
SELECT throws_ok($$SET widecol.memtable_memory = '8MB'$$, '55P02', NULL,
    'memtable_memory changes only on restart');

SELECT * FROM finish();
ROLLBACK;
