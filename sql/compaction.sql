-- Flushes and compactions change no answer, and erase what was deleted.
\i sql/include/setup.sql

SET widecol.memtable_size = '64kB';
CREATE TABLE wide (k int, c int, v text, PRIMARY KEY (k, c)) USING widecol
    WITH (token_ranges = 2, autovacuum_enabled = off);
CREATE TABLE twin (k int, c int, v text, PRIMARY KEY (k, c)) USING heap
    WITH (autovacuum_enabled = off);
CALL on_both('INSERT INTO @ SELECT g % 10, g, md5(g::text) FROM generate_series(1, 5000) g');
CALL compact('wide');

-- Small runs merge with each other first, and must keep the tombstones for the big one.
DO $$
BEGIN
    FOR round IN 1..16 LOOP
        CALL on_both(format('DELETE FROM @ WHERE c %% 100 = %s', round));
        CALL on_both(format('UPDATE @ SET v = %1$s WHERE c %% 200 = 50 + %1$s %% 3', round));
        CALL on_both(format('INSERT INTO @ VALUES (%1$s %% 10, %1$s)', round));
        COMMIT;
        CALL flush('wide');
        ASSERT differences('wide', 'twin') = 0, format('round %s', round);
    END LOOP;
END $$;
SELECT bool_and(runs < 16) AS merged FROM widecol.ranges WHERE relation = 'wide'::regclass;

CALL outlast_other_snapshots();
CALL compact('wide');
SELECT differences('wide', 'twin'), count(*) FROM wide;
SELECT array_agg(runs) AS runs, sum(rows) AS rows, sum(log_bytes) AS log_bytes
FROM widecol.ranges WHERE relation = 'wide'::regclass;

DELETE FROM wide;
CALL outlast_other_snapshots();
CALL compact('wide');
SELECT array_agg(runs) AS runs, sum(rows) AS rows
FROM widecol.ranges WHERE relation = 'wide'::regclass;

-- The secrets have no repeats for compression to hide. Part of one is enough to find it.
CREATE TABLE secrets (k text PRIMARY KEY, v text) USING widecol WITH (autovacuum_enabled = off);
CREATE VIEW on_disk AS
    SELECT name, position(substr(md5(name), 9, 16)::bytea IN file) > 0 AS found
    FROM unnest(ARRAY['deleted', 'deleted key', 'overwritten', 'aborted', 'kept']) name,
        pg_read_binary_file(pg_relation_filepath('secrets')) file;
INSERT INTO secrets VALUES (md5('deleted key'), md5('deleted')), ('b', md5('overwritten')),
    ('c', md5('kept'));
BEGIN;
INSERT INTO secrets VALUES ('d', md5('aborted'));
CALL flush('secrets');
ROLLBACK;
CHECKPOINT;
TABLE on_disk;

DELETE FROM secrets WHERE v = md5('deleted');
UPDATE secrets SET v = NULL WHERE k = 'b';
CALL outlast_other_snapshots();
CALL compact('secrets');
CHECKPOINT;
TABLE on_disk;

\i sql/include/cleanup.sql
