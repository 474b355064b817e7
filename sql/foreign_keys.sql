-- Foreign keys to, from and between widecol tables.
\i sql/include/setup.sql

CREATE TABLE parent (a int, b int, v text, PRIMARY KEY (a, b)) USING widecol
    WITH (partition_key = 'b', clustering_key = 'a DESC');
CREATE TABLE wide (k int PRIMARY KEY, a int, b int) USING widecol;
CREATE TABLE twin (k int PRIMARY KEY, a int, b int) USING heap;
INSERT INTO parent VALUES (1, 1), (1, 2), (2, 1);
CALL on_both('INSERT INTO @ VALUES (1, 1, 1), (2, 1, 2), (3, NULL, 9), (4, 9, 9)');
CALL flush('parent');

ALTER TABLE wide ADD FOREIGN KEY (a, b) REFERENCES parent;
ALTER TABLE twin ADD FOREIGN KEY (a, b) REFERENCES parent;
CALL on_both('DELETE FROM @ WHERE k = 4');
CALL on_both('ALTER TABLE @ ADD FOREIGN KEY (a, b) REFERENCES parent
              ON UPDATE CASCADE ON DELETE SET NULL');
INSERT INTO wide VALUES (5, 2, 2);
INSERT INTO twin VALUES (5, 2, 2);
UPDATE parent SET a = 3 WHERE (a, b) = (1, 1);
DELETE FROM parent WHERE b = 2;
SELECT differences('wide', 'twin'), * FROM wide ORDER BY k;
TRUNCATE parent;

-- A deferred check judges the row as it is at the commit.
CREATE TABLE heap_parent (k int PRIMARY KEY) USING heap;
CREATE TABLE child (k int REFERENCES heap_parent INITIALLY DEFERRED, v text) USING widecol;
BEGIN;
INSERT INTO child VALUES (1), (2), (3);
DELETE FROM child WHERE k = 2;
UPDATE child SET k = 1 WHERE k = 3;
INSERT INTO heap_parent VALUES (1);
COMMIT;
DELETE FROM heap_parent;

-- An update that keeps the key skips the check, unless its own transaction wrote the row.
BEGIN;
INSERT INTO child VALUES (9);
CALL flush('child');
UPDATE child SET v = 'changed' WHERE k = 9;
COMMIT;
TABLE child;

CREATE TABLE tree (k int PRIMARY KEY, above int REFERENCES tree ON DELETE CASCADE) USING widecol;
INSERT INTO tree VALUES (3, 2), (2, 1), (1, NULL), (4, 4);
DELETE FROM tree WHERE k = 1;
TABLE tree;

-- A referenced row may move between partitions.
CREATE TABLE split (k int PRIMARY KEY) PARTITION BY RANGE (k);
CREATE TABLE low PARTITION OF split FOR VALUES FROM (0) TO (10) USING widecol;
CREATE TABLE high PARTITION OF split FOR VALUES FROM (10) TO (20) USING widecol;
CREATE TABLE follower (k int REFERENCES split ON UPDATE CASCADE) USING widecol;
INSERT INTO split VALUES (1);
INSERT INTO follower VALUES (1);
UPDATE split SET k = 11;
TABLE follower;

-- A row can take the very place of one that was rolled back. It is the new one that is checked.
CREATE TABLE retried (k int PRIMARY KEY, node int REFERENCES tree) USING widecol;
BEGIN;
SAVEPOINT first;
INSERT INTO retried VALUES (1, 4);
ROLLBACK TO first;
SELECT widecol.flush('retried');
INSERT INTO retried VALUES (1, 99);
ROLLBACK;

\i sql/include/cleanup.sql
