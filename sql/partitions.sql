-- widecol tables as partitions, and rows that move between them.
\i sql/include/setup.sql

CREATE TABLE wide (k int, day int, v text, PRIMARY KEY (k, day), UNIQUE (v, day))
    PARTITION BY RANGE (day);
CREATE TABLE twin (LIKE wide INCLUDING INDEXES) USING heap;
CREATE TABLE early PARTITION OF wide FOR VALUES FROM (0) TO (10) USING widecol;
CREATE TABLE middle PARTITION OF wide FOR VALUES FROM (10) TO (20) PARTITION BY HASH (day);
CREATE TABLE middle_0 PARTITION OF middle FOR VALUES WITH (MODULUS 2, REMAINDER 0) USING widecol;
CREATE TABLE middle_1 PARTITION OF middle FOR VALUES WITH (MODULUS 2, REMAINDER 1) USING heap;
CREATE TABLE late (gone int, v text, day int NOT NULL, k int NOT NULL) USING widecol;
ALTER TABLE late DROP gone;
ALTER TABLE wide ATTACH PARTITION late DEFAULT;

CALL on_both('INSERT INTO @ SELECT g, g % 30, g FROM generate_series(1, 3000) g');
CALL flush('late');
CALL on_both('UPDATE @ SET day = (day + 13) % 30 WHERE k % 4 = 0');
CALL on_both($$INSERT INTO @ SELECT g, g % 30, 'new' || g FROM generate_series(2900, 3100) g
               ON CONFLICT (k, day) DO UPDATE SET v = excluded.v$$);
CALL on_both($$INSERT INTO @ SELECT -g, g % 30, g FROM generate_series(1, 100) g
               ON CONFLICT (v, day) DO UPDATE SET k = excluded.k$$);
CALL on_both('MERGE INTO @ USING generate_series(101, 200) g ON k = g
              WHEN MATCHED AND day < 5 THEN DELETE WHEN MATCHED THEN UPDATE SET day = 30 - day');
SELECT differences('wide', 'twin'), count(*) FROM wide;

-- A row that moves is deleted and inserted, and must not meet either key where it lands.
COPY wide FROM stdin;
5001	1	a
5001	21	b
5002	22	a
\.
SELECT sqlstate_of('UPDATE wide SET day = 21 WHERE (k, day) = (5001, 1)') AS by_key,
    sqlstate_of('UPDATE wide SET day = 22 WHERE (k, day) = (5001, 1)') AS by_index;
CREATE FUNCTION report_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% on %: % to %', TG_OP, TG_TABLE_NAME, OLD, NEW;
    RETURN NULL;
END $$;
CREATE FUNCTION report_tables() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% to %', (SELECT array_agg(o) FROM old_rows o),
        (SELECT array_agg(n) FROM new_rows n);
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER each_row AFTER INSERT OR UPDATE OR DELETE ON wide INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION report_row();
CREATE TRIGGER whole AFTER UPDATE ON wide REFERENCING OLD TABLE old_rows NEW TABLE new_rows
    EXECUTE FUNCTION report_tables();
BEGIN;
UPDATE wide SET day = 23 WHERE (k, day) = (5001, 1) RETURNING tableoid::regclass, *;
UPDATE wide SET day = 2 WHERE (k, day) = (5001, 23) RETURNING tableoid::regclass, *;
COMMIT;
DROP TRIGGER each_row ON wide;
DELETE FROM wide WHERE k > 5000;

-- A new partition's bounds are checked against the rows of the default one.
CREATE TABLE refused PARTITION OF wide FOR VALUES FROM (20) TO (25) USING widecol;
ALTER TABLE wide DETACH PARTITION late;
ALTER TABLE wide DETACH PARTITION early CONCURRENTLY;
ALTER TABLE wide ATTACH PARTITION early FOR VALUES FROM (0) TO (5);
ALTER TABLE wide ATTACH PARTITION early FOR VALUES FROM (0) TO (10);
ALTER TABLE wide ATTACH PARTITION late FOR VALUES FROM (20) TO (30);
CALL on_both('ALTER TABLE @ ALTER k TYPE bigint, ADD n int DEFAULT 1');
VACUUM ANALYZE wide;
SELECT differences('wide', 'twin'), reltuples FROM pg_class WHERE oid = 'wide'::regclass;

\i sql/include/cleanup.sql
