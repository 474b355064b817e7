-- Policies hold on every way to a row: by key, by index, by COPY, and through a conflict.
\i sql/include/setup.sql

CREATE TABLE notes (tenant int, id int, title text UNIQUE, hidden bool, PRIMARY KEY (tenant, id))
    USING widecol;
INSERT INTO notes SELECT g % 3, g, 'title ' || g, g > 6 FROM generate_series(1, 3000) g;
CALL flush('notes');
ANALYZE notes;
CREATE ROLE regress_widecol_tenant;
GRANT USAGE ON SCHEMA scratch TO regress_widecol_tenant;
GRANT ALL ON notes TO regress_widecol_tenant;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (tenant = current_setting('scratch.tenant')::int);
CREATE POLICY shown ON notes AS RESTRICTIVE USING (NOT hidden);
CREATE FUNCTION peek(title text) RETURNS bool LANGUAGE plpgsql COST 0.001 AS $$
BEGIN
    RAISE NOTICE 'saw %', title;
    RETURN true;
END $$;

SET ROLE regress_widecol_tenant;
SET scratch.tenant = 1;
SET plan_cache_mode = force_generic_plan;
PREPARE mine AS SELECT id FROM notes WHERE peek(title) ORDER BY id;
EXECUTE mine;
SET scratch.tenant = 2;
EXECUTE mine;
SELECT id FROM notes WHERE tenant = 1;
SELECT id FROM notes WHERE title IN ('title 1', 'title 2', 'title 8') AND peek(title) FOR UPDATE;
COPY notes TO stdout;

UPDATE notes SET tenant = 1 WHERE id = 2;
INSERT INTO notes VALUES (2, 8, 'mine', false) ON CONFLICT (tenant, id) DO UPDATE SET title = NULL;
INSERT INTO notes VALUES (2, -1, 'title 1', false);
MERGE INTO notes USING (VALUES (2), (8)) s (id) ON notes.id = s.id WHEN MATCHED THEN DELETE;
DELETE FROM notes RETURNING id;
RESET ROLE;
SELECT count(*) FROM notes;
DROP OWNED BY regress_widecol_tenant;
DROP ROLE regress_widecol_tenant;

\i sql/include/cleanup.sql
