-- ON CONFLICT DO UPDATE with no RETURNING, trigger or other index, which goes round the index.
\i sql/include/setup.sql

CREATE TABLE wide (k text, gone int, c int, v int NOT NULL, note text, PRIMARY KEY (k, c),
                   CONSTRAINT small CHECK (v < 1000 AND length(k) < 3000), CHECK (tableoid <> 0))
    USING widecol;
CREATE TABLE twin (LIKE wide INCLUDING ALL) USING heap;
CALL on_both('ALTER TABLE @ DROP gone');
CALL on_both($$INSERT INTO @ SELECT 'a', g, g, 'old' FROM generate_series(1, 10) g$$);
CALL flush('wide');
CALL on_both('ALTER TABLE @ ADD later int DEFAULT 7');

CREATE FUNCTION outcome_on(target text, rows text, action text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    count bigint;
BEGIN
    EXECUTE replace(format('INSERT INTO @ AS t %s ON CONFLICT (k, c) DO UPDATE SET %s',
                           rows, action), '@', target);
    GET DIAGNOSTICS count = ROW_COUNT;
    RETURN count || ' rows';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || replace(SQLERRM, target, '@');
END $$;

CREATE FUNCTION bump(target regclass) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('UPDATE %s SET v = v + 1 WHERE c = 5', target);
    RETURN 1;
END $$;

-- Keys that are compressed, or out of line, where they come from.
CREATE TABLE source (k text, c int, v int, note text, later int) USING heap;
INSERT INTO source VALUES (repeat('k', 2100), 1, 1, repeat('n', 500000), 1);

CREATE TABLE steps (number serial, rows text, action text) USING heap;
INSERT INTO steps (rows, action) VALUES
    ($$VALUES ('a', 1, 50)$$, 'v = t.v + excluded.v'),
    ($$VALUES ('b', 1, 50)$$, 'v = 0'),
    ($$VALUES ('a', 1, 1), ('b', 2, 2), ('b', 1, 3)$$, 'note = t::text || excluded::text'),
    ($$VALUES ('a', 2, 0), ('a', 3, 0)$$, 'v = -1 WHERE t.v = 3'),
    ($$VALUES ('a', 4, 0)$$, '(v, later) = (SELECT count(*), max(c) FROM @ WHERE k = t.k)'),
    ($$SELECT k, c + 5, v FROM @ ORDER BY later, v DESC$$, 'v = t.v + 1'),
    ('TABLE @', 'later = excluded.later * 2'),
    ('TABLE source', 'v = 2'),
    ('TABLE source', 'v = length(excluded.note) / 1000'),
    ($$VALUES ('a', 2, 0)$$, 'c = 100'),
    ($$VALUES ('a', 3, 0), ('a', 3, 9)$$, 'c = 101'),
    ($$VALUES ('a', 6, 0), ('a', 6, 1)$$, 'v = 1 WHERE excluded.v = 1'),
    ($$VALUES ('a', 1, 0)$$, 'c = 4'),
    ($$VALUES ('a', 1, 0), ('a', 1, 0)$$, 'v = 0'),
    ($$VALUES ('c', 1, 0), ('c', 1, 0)$$, 'v = 0'),
    ($$VALUES ('a', 1, 0), ('a', 200, 0)$$, 'c = 200'),
    ($$VALUES ('a', 1, 1000)$$, 'v = 0'),
    ($$VALUES ('c', 1, 1000)$$, 'v = 0'),
    ($$VALUES (NULL, 1, 0)$$, 'v = 0'),
    ($$VALUES ('a', 1, 0)$$, 'v = 1000'),
    ($$VALUES ('a', 1, 0)$$, 'v = NULL'),
    ($$VALUES ('a', 5, 0)$$, $$v = bump('@')$$),
    ($$VALUES ('a', 5, bump('@'))$$, 'v = t.v + 100'),
    ($$VALUES (repeat('k', 9000), 1, 0)$$, 'v = 0'),
    ($$VALUES ('a', 4, 0)$$, $$v = 44 WHERE t.ctid = (SELECT ctid FROM @ WHERE (k, c) = ('a', 4))$$);

CREATE FUNCTION try_step(step steps, OUT outcome text, OUT as_heap bool) LANGUAGE plpgsql AS $$
BEGIN
    outcome := outcome_on('wide', step.rows, step.action);
    as_heap := outcome = outcome_on('twin', step.rows, step.action);
    as_heap := as_heap AND differences('wide', 'twin') = 0;
END $$;

SELECT number, as_heap, outcome FROM (TABLE steps ORDER BY number) step, try_step(step);
CALL compact('wide');
SELECT differences('wide', 'twin'), count(*) FROM wide;

\i sql/include/cleanup.sql
