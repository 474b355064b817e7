-- A deferrable unique constraint is checked when the statement or the transaction ends.
\i sql/include/setup.sql

CREATE TABLE t (k int PRIMARY KEY, rank int UNIQUE DEFERRABLE, note text) USING widecol;
INSERT INTO t SELECT g, g FROM generate_series(1, 5) g;
UPDATE t SET rank = rank + 1;
UPDATE t SET rank = 8 - rank;
UPDATE t SET rank = 2 WHERE k = 1;
INSERT INTO t VALUES (6, NULL), (7, NULL);
COPY t (k, rank) FROM STDIN;
8	3
\.

-- A duplicate that is gone by the end is no fault, whichever of the two rows goes.
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO t VALUES (8, 2), (9, 3), (10, 4);
SET LOCAL enable_seqscan = off;
SELECT k FROM t WHERE rank = 2 ORDER BY k;
DELETE FROM t WHERE k IN (5, 9);
UPDATE t SET rank = 40 WHERE k = 10;
COMMIT;

-- The check follows a row through updates, and outlasts a flush and the loss of the index's cache.
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO t VALUES (11, 2);
UPDATE t SET note = 'still a duplicate' WHERE k = 11;
CALL flush('t');
ALTER INDEX t_rank_key SET (fillfactor = 80);
COMMIT;
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO t VALUES (11, 2);
UPDATE t SET k = 12 WHERE k = 11;
COMMIT;

SELECT * FROM t ORDER BY k;
SELECT * FROM widecol.verify('t');

\i sql/include/cleanup.sql
