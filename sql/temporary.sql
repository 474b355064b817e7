-- Temporary tables live in their session's own buffers, where no worker can help.
\i sql/include/setup.sql
SET temp_buffers = 100;
SET widecol.memtable_size = '64kB';

CREATE TEMP TABLE wide (k int PRIMARY KEY, v text UNIQUE) USING widecol;
CREATE TEMP TABLE twin (k int PRIMARY KEY, v text UNIQUE) USING heap;
CALL on_both('INSERT INTO @ SELECT g, md5(g::text) FROM generate_series(1, 20000) g');
CALL on_both('DELETE FROM @ WHERE k > 2000');
CREATE TEMP TABLE unwritten (k int PRIMARY KEY) USING widecol;
SELECT pg_total_relation_size('wide') AS full_size, pg_current_xact_id()::xid AS latest \gset
VACUUM (FREEZE, ANALYZE) wide, unwritten;
SELECT differences('wide', 'twin'), pg_total_relation_size('wide') < :full_size / 4 AS shrunk;
SELECT relname, reltuples, age(relfrozenxid) < age(:'latest'::xid) AS frozen
FROM pg_class WHERE oid IN ('wide'::regclass, 'unwritten'::regclass) ORDER BY 1;
SELECT * FROM widecol.verify('wide');

-- Each commit empties the file in place, and nothing of the last transaction's rows may linger.
CREATE TEMP TABLE emptied (k int PRIMARY KEY, v text UNIQUE) USING widecol ON COMMIT DELETE ROWS;
DO $$
BEGIN
    FOR round IN 1..4 LOOP
        INSERT INTO emptied SELECT g, g + round FROM generate_series(1, (10 ^ (4 - round))::int) g;
        RAISE NOTICE '% rows, key %', (SELECT count(*) FROM emptied),
            (SELECT k FROM emptied WHERE v = '5');
        IF round = 2 THEN
            ROLLBACK;
        ELSE
            COMMIT;
        END IF;
    END LOOP;
END $$;

BEGIN;
CREATE TEMP TABLE dropped USING widecol ON COMMIT DROP AS TABLE wide;
DECLARE held CURSOR WITH HOLD FOR SELECT k FROM dropped WHERE k < 3 ORDER BY k;
COMMIT;
FETCH ALL held;
SELECT to_regclass('dropped') IS NULL AS dropped, count(*) FROM emptied;
DISCARD TEMP;

\i sql/include/cleanup.sql
