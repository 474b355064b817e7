-- INSERT, COPY, UPDATE, DELETE, ON CONFLICT and MERGE, in and out of savepoints.
\i sql/include/setup.sql

CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c)) USING widecol;
INSERT INTO t VALUES (1, 1, 'a'), (1, 2, 'b'), (2, 1, NULL) RETURNING *;
UPDATE t SET v = v || '!' WHERE k = 1 RETURNING *;
UPDATE t SET k = 3 WHERE k = 2 RETURNING *;
DELETE FROM t WHERE (k, c) = (1, 2) RETURNING *;
INSERT INTO t VALUES (NULL, 1);
SELECT * FROM t ORDER BY k, c;

-- A duplicate is found wherever the older row lies: the same statement, memtable, run, compacted.
INSERT INTO t VALUES (5, 5), (5, 5);
\echo :SQLSTATE
SELECT sqlstate_of('INSERT INTO t VALUES (1, 1)');
CALL flush('t');
SELECT sqlstate_of('INSERT INTO t VALUES (1, 1)');
INSERT INTO t VALUES (1, 3, 'c');
CALL compact('t');
SELECT sqlstate_of('INSERT INTO t VALUES (1, 1)');
UPDATE t SET c = 3 WHERE (k, c) = (1, 1);

-- A key that was deleted, moved away or rolled back is free.
INSERT INTO t VALUES (1, 2, 'deleted'), (2, 1, 'moved'), (5, 5, 'rolled back');
WITH gone AS (DELETE FROM t WHERE k = 3 RETURNING k, c)
INSERT INTO t SELECT k, c, 'replaced' FROM gone;
SELECT * FROM t ORDER BY k, c;

-- COPY names the line of the duplicate, not the last of its batch, and leaves nothing behind.
\set SHOW_CONTEXT errors
COPY t FROM stdin;
7	1	first
7	1	same batch
7	2	last
\.
COPY t FROM stdin;
7	1	first
7	2	second
1	1	in a run
7	3	last
\.
COPY t FROM stdin;
7	1	first
7	x	last
\.
\set SHOW_CONTEXT never
SELECT count(*) FROM t WHERE k = 7;

TRUNCATE t;
COPY t FROM stdin WHERE c < 3;
1	2	\N
1	1	a
1	3	filtered
\.
COPY t TO stdout;

INSERT INTO t VALUES (1, 1, 'x'), (1, 3, 'y'), (1, 3, 'z') ON CONFLICT DO NOTHING RETURNING *;
CALL flush('t');
INSERT INTO t VALUES (1, 1, 'x'), (1, 2, 'x'), (1, 4, 'x')
    ON CONFLICT (k, c) DO UPDATE SET v = t.v || excluded.v WHERE t.v IS NOT NULL RETURNING *;
INSERT INTO t VALUES (1, 4) ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET k = 2 RETURNING *;
INSERT INTO t VALUES (1, 1), (1, 1) ON CONFLICT (k, c) DO UPDATE SET v = 'twice';

MERGE INTO t USING (VALUES (1, 'set'), (2, NULL), (9, 'new')) s (c, v) ON (t.k, t.c) = (1, s.c)
    WHEN MATCHED AND s.v IS NULL THEN DELETE
    WHEN MATCHED THEN UPDATE SET v = s.v
    WHEN NOT MATCHED THEN INSERT VALUES (1, s.c, s.v);
MERGE INTO t USING (VALUES (1), (1)) s (c) ON t.c = s.c WHEN MATCHED THEN DELETE;
SELECT * FROM t ORDER BY k, c;

-- A statement does not see its own writes, and changes a row once however often it joins.
CREATE TABLE wide (k int PRIMARY KEY, v int) USING widecol;
CREATE TABLE twin (k int PRIMARY KEY, v int) USING heap;
CALL on_both('INSERT INTO @ SELECT g, g FROM generate_series(1, 2000) g');
CALL on_both('INSERT INTO @ SELECT -k, v FROM @');
CALL on_both('UPDATE @ SET k = k + 10000');
CALL on_both('UPDATE @ SET v = v + 1 FROM generate_series(1, 2) WHERE k % 3 = 0');
SELECT differences('wide', 'twin');

-- Runs hold uncommitted rows, which a rollback still takes back.
BEGIN;
CALL on_both('DELETE FROM @ WHERE k % 2 = 0');
SAVEPOINT outer_point;
CALL on_both('UPDATE @ SET v = 0');
SAVEPOINT inner_point;
CALL on_both('INSERT INTO @ SELECT generate_series(9990, 10010) ON CONFLICT DO NOTHING');
CALL compact('wide');
SELECT differences('wide', 'twin');
RELEASE inner_point;
ROLLBACK TO outer_point;
SELECT differences('wide', 'twin');
CALL on_both('INSERT INTO @ VALUES (10000, 1), (10002, 1)');
COMMIT;
SELECT differences('wide', 'twin'), count(*) FROM wide;

-- A cursor keeps the rows of the moment it was declared.
BEGIN;
DECLARE earlier SCROLL CURSOR FOR SELECT * FROM t WHERE k = 1 ORDER BY c;
FETCH earlier;
DELETE FROM t;
CALL compact('t');
FETCH ALL earlier;
FETCH BACKWARD 2 earlier;
ROLLBACK;

-- Row security sees the old row of a conflict, and keeps its key out of the message.
CREATE ROLE regress_widecol_writer;
GRANT USAGE ON SCHEMA scratch TO regress_widecol_writer;
GRANT ALL ON t TO regress_widecol_writer;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY second_only ON t USING (k = 2) WITH CHECK (true);
SET ROLE regress_widecol_writer;
UPDATE t SET v = 'mine' RETURNING *;
INSERT INTO t VALUES (1, 1);
INSERT INTO t VALUES (2, 4) ON CONFLICT (k, c) DO UPDATE SET v = 'still mine' RETURNING *;
RESET ROLE;
DROP OWNED BY regress_widecol_writer;
DROP ROLE regress_widecol_writer;

\i sql/include/cleanup.sql
