-- A cursor moves either way over the rows of its snapshot, whatever is written or merged meanwhile.
\i sql/include/setup.sql

CREATE TABLE wide (k int, c int, v text, PRIMARY KEY (k, c)) USING widecol;
CREATE TABLE twin (k int, c int, v text, PRIMARY KEY (k, c)) USING heap;
CALL on_both('INSERT INTO @ SELECT g % 3, g, g FROM generate_series(1, 15000) g');
CALL flush('wide');
CALL on_both($$UPDATE @ SET v = 'updated' WHERE c % 50 = 2$$);
CALL on_both('DELETE FROM @ WHERE c % 50 = 8');

-- Each table has a cursor of its own name. Lists the moves after which they disagree.
CREATE FUNCTION disagreements(VARIADIC moves text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    move text;
    fetched record;
    wide text;
    twin text;
    wrong text[] := '{}';
BEGIN
    FOREACH move IN ARRAY moves LOOP
        wide := '';
        twin := '';
        FOR fetched IN EXECUTE format('FETCH %s FROM wide', move) LOOP
            wide := wide || fetched;
        END LOOP;
        FOR fetched IN EXECUTE format('FETCH %s FROM twin', move) LOOP
            twin := twin || fetched;
        END LOOP;
        IF wide <> twin THEN
            wrong := wrong || move;
        END IF;
    END LOOP;
    RETURN wrong;
END $$;

BEGIN;
CALL on_both('DECLARE @ SCROLL CURSOR WITH HOLD FOR SELECT * FROM @ WHERE k = 2 ORDER BY c DESC');
SELECT disagreements('PRIOR', '3', 'BACKWARD 5', 'NEXT', 'ABSOLUTE 2500', 'RELATIVE 0', 'PRIOR');
CALL on_both('DELETE FROM @ WHERE c BETWEEN 5000 AND 9000');
CALL on_both('INSERT INTO @ SELECT 2, g FROM generate_series(7000, 8000) g');
CALL compact('wide');
SELECT disagreements('20', 'BACKWARD 2000', 'LAST', 'NEXT', 'NEXT', 'PRIOR', 'ABSOLUTE -3000');

-- A cursor keeps its place when the savepoint in which it moved is rolled back.
SAVEPOINT moved;
SELECT disagreements('1200');
CALL on_both('UPDATE @ SET v = NULL');
CALL flush('wide');
SELECT disagreements('BACKWARD 10');
ROLLBACK TO moved;
SELECT disagreements('30', 'BACKWARD 60');
COMMIT;

-- Once held, it needs the table no more.
CALL on_both('TRUNCATE @');
SELECT disagreements('NEXT', 'BACKWARD ALL', 'ALL');
FETCH BACKWARD 2 FROM wide;
CLOSE ALL;

-- Its first fetch may come inside a savepoint that does not last.
CALL on_both('INSERT INTO @ SELECT 1, g, g FROM generate_series(1, 5000) g');
CALL flush('wide');
CALL on_both('CREATE INDEX ON @ (v)');
BEGIN;
CALL on_both($$DECLARE @ CURSOR FOR SELECT * FROM @ WHERE k = 1 ORDER BY c FOR UPDATE$$);
DECLARE indexed CURSOR FOR SELECT length(v) FROM wide WHERE v IN ('70', '80');
SAVEPOINT first_fetch;
SELECT disagreements('2');
FETCH indexed;
ROLLBACK TO first_fetch;
SELECT disagreements('ALL');
FETCH ALL indexed;
COMMIT;

-- A procedure's loop is held by the first commit inside it.
DO $$
DECLARE
    item record;
BEGIN
    FOR item IN SELECT * FROM wide WHERE c % 100 = 0 LOOP
        CALL on_both(format('UPDATE @ SET c = c + 10000 WHERE (k, c) = (1, %s)', item.c));
        COMMIT;
    END LOOP;
END $$;
SELECT differences('wide', 'twin'), count(*), max(c) FROM wide WHERE c > 5000;

-- PostgreSQL 18 removes the alias that the ctid is asked of.
CREATE TABLE few (p int, c int, PRIMARY KEY (p, c)) USING widecol;
INSERT INTO few SELECT p, c FROM generate_series(1, 300) p, generate_series(1, 2) c;
ANALYZE few;
SELECT count(DISTINCT ctid), sum(c)
FROM (SELECT DISTINCT ON (p) a.ctid, b.* FROM few a JOIN few b USING (p, c) ORDER BY p, c) firsts;
BEGIN;
DECLARE turning SCROLL CURSOR FOR
    SELECT a.ctid IS NULL, b.* FROM few a JOIN few b USING (p, c) WHERE p = 1 ORDER BY c;
FETCH 2 FROM turning;
FETCH PRIOR FROM turning;
COMMIT;

\i sql/include/cleanup.sql
