-- Adding, dropping, renaming and retyping columns, and adding and dropping the primary key.
\i sql/include/setup.sql

CREATE TABLE wide (k int PRIMARY KEY, v text) USING widecol;
CREATE TABLE twin (k int PRIMARY KEY, v text) USING heap;
CALL on_both('INSERT INTO @ SELECT g, g FROM generate_series(1, 100) g');
CALL flush('wide');
CALL on_both('INSERT INTO @ VALUES (101)');

-- Older rows read the default that the column was added with, also after a compaction.
CALL on_both('ALTER TABLE @ ADD n int DEFAULT 7, ADD blank text');
CALL on_both('ALTER TABLE @ ALTER n SET DEFAULT 8');
CALL on_both('INSERT INTO @ (k, n) VALUES (102, NULL), (103, DEFAULT)');
SELECT differences('wide', 'twin'), count(*) FROM wide WHERE n = 7;
CALL compact('wide');
SELECT differences('wide', 'twin'), count(*) FROM wide WHERE n = 7;

-- After a rollback, one attribute number has held values of two types.
BEGIN;
ALTER TABLE wide ADD extra text;
UPDATE wide SET extra = 'text';
CALL flush('wide');
INSERT INTO wide (k, extra) VALUES (104, 'text');
ROLLBACK;
CALL on_both('ALTER TABLE @ ADD extra int8 DEFAULT -1');
CALL on_both('INSERT INTO @ (k, extra) VALUES (104, -2)');
SELECT differences('wide', 'twin');
CALL compact('wide');
SELECT differences('wide', 'twin');

CALL on_both('ALTER TABLE @ DROP v');
CALL on_both('UPDATE @ SET n = -k WHERE k < 10');
CALL compact('wide');
CALL on_both('ALTER TABLE @ ALTER n TYPE oid');
SELECT differences('wide', 'twin'), count(*) FROM wide WHERE n > 4000000000;
CALL on_both('ALTER TABLE @ ALTER k TYPE numeric, ALTER extra TYPE text, ADD d int DEFAULT 1');
SELECT differences('wide', 'twin'), count(*) FROM wide WHERE k = 5.0;

-- A run that was written while a column was dropped outlives the rollback.
CREATE TABLE measured (k int PRIMARY KEY, f float8) USING widecol;
INSERT INTO measured SELECT g, -g FROM generate_series(1, 2000) g;
BEGIN;
ALTER TABLE measured DROP f;
CALL compact('measured');
ROLLBACK;
SELECT count(*) FROM measured WHERE f < -1500;

-- The options follow renamed columns, and let go of dropped ones.
CREATE TABLE t (a int, b int, c int, PRIMARY KEY (a, b)) USING widecol
    WITH (clustering_key = 'b DESC');
INSERT INTO t VALUES (1, 1, 1), (1, 2, 2), (2, 2, 3);
ALTER TABLE t RENAME b TO "Old b";
ALTER TABLE t RENAME a TO b;
SELECT options_of('t');
ALTER TABLE t DROP "Old b";
SELECT options_of('t');
SELECT * FROM t WHERE b = 1 ORDER BY c;

-- A new column is no part of the key for having a dropped key column's name.
ALTER TABLE t DROP b, ADD b json DEFAULT to_json(random() * 0);
SELECT options_of('t'), * FROM t ORDER BY c;

CREATE TYPE colour AS ENUM ('red', 'green');
CREATE TABLE painted (k colour PRIMARY KEY, v int) USING widecol;
INSERT INTO painted VALUES ('red', 1), ('green', 2);
DROP TYPE colour CASCADE;
UPDATE painted SET v = v + 10;
SELECT options_of('painted'), * FROM painted ORDER BY v;

-- Renaming needs no new file, so an open cursor does not stand in its way.
CREATE TABLE vacant (a int PRIMARY KEY) USING widecol;
BEGIN;
DECLARE reading CURSOR FOR TABLE vacant;
ALTER TABLE vacant RENAME a TO k;
COMMIT;

-- ADD PRIMARY KEY checks the rows, whether or not it must store them by another key.
CREATE TABLE keyed (a int, b int) USING widecol WITH (partition_key = 'a');
INSERT INTO keyed VALUES (1, 1), (1, 2), (2, 2);
ALTER TABLE keyed ADD PRIMARY KEY (a);
ALTER TABLE keyed ADD PRIMARY KEY (b);
ALTER TABLE keyed ADD PRIMARY KEY (b, a);
SELECT options_of('keyed'), sqlstate_of('INSERT INTO keyed VALUES (1, 1)');
SELECT pg_relation_filenode('keyed') AS file \gset
BEGIN;
ALTER TABLE keyed DROP CONSTRAINT keyed_pkey;
INSERT INTO keyed VALUES (1, 1), (1, 2);
DELETE FROM keyed WHERE b = 2;
SELECT sqlstate_of('ALTER TABLE keyed ADD PRIMARY KEY (a, b)');
ROLLBACK;
ALTER TABLE keyed DROP CONSTRAINT keyed_pkey;
ALTER TABLE keyed ADD PRIMARY KEY (a, b);
SELECT pg_relation_filenode('keyed') = :file AS same_file, count(*) FROM keyed;

-- PostgreSQL rewrites nothing for these changes of type, but the key's bytes change.
CREATE TABLE padded (k varchar PRIMARY KEY) USING widecol;
INSERT INTO padded VALUES ('a'), ('a '), ('b ');
SELECT sqlstate_of('ALTER TABLE padded ALTER k TYPE bpchar');
DELETE FROM padded WHERE k = 'a';
ALTER TABLE padded ALTER k TYPE bpchar;
SELECT count(*), sqlstate_of($$INSERT INTO padded VALUES ('a')$$) FROM padded WHERE k = 'b';
ALTER TABLE padded ALTER k TYPE jsonb USING to_jsonb(k);

-- A foreign key is checked again before the table is stored by its new key.
CREATE TABLE signed (k int PRIMARY KEY) USING widecol;
CREATE TABLE referring (k int REFERENCES signed) USING widecol;
INSERT INTO signed SELECT generate_series(-3000, 3000);
INSERT INTO referring VALUES (-1);
ANALYZE signed, referring;
ALTER TABLE signed ALTER k TYPE oid;
SELECT * FROM signed WHERE k = 4294967295;

-- An empty table's key is not fixed by rows that were rolled back with a change of key.
CREATE TABLE unwritten (k varchar PRIMARY KEY) USING widecol;
BEGIN;
ALTER TABLE unwritten ALTER k TYPE bpchar;
INSERT INTO unwritten VALUES ('a');
ROLLBACK;
INSERT INTO unwritten VALUES ('a'), ('a ');
SELECT count(*) FROM unwritten WHERE k = 'a';

-- Event triggers run before the statement has ended, and may read the table or alter it again.
CREATE FUNCTION after_alter() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE 'altered %, found %',
        (SELECT min(object_identity) FROM pg_event_trigger_ddl_commands()),
        (SELECT count(*) FROM watched WHERE k = 'a');
    IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE object_type = 'table column') THEN
        ALTER TABLE watched SET (token_ranges = 2);
    END IF;
END $$;
CREATE TABLE watched (k varchar, c int, PRIMARY KEY (k, c)) USING widecol
    WITH (clustering_key = 'c DESC');
INSERT INTO watched VALUES ('a ', 1);
CREATE EVENT TRIGGER after_alter ON ddl_command_end WHEN TAG IN ('ALTER TABLE')
    EXECUTE FUNCTION after_alter();
ALTER TABLE watched RENAME c TO d;
ALTER TABLE watched ALTER k TYPE bpchar;
DROP EVENT TRIGGER after_alter;
SELECT options_of('watched');

-- A child's index keeps its scope when the type of a column is changed through the parent.
CREATE TABLE regions (region int, code int) PARTITION BY LIST (region);
CREATE TABLE north PARTITION OF regions FOR VALUES IN (1) USING widecol;
CREATE TABLE south PARTITION OF regions FOR VALUES IN (2) USING heap;
CREATE TABLE ancestor (code int) USING heap;
CREATE TABLE heir () INHERITS (ancestor) USING widecol;
CREATE INDEX north_code ON north (code) WITH (scope = 'global');
CREATE INDEX heir_code ON heir (code) WITH (scope = 'global');
INSERT INTO regions VALUES (1, 10), (2, 20);
INSERT INTO heir VALUES (30);
ALTER TABLE regions ALTER code TYPE bigint;
ALTER TABLE ancestor ALTER code TYPE text;
SELECT pg_get_indexdef('north_code'::regclass) UNION ALL
SELECT pg_get_indexdef('heir_code'::regclass);
SELECT * FROM widecol.verify('north') UNION ALL SELECT * FROM widecol.verify('heir');

\i sql/include/cleanup.sql
