-- Secondary indexes: what is accepted, uniqueness, ON CONFLICT, rebuilding, and upkeep.
CREATE TABLE members (org int, id int, email text, nick text, age int, PRIMARY KEY (org, id))
	USING widecol;
INSERT INTO members SELECT g % 10, g, 'm' || g, 'n' || g % 100, g % 80 FROM generate_series(1, 3000) g;
CREATE UNIQUE INDEX by_email ON members (email);
CREATE INDEX by_age ON members (age) WITH (scope = 'global');
CREATE INDEX CONCURRENTLY by_nick ON members (lower(nick), age) WHERE age >= 18;
SELECT pg_get_indexdef('by_age'::regclass);

-- A build finds duplicates, but not among deleted rows.
CREATE UNIQUE INDEX ON members (nick) WHERE nick = 'n7';
CREATE UNIQUE INDEX CONCURRENTLY failed ON members (nick) WHERE nick = 'n7';
DROP INDEX failed;
DELETE FROM members WHERE nick = 'n7' AND id > 7;
CREATE UNIQUE INDEX one_n7 ON members (nick) WHERE nick = 'n7';
INSERT INTO members VALUES (1, -1, 'x', 'n7');
DROP INDEX one_n7;

-- A key is taken wherever its row lies, and free again once the row has left it.
INSERT INTO members VALUES (1, -1, 'm5');
SELECT widecol.flush('members');
INSERT INTO members VALUES (1, -1, 'm5');
INSERT INTO members VALUES (1, -1, 'twice'), (2, -2, 'twice');
UPDATE members SET email = 'm5' WHERE org = 6 AND id = 6;
COPY members (org, id, email) FROM STDIN (FORMAT csv);
1,-1,fine
1,-2,m5
1,-3,fine too
\.
UPDATE members SET email = 'moved' WHERE org = 5 AND id = 5;
INSERT INTO members VALUES (1, -1, 'm5');
UPDATE members SET email = 'm5' WHERE org = 5 AND id = 5;
DELETE FROM members WHERE id = -1;
UPDATE members SET email = 'm5' WHERE org = 5 AND id = 5;
UPDATE members SET org = 99 WHERE org = 5 AND id = 5;
INSERT INTO members VALUES (1, -1, 'm5');
INSERT INTO members VALUES (1, -1, NULL), (1, -2, NULL);
BEGIN;
INSERT INTO members VALUES (1, -3, 'undone');
ROLLBACK;
INSERT INTO members VALUES (1, -4, 'undone');

-- ON CONFLICT, by either key.
INSERT INTO members VALUES (7, -7, 'm8', 'new') ON CONFLICT (email) DO UPDATE SET nick = excluded.nick
	RETURNING *;
INSERT INTO members VALUES (7, -7, 'm8'), (8, 8, 'other'), (7, -8, 'fresh') ON CONFLICT DO NOTHING
	RETURNING *;
INSERT INTO members VALUES (8, 8, 'other') ON CONFLICT (email) DO NOTHING;
INSERT INTO members VALUES (7, -9, 'm8') ON CONFLICT (org, id) DO NOTHING;

-- A unique index that holds the partition key is local. NULLs can be made to count.
CREATE TABLE seats (hall int, id int, place text, PRIMARY KEY (hall, id),
	UNIQUE NULLS NOT DISTINCT (place, hall)) USING widecol;
INSERT INTO seats SELECT g, 1, NULL FROM generate_series(1, 20) g;
INSERT INTO seats VALUES (13, 2, NULL);
INSERT INTO seats SELECT g, 2, NULL FROM generate_series(1, 21) g ON CONFLICT (place, hall) DO NOTHING
	RETURNING *;

-- A foreign key can refer to a unique column.
CREATE TABLE posts (author text REFERENCES members (email) ON UPDATE CASCADE) USING widecol;
INSERT INTO posts VALUES ('m9');
INSERT INTO posts VALUES ('nobody');
UPDATE members SET email = 'renamed' WHERE email = 'm9';
TABLE posts;
DROP TABLE posts;

-- Rebuilding, and changing the table under the indexes.
REINDEX TABLE members;
REINDEX TABLE CONCURRENTLY members;
INSERT INTO members VALUES (8, 8, 'other');
VACUUM members;
SELECT pg_relation_size('members_pkey') / current_setting('block_size')::int AS pages;
ALTER TABLE members SET (partition_key = 'id');
VACUUM FULL members;
ALTER TABLE members ALTER email TYPE varchar(40), ALTER age TYPE bigint;
INSERT INTO members VALUES (1, -5, 'm10');
SELECT * FROM widecol.verify('members');
SELECT pg_get_indexdef('by_age'::regclass);

-- The usual way to swap a primary key.
CREATE UNIQUE INDEX CONCURRENTLY new_key ON members (id);
ALTER TABLE members DROP CONSTRAINT members_pkey, ADD PRIMARY KEY USING INDEX new_key;
INSERT INTO members VALUES (55, 10, 'other');
SELECT reloptions FROM pg_class WHERE oid = 'members'::regclass;

-- An update that changes no indexed column writes no entry, and VACUUM drops those of dead rows.
CREATE TABLE churn (k int PRIMARY KEY, v text, note text) USING widecol;
CREATE INDEX churn_v ON churn (v);
INSERT INTO churn SELECT g, md5(g::text) FROM generate_series(1, 20000) g;
VACUUM churn;
SELECT pg_relation_size('churn_v') AS full_size \gset
UPDATE churn SET note = 'x';
SELECT pg_relation_size('churn_v') = :full_size AS unchanged;
DELETE FROM churn WHERE k > 1000;
VACUUM churn;
SELECT pg_relation_size('churn_v') < :full_size / 5 AS shrunk;
SELECT * FROM widecol.verify('churn');
TRUNCATE churn;
INSERT INTO churn VALUES (1, 'a');
SELECT k FROM churn WHERE v = 'a';

-- verify notices an index that has come apart from its table.
CREATE FUNCTION shifty(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE INDEX shifted ON churn (shifty(k));
CREATE OR REPLACE FUNCTION shifty(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN -$1; END';
SELECT problem FROM widecol.verify('churn');

-- VACUUM does not try an expression on a dead version from before the index.
CREATE TABLE parsed (k int PRIMARY KEY, x text) USING widecol WITH (token_ranges = 1);
INSERT INTO parsed SELECT g, CASE g WHEN 1 THEN 'abc' ELSE '0' END FROM generate_series(1, 1000) g;
VACUUM parsed;
UPDATE parsed SET x = '1' WHERE k = 1;
CREATE INDEX CONCURRENTLY ON parsed ((x::int)) WHERE k < 100;
UPDATE parsed SET x = '2' WHERE k = 1;
SELECT pg_stat_force_next_flush();
VACUUM parsed;
SELECT k FROM parsed WHERE x::int = 2 AND k < 100;

-- An index that failed to build does not stop a rewrite.
CREATE UNIQUE INDEX CONCURRENTLY ON parsed (x);
VACUUM FULL parsed;
DROP TABLE parsed;

-- ON COMMIT rebuilds an index with no snapshot.
CREATE FUNCTION queried() RETURNS int IMMUTABLE LANGUAGE plpgsql
	AS 'BEGIN RETURN (SELECT count(*) FROM pg_am WHERE false); END';
CREATE TEMP TABLE fleeting (k int PRIMARY KEY) USING widecol ON COMMIT DELETE ROWS;
CREATE INDEX ON fleeting ((k + queried()));
INSERT INTO fleeting VALUES (1);
TABLE fleeting;
DROP TABLE fleeting;
DROP FUNCTION queried;

-- A scope is stored only where a dump can restore it.
CREATE TABLE scoped (a int NOT NULL, b int, c int) USING widecol WITH (partition_key = 'b');
ALTER TABLE scoped ADD CONSTRAINT by_b UNIQUE (b) WITH (scope = 'global');
CREATE UNIQUE INDEX by_c ON scoped (c, b) WITH (scope = 'local');
CREATE UNIQUE INDEX by_a ON scoped (a) WITH (scope = 'global');
ALTER TABLE scoped ADD PRIMARY KEY USING INDEX by_a;
SELECT relname, reloptions FROM pg_class WHERE relname IN ('by_a', 'by_b', 'by_c') ORDER BY 1;
ALTER TABLE scoped SET ACCESS METHOD heap;
SELECT relname, reloptions FROM pg_class WHERE relname IN ('by_a', 'by_b', 'by_c') ORDER BY 1;
DROP TABLE scoped;

-- Refusals.
CREATE INDEX ON members USING hash (age);
CREATE INDEX CONCURRENTLY ON members USING brin (age);
CREATE INDEX ON members USING gin ((ARRAY[age]));
CREATE INDEX ON members ((ARRAY[age]));
CREATE INDEX ON members (age) WITH (scope = 'world');
CREATE UNIQUE INDEX ON members (email) WITH (scope = 'local');
ALTER TABLE members ADD EXCLUDE (email WITH =);

DROP TABLE members, seats, churn;
DROP FUNCTION shifty;
