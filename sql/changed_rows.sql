-- A change reaches all of a row, and every copy of it.
\i sql/include/setup.sql

-- A key that is set to an equal value stays one row, and reads back as last written.
CREATE TABLE wide (k numeric, c float8, n int, PRIMARY KEY (k, c)) USING widecol;
CREATE TABLE twin (LIKE wide INCLUDING INDEXES) USING heap;
CALL on_both($$INSERT INTO @ VALUES (1.5, '-0', 1), (7.00, 0, 2)$$);
CALL flush('wide');
CALL on_both('UPDATE @ SET k = 1.500, c = 0 WHERE n = 1');
CALL on_both($$INSERT INTO @ VALUES (7, '-0') ON CONFLICT (k, c) DO UPDATE SET c = excluded.c$$);
SELECT differences('wide', 'twin');
CALL compact('wide');
SELECT differences('wide', 'twin'), * FROM wide ORDER BY n;
DROP TABLE wide, twin;

-- Values of about a page, or of many, follow their row to a new key.
CREATE TABLE wide (k int PRIMARY KEY, body bytea, tags text[]) USING widecol;
CREATE TABLE twin (LIKE wide INCLUDING INDEXES) USING heap;
CREATE TABLE noise AS
    SELECT string_agg(sha256(int4send(g)), '') bytes FROM generate_series(1, 9000) g;
CALL on_both('INSERT INTO @ SELECT size, substr(bytes, 1, size) FROM noise, (
    SELECT generate_series(8090, 8200) UNION ALL SELECT (1 << bits) + step
    FROM generate_series(14, 18) bits, generate_series(-1, 1) step) sizes (size)');
CALL flush('wide');
CALL on_both('UPDATE @ SET k = -k WHERE k % 2 = 0');
CALL on_both('UPDATE @ SET tags = ARRAY(SELECT md5(g::text) FROM generate_series(1, 3000) g)
              WHERE k = -65536');
SELECT differences('wide', 'twin');
VACUUM FULL wide;
SELECT differences('wide', 'twin');
DELETE FROM wide USING noise WHERE k = -65536
    RETURNING body = substr(bytes, 1, 65536) AS intact, cardinality(tags);
DROP TABLE wide, twin;

-- One copy is kept by a user's trigger, and one by REFRESH CONCURRENTLY, which goes by ctid.
CREATE TABLE staff (id int PRIMARY KEY, desk text) USING widecol;
CREATE TABLE by_desk (id int, desk text, PRIMARY KEY (desk, id)) USING widecol;
CREATE FUNCTION copy_to_desk() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM by_desk WHERE (desk, id) = (OLD.desk, OLD.id);
    INSERT INTO by_desk SELECT NEW.* WHERE NEW.desk IS NOT NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER copy_to_desk AFTER INSERT OR UPDATE OR DELETE ON staff
    FOR EACH ROW EXECUTE FUNCTION copy_to_desk();
INSERT INTO staff SELECT g, g % 70 FROM generate_series(1, 1200) g;
CREATE VIEW seated AS SELECT * FROM staff WHERE desk IS NOT NULL;
CREATE MATERIALIZED VIEW refreshed USING widecol AS TABLE seated;
CREATE UNIQUE INDEX ON refreshed (id);
VACUUM staff, by_desk, refreshed;
BEGIN;
UPDATE staff SET desk = CASE WHEN id % 2 = 0 THEN 'away' END WHERE id % 3 = 0;
UPDATE staff SET desk = id % 70 WHERE id % 9 = 0;
UPDATE staff SET id = id + 5000 WHERE id % 8 = 0;
DELETE FROM staff WHERE ctid IN (SELECT ctid FROM staff ORDER BY id LIMIT 100 FOR UPDATE);
COMMIT;
REFRESH MATERIALIZED VIEW CONCURRENTLY refreshed;
SELECT differences('seated', 'by_desk'), differences('seated', 'refreshed'), count(*) FROM staff;

\i sql/include/cleanup.sql
