-- Values of any type and size read back as written, from the memtable and from runs.
\i sql/include/setup.sql

CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE pair AS (n int, s text);
CREATE TABLE twin (
    k int PRIMARY KEY, flag bool, small int2, big int8, single float4, double float8,
    exact numeric, words text, padded char(4), bytes bytea, label name, letter "char", id uuid,
    day date, moment timestamptz, clock timetz, span interval, address inet, hardware macaddr,
    place point, shape polygon, bits varbit, document jsonb, lexemes tsvector, numbers int[],
    bounds int4range, vector int2vector, item tid, feeling mood, nested pair[]) USING heap;
CREATE TABLE wide (LIKE twin INCLUDING INDEXES) USING widecol;

INSERT INTO twin
SELECT g, g % 3 = 0, g - 500, hashint8extended(g, 0), g / 7.0, g / 100.0,
    round(g / 3.0, g % 5), repeat('x', g % 200), g % 100, int4send(g), 'n' || g, chr(65 + g % 26),
    md5(g::text)::uuid, date '2020-01-01' + g, to_timestamp(g * 60), '12:00+03', g * interval '1h',
    inet '10.0.0.0' + g, '08:00:2b:01:02:03', point(g, -g), polygon(box(point(0, 0), point(g, g))),
    g::bit(11), jsonb_build_object('g', g), to_tsvector('simple', 'word ' || g), ARRAY[g, NULL],
    int4range(0, g), '1 2', format('(%s,1)', g)::tid, (enum_range(NULL::mood))[1 + g % 2],
    ARRAY[(g, 'p')::pair]
FROM generate_series(1, 1000) g;
INSERT INTO twin (k) SELECT generate_series(1001, 1100);
INSERT INTO twin (k, small, big, single, double, exact, words, bytes, day, moment, numbers) VALUES
    (-1, -32768, -9223372036854775808, '-0', '-0', '1.00', '', '', '-infinity', '-infinity', '{}'),
    (-2, 32767, 9223372036854775807, 'NaN', 'NaN', 'NaN', ' ', '\x00', 'infinity', 'infinity',
     '[3:3]={1}'),
    (-3, 0, 0, '1e-45', '-Infinity', 'Infinity', NULL, NULL, NULL, NULL, '{{1},{2}}');

INSERT INTO wide TABLE twin;
SELECT differences('wide', 'twin');
CALL flush('wide');
SELECT differences('wide', 'twin');
CALL on_both('UPDATE @ SET words = NULL, double = -double WHERE k % 10 = 0');
CALL compact('wide');
SELECT differences('wide', 'twin');
DROP TABLE wide, twin;

-- Values of megabytes, which must outlive the TOAST table that they came from.
CREATE TABLE twin (k int PRIMARY KEY, n int, body text) USING heap;
CREATE TABLE wide (k int PRIMARY KEY, n int, body text) USING widecol;
INSERT INTO twin SELECT 1, 0, string_agg(md5(g::text), '') FROM generate_series(1, 100000) g;
INSERT INTO twin VALUES (2, 0, repeat('abc', 2000000)), (3, 0, 'small');
INSERT INTO wide TABLE twin;
ALTER TABLE twin SET UNLOGGED;
SELECT differences('wide', 'twin');
CALL on_both('UPDATE @ SET n = 1');
CALL compact('wide');
SELECT differences('wide', 'twin');
SELECT k, n, length(body) FROM wide ORDER BY k;

-- A key has a limit, but a lookup beyond it just finds nothing.
CREATE TABLE long_keys (k text PRIMARY KEY) USING widecol;
INSERT INTO long_keys VALUES (repeat('k', 7990));
INSERT INTO long_keys VALUES (repeat('k', 7991));
\echo :SQLSTATE
CALL flush('long_keys');
SELECT length(k) FROM long_keys WHERE k IN (repeat('k', 7990), repeat('k', 50000));

CREATE TABLE computed (
    k int GENERATED ALWAYS AS IDENTITY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED,
    PRIMARY KEY (twice, k)) USING widecol;
INSERT INTO computed (n) VALUES (5) RETURNING *;
UPDATE computed SET n = 6;
SELECT * FROM computed WHERE twice = 12;

-- The fewest columns, and the most.
CREATE TABLE no_columns () USING widecol;
INSERT INTO no_columns SELECT FROM generate_series(1, 3);
CALL flush('no_columns');
ALTER TABLE no_columns ADD n int DEFAULT 7;
TABLE no_columns;

SELECT format('CREATE TABLE all_columns (%s, PRIMARY KEY (c1600)) USING widecol',
              string_agg(format('c%s int2', g), ', ')) AS statement
FROM generate_series(1, 1600) g \gset
:statement;
INSERT INTO all_columns (c1, c1600) SELECT -g, g FROM generate_series(1, 100) g;
UPDATE all_columns SET c800 = 8 WHERE c1600 = 5;
CALL compact('all_columns');
SELECT sum(c1), sum(c800), count(c1599), sum(c1600) FROM all_columns;

\i sql/include/cleanup.sql
