-- Statements that give a table a new file keep its rows and its primary key.
\i sql/include/setup.sql

CREATE TABLE wide (k int, c int, v text, PRIMARY KEY (k, c)) USING widecol;
CREATE TABLE twin (k int, c int, v text, PRIMARY KEY (k, c)) USING heap;
CALL on_both('INSERT INTO @ SELECT g % 10, g, g FROM generate_series(1, 1000) g');
CALL flush('wide');
CALL on_both('DELETE FROM @ WHERE c % 7 = 0');
CALL on_both('ALTER TABLE @ ADD n int DEFAULT 5');
CREATE VIEW soundness AS
    SELECT differences('wide', 'twin'), sqlstate_of('INSERT INTO wide VALUES (1, 1)') AS duplicate,
        (SELECT count(*) FROM wide WHERE (k, c) = (1, 11)) AS found;

VACUUM FULL wide;
TABLE soundness;
CLUSTER wide USING wide_pkey;
REINDEX TABLE wide;
TABLE soundness;
ALTER TABLE wide SET UNLOGGED;
CALL on_both('UPDATE @ SET n = 6 WHERE k = 2');
ALTER TABLE wide SET LOGGED;
TABLE soundness;
ALTER TABLE wide SET (partition_key = 'c', clustering_key = 'k DESC');
TABLE soundness;

SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_widecol_space LOCATION '';
BEGIN;
CALL on_both('INSERT INTO @ VALUES (20, 1)');
ALTER TABLE wide SET TABLESPACE regress_widecol_space;
CALL on_both('INSERT INTO @ VALUES (20, 2)');
COMMIT;
TABLE soundness;
ALTER TABLE wide SET TABLESPACE pg_default;
DROP TABLESPACE regress_widecol_space;

-- The index works as a btree while the table is a heap, even within one transaction.
BEGIN;
SET LOCAL enable_seqscan = off;
TABLE soundness;
ALTER TABLE wide SET ACCESS METHOD heap, SET (fillfactor = 90);
SELECT options_of('wide'), * FROM soundness;
ALTER TABLE wide SET ACCESS METHOD widecol, SET (clustering_key = 'c DESC');
SELECT options_of('wide'), * FROM soundness;
COMMIT;

BEGIN;
TRUNCATE wide;
INSERT INTO wide VALUES (1, 1);
SAVEPOINT one_row;
TRUNCATE wide;
INSERT INTO wide VALUES (2, 2);
TRUNCATE wide;
INSERT INTO wide VALUES (2, 2), (3, 3);
SELECT count(*) FROM wide;
ROLLBACK TO one_row;
TABLE wide;
ALTER TABLE wide RESET (clustering_key);
ROLLBACK;
SELECT options_of('wide'), * FROM soundness;

-- A change of key carries along what this transaction has written and deleted.
BEGIN;
CALL on_both('DELETE FROM @ WHERE k = 3');
CALL on_both('UPDATE @ SET c = -c WHERE k = 4');
ALTER TABLE wide SET (partition_key = 'k, c');
CALL on_both('INSERT INTO @ VALUES (3, 3), (4, 4)');
COMMIT;
TABLE soundness;

-- A table that becomes a heap needs a TOAST table, and one that stops being a heap has none.
CREATE TABLE big (k int PRIMARY KEY, body text) USING widecol;
INSERT INTO big SELECT 1, string_agg(md5(g::text), '') FROM generate_series(1, 2000) g;
CREATE VIEW storage AS
    SELECT amname, reltoastrelid <> 0 AS toast, options_of(c.oid), (SELECT md5(body) FROM big)
    FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE c.oid = 'big'::regclass;
TABLE storage;
ALTER TABLE big SET ACCESS METHOD heap;
TABLE storage;

-- Naming the present access method does nothing, so it is the last command that counts.
ALTER TABLE big SET ACCESS METHOD heap, SET ACCESS METHOD widecol;
TABLE storage;
INSERT INTO big VALUES (1);

CREATE TABLE doubled (k int) USING heap;
INSERT INTO doubled VALUES (1), (1);
ALTER TABLE doubled SET ACCESS METHOD widecol, ADD PRIMARY KEY (k);

-- SET EXPRESSION, from PostgreSQL 17 on, must not change values behind a maintained view's back.
CREATE TABLE derived (id int PRIMARY KEY, shown int GENERATED ALWAYS AS (id * 2) STORED,
                      hidden int GENERATED ALWAYS AS (id * 3) STORED, note text) USING widecol;
INSERT INTO derived VALUES (1), (2);
CREATE INDEX derived_hidden ON derived (hidden) WITH (scope = 'global');
CREATE MATERIALIZED VIEW by_shown USING widecol WITH (partition_key = 'shown') AS
    SELECT id, shown, note FROM derived;
ALTER TABLE derived ALTER note SET DEFAULT 'none', ADD more int GENERATED ALWAYS AS (-id) STORED;
DO $$
BEGIN
    IF current_setting('server_version_num')::int < 170000 THEN
        RETURN;
    END IF;
    EXECUTE 'ALTER TABLE derived ALTER hidden SET EXPRESSION AS (id * 5)';
    ASSERT (SELECT sum(hidden) FROM derived) = 15;
    ASSERT pg_get_indexdef('derived_hidden'::regclass) LIKE '%global%';
    BEGIN
        EXECUTE 'ALTER TABLE derived ALTER shown SET EXPRESSION AS (id * 5)';
        ASSERT false, 'the view was left with the old values';
    EXCEPTION WHEN feature_not_supported THEN
    END;
END $$;
SELECT * FROM widecol.verify('by_shown');

\i sql/include/cleanup.sql
