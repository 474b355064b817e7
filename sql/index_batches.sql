-- Index entries that are sorted by a build, or wait in a statement's batch.
\i sql/include/setup.sql
SET enable_seqscan = off;

CREATE TABLE wide (p int, c int, v int, tag text, pad char(9000), PRIMARY KEY (p, c)) USING widecol;
CREATE TABLE twin (LIKE wide INCLUDING ALL);
CALL on_both($$INSERT INTO @ SELECT g % 500, g, g * 7919 % 3001, 'same prefix ' || md5((g % 999)::text),
                      CASE WHEN g % 20000 = 0 THEN 'x' END FROM generate_series(1, 60000) g$$);

-- Many runs for each range, versions with equal entries, and values far longer than their keys.
SET maintenance_work_mem = '1MB';
BEGIN;
CALL on_both('UPDATE @ SET tag = NULL WHERE c % 10 = 0');
CREATE INDEX ON wide (v);
CREATE INDEX ON wide (tag, v) WITH (scope = 'global');
CREATE INDEX ON wide (pad);
COMMIT;
CREATE INDEX CONCURRENTLY ON wide (c);
RESET maintenance_work_mem;
SELECT * FROM widecol.verify('wide');

CREATE FUNCTION agree(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT (count(*), sum(c))::text FROM %I WHERE ' || condition;
    found text;
    expected text;
BEGIN
    EXECUTE format(query, 'wide') INTO found;
    EXECUTE format(query, 'twin') INTO expected;
    RETURN CASE WHEN found = expected THEN found ELSE found || ' is not ' || expected END;
END $$;
SELECT condition, agree(condition)
FROM unnest(ARRAY['v = 17', 'v = -1', 'v IN (0, 3000)', 'v BETWEEN 5 AND 7', 'c = 31234',
                  $$tag = 'same prefix ' || md5('5')$$, 'tag IS NULL AND v = 10',
                  $$pad = 'x'$$]) condition;

-- A function sees the rows that its statement has written so far.
CREATE FUNCTION count_of(wanted int) RETURNS bigint VOLATILE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM wide WHERE v = wanted);
END $$;
INSERT INTO wide SELECT 1000, g, -5, count_of(-5) FROM generate_series(1, 4) g RETURNING c, tag;

-- So does a cursor that an earlier call opened.
CREATE FUNCTION open_or_fetch(n int) RETURNS text VOLATILE LANGUAGE plpgsql AS $$
DECLARE
    found_rows refcursor := 'found_rows';
    total bigint;
BEGIN
    IF n = 1 THEN
        OPEN found_rows FOR SELECT count(*) FROM wide WHERE v = -7;
    ELSIF n = 4 THEN
        FETCH found_rows INTO total;
    END IF;
    RETURN total;
END $$;
INSERT INTO wide SELECT 1004, g, -7, open_or_fetch(g) FROM generate_series(1, 4) g RETURNING c, tag;

-- The batches of many partitions share one limit.
CREATE TABLE parted (k int, v int) PARTITION BY HASH (k);
CREATE INDEX ON parted (v);
DO $$
BEGIN
    FOR n IN 0 .. 49 LOOP
        EXECUTE format('CREATE TABLE part_%s PARTITION OF parted
                        FOR VALUES WITH (MODULUS 50, REMAINDER %1$s) USING widecol', n);
    END LOOP;
END $$;
WITH added AS (
    INSERT INTO parted SELECT g, g FROM generate_series(1, 90000) g RETURNING
        CASE WHEN k = 90000 THEN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts
                                  WHERE name = 'widecol pending entries') END AS bytes)
SELECT max(bytes) < 25e6 AS bounded FROM added;

-- Those of a failed subtransaction are gone, and those around it stay.
CREATE FUNCTION try_to_insert(n int) RETURNS int VOLATILE LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO wide SELECT 1001, g, -6 / (3 - g) FROM generate_series(1, 3) g;
    RETURN n;
EXCEPTION WHEN division_by_zero THEN
    RETURN n;
END $$;
INSERT INTO wide SELECT 1002, try_to_insert(g), -6 FROM generate_series(1, 3) g;
COPY wide (p, c, v) FROM stdin;
1003	1	-6
1003	2	-6
\.
SELECT p, c FROM wide WHERE v = -6 ORDER BY p, c;
SELECT * FROM widecol.verify('wide');

RESET enable_seqscan;
\i sql/include/cleanup.sql
