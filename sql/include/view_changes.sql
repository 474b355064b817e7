-- Every way to change a base whose access method is :method. A check is silent if all is well.
\i sql/include/setup.sql

CREATE TABLE teams (team int PRIMARY KEY) USING :method;
INSERT INTO teams SELECT generate_series(0, 9);
CREATE TABLE base (id int PRIMARY KEY, gone int, score numeric, tag text, note text,
                   team int REFERENCES teams ON DELETE CASCADE ON UPDATE CASCADE,
                   twice int GENERATED ALWAYS AS (id * 2) STORED) USING :method;
ALTER TABLE base DROP gone;
CREATE INDEX ON base (team);
CREATE UNIQUE INDEX ON base (twice);
INSERT INTO base SELECT n, n % 7, 'tag' || n % 5, NULL, n % 10 FROM generate_series(1, 5000) n;

CREATE VIEW tag_query AS SELECT tag, id AS number, score, twice FROM base WHERE score > 2;
CREATE MATERIALIZED VIEW by_tag USING widecol WITH (partition_key = 'tag') AS
    SELECT tag, id AS number, score, twice FROM base WHERE score > 2;
CREATE VIEW team_query AS SELECT team, id % 2 = 0, score, hashtext(tag), id FROM base;
CREATE MATERIALIZED VIEW by_team (team, even, score, hash, id) USING widecol
    WITH (partition_key = 'team, even', clustering_key = 'score DESC') AS
    SELECT team, id % 2 = 0, score, hashtext(tag), id FROM base ORDER BY note;
SELECT options_of('by_team'), count(*) FROM by_team;

CREATE PROCEDURE check_views() LANGUAGE plpgsql AS $$
BEGIN
    ASSERT differences('by_tag', 'tag_query') = 0, 'by_tag differs';
    ASSERT differences('by_team', 'team_query') = 0, 'by_team differs';
    ASSERT NOT EXISTS (SELECT FROM widecol.verify('base')), 'verify finds problems';
END $$;
CREATE PROCEDURE change(statement text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    CALL check_views();
END $$;

CALL change($$INSERT INTO base SELECT n, 5, 'new', NULL, 1 FROM generate_series(5001, 9500) n$$);
CALL change($$DELETE FROM base WHERE id > 300$$);
COPY base FROM STDIN;
301	3.0	\N	\N	\N
302	\N	copied	\N	2
\.
CALL check_views();
CALL flush('by_tag');

-- The view's key, the base's key, into and out of the filter, NULL, and equal but not the same.
CALL change($$UPDATE base SET tag = tag || '!' WHERE id % 3 = 0$$);
CALL change($$UPDATE base SET id = id + 1000 WHERE id % 4 = 0$$);
CALL change($$UPDATE base SET score = 6 - score$$);
CALL change($$UPDATE base SET tag = NULL, team = NULL WHERE id < 20$$);
CALL change($$UPDATE base SET tag = 'back' WHERE id < 10$$);
CALL change($$UPDATE base SET score = score * 1.00$$);
CALL change($$UPDATE base SET tag = repeat('long', 1500), note = repeat('x', 1e6::int) WHERE id = 1$$);
CALL change($$UPDATE base SET score = 4 WHERE id = 1$$);

CALL change($$INSERT INTO base SELECT n, 4, 'upsert' FROM generate_series(290, 310) n
              ON CONFLICT (id) DO UPDATE SET tag = excluded.tag$$);
CALL change($$INSERT INTO base SELECT n, 4, 'ignored' FROM generate_series(305, 315) n
              ON CONFLICT DO NOTHING$$);
CALL change($$MERGE INTO base USING generate_series(280, 330) n ON id = n
              WHEN MATCHED AND n % 2 = 0 THEN DELETE
              WHEN MATCHED THEN UPDATE SET tag = 'merged', score = 9
              WHEN NOT MATCHED THEN INSERT VALUES (n, 8, 'merged')$$);
CALL change($$WITH old AS (DELETE FROM base WHERE id < 50 RETURNING *)
              INSERT INTO base SELECT id, score + 1, tag FROM old$$);
CALL change($$UPDATE teams SET team = 77 WHERE team = 7$$);
CALL change($$DELETE FROM teams WHERE team = 3$$);

SET session_replication_role = replica;
CALL change($$UPDATE base SET tag = 'replica' WHERE id < 100$$);
RESET session_replication_role;

BEGIN;
INSERT INTO base VALUES (2000, 5, 'kept');
SAVEPOINT undone;
CALL change($$UPDATE base SET tag = 'undone'$$);
CALL change($$TRUNCATE base$$);
ROLLBACK TO undone;
SELECT sqlstate_of($$INSERT INTO base SELECT n, 5, 'failed' FROM generate_series(1990, 2000) n$$);
COMMIT;
CALL check_views();

-- A change that the view cannot see writes nothing to it.
SELECT pg_stat_force_next_flush() \gset
BEGIN;
UPDATE base SET note = 'unseen';
UPDATE base SET score = score, tag = tag;
UPDATE base SET tag = 'filtered out' WHERE score <= 2;
SELECT n_tup_ins, n_tup_upd, n_tup_del FROM pg_stat_xact_user_tables WHERE relname = 'by_tag';
COMMIT;

-- Triggers that rewrite the row find the view current, whatever they are called.
CREATE FUNCTION rewrite_before() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.score = NEW.score + 1;
    RETURN CASE WHEN NEW.id % 5 > 0 THEN NEW END;
END $$;
CREATE FUNCTION rewrite_after() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CALL check_views();
    UPDATE base SET tag = 'rewritten' WHERE id = NEW.id;
    DELETE FROM base WHERE id = NEW.id + 1;
    BEGIN
        INSERT INTO base VALUES (NEW.id * 5 + 1, 9, 'caught'), (NEW.id, 9, 'caught');
    EXCEPTION WHEN unique_violation THEN
    END;
    RETURN NULL;
END $$;
CREATE TRIGGER before BEFORE INSERT OR UPDATE ON base FOR EACH ROW EXECUTE FUNCTION rewrite_before();
CREATE TRIGGER "A" AFTER INSERT OR UPDATE ON base FOR EACH ROW WHEN (NEW.tag = 'rewrite')
    EXECUTE FUNCTION rewrite_after();
CALL change($$INSERT INTO base SELECT n, 3, 'rewrite' FROM generate_series(3001, 3012) n$$);
CALL change($$UPDATE base SET tag = 'rewrite' WHERE id BETWEEN 100 AND 110$$);
DROP TRIGGER before ON base;

CREATE FUNCTION rewrite_when(row_id int) RETURNS boolean LANGUAGE sql AS
    'UPDATE base SET score = 99 WHERE id = row_id RETURNING false';
CREATE OR REPLACE TRIGGER "A" AFTER UPDATE ON base FOR EACH ROW
    WHEN (CASE WHEN NEW.score = 98 THEN rewrite_when(NEW.id) END) EXECUTE FUNCTION rewrite_after();
CALL change($$UPDATE base SET score = 98 WHERE id BETWEEN 120 AND 130$$);
DROP TRIGGER "A" ON base;

-- So does a function that the statement calls, even from a subtransaction that it rolls back.
CREATE FUNCTION rows_so_far() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    total bigint;
BEGIN
    SELECT count(*) INTO total FROM by_tag WHERE tag = 'counted';
    RAISE division_by_zero;
EXCEPTION WHEN division_by_zero THEN
    RETURN total;
END $$;
INSERT INTO base SELECT n, 5, 'counted', rows_so_far() FROM generate_series(4001, 4003) n
RETURNING note;
CALL check_views();

CALL change($$TRUNCATE teams CASCADE$$);
CREATE FUNCTION seed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO base VALUES (TG_ARGV[0]::int, 5, TG_WHEN);
    RETURN NULL;
END $$;
CREATE TRIGGER "A" AFTER TRUNCATE ON base EXECUTE FUNCTION seed(1);
CREATE TRIGGER y BEFORE TRUNCATE ON base EXECUTE FUNCTION seed(2);
CREATE TRIGGER z AFTER TRUNCATE ON base EXECUTE FUNCTION seed(3);
CALL change($$TRUNCATE base$$);
SELECT * FROM by_tag;

\i sql/include/cleanup.sql
