-- One partition that spans many row groups and runs, and is then drained as a queue.
\i sql/include/setup.sql

CREATE TABLE wide (queue int, n int, v int, PRIMARY KEY (queue, n)) USING widecol;
CREATE TABLE twin (queue int, n int, v int, PRIMARY KEY (queue, n)) USING heap;
CALL on_both('INSERT INTO @ SELECT 1, 3 * g, g FROM generate_series(1, 30000) g');
CALL on_both('INSERT INTO @ SELECT g, 3, g FROM generate_series(2, 200) g');
CALL flush('wide');
CALL on_both('UPDATE @ SET v = -v WHERE v % 256 IN (0, 1, 255)');
CALL flush('wide');
CALL on_both('INSERT INTO @ SELECT 1, g, 0 FROM generate_series(1, 90000, 384) g');

-- Short slices that start all over the partition, so that some straddle each seam.
CALL on_both('CREATE VIEW @_slices AS
    SELECT start, slice.* FROM generate_series(0, 90090, 45) start,
    LATERAL ((SELECT * FROM @ WHERE queue = 1 AND n >= start ORDER BY n LIMIT 17) UNION ALL
             (SELECT * FROM @ WHERE queue = 1 AND n < start ORDER BY n DESC LIMIT 17)) slice');
SELECT differences('wide_slices', 'twin_slices');
CALL compact('wide');
SELECT differences('wide_slices', 'twin_slices');

-- The head lies behind a long stretch of tombstones: in the log, in a run, and merged away.
CREATE PROCEDURE take(count int) LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..count LOOP
        CALL on_both('DELETE FROM @ WHERE queue = 1 AND n = (
            SELECT n FROM @ WHERE queue = 1 ORDER BY n LIMIT 1 FOR UPDATE SKIP LOCKED)');
        COMMIT;
    END LOOP;
    RAISE NOTICE 'head %, % differences', (SELECT min(n) FROM wide WHERE queue = 1),
        differences('wide', 'twin');
END $$;
CALL on_both('DELETE FROM @ WHERE queue = 1 AND n < 12000');
CALL take(20);
CALL flush('wide');
CALL take(20);
CALL on_both('DELETE FROM @ WHERE queue = 1 AND n < 89000');
CALL compact('wide');
CALL take(20);

CALL on_both('DELETE FROM @ WHERE queue = 1');
CALL on_both('INSERT INTO @ VALUES (1, 3, 0)');
SELECT differences('wide', 'twin'), * FROM wide WHERE queue = 1;

\i sql/include/cleanup.sql
