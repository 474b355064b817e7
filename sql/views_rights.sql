-- Who may create a maintained view, and as whom it is maintained.
\i sql/include/setup.sql

CREATE ROLE regress_view_owner;
CREATE ROLE regress_view_writer;
GRANT ALL ON SCHEMA scratch TO regress_view_owner, regress_view_writer;
CREATE TABLE base (id int PRIMARY KEY, v text, secret text) USING widecol;
GRANT INSERT, UPDATE, DELETE, TRUNCATE ON base TO regress_view_writer;

SET ROLE regress_view_owner;
CREATE FUNCTION author(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS
    $$BEGIN RETURN upper($1) || ' by ' || current_user; END$$;
REVOKE ALL ON FUNCTION author FROM PUBLIC;
\set create 'CREATE MATERIALIZED VIEW by_v USING widecol WITH (partition_key = v) AS SELECT id, v, author(v) FROM base'

-- It takes TRIGGER on the base, and SELECT on the columns.
RESET ROLE;
GRANT SELECT ON base TO regress_view_owner;
SET ROLE regress_view_owner;
:create;
RESET ROLE;
REVOKE SELECT ON base FROM regress_view_owner;
GRANT TRIGGER, SELECT (id) ON base TO regress_view_owner;
SET ROLE regress_view_owner;
:create;
RESET ROLE;
GRANT SELECT (v) ON base TO regress_view_owner;
SET ROLE regress_view_owner;
:create;

-- A writer needs no rights on the view, and cannot slip a function into the owner's.
SET ROLE regress_view_writer;
CREATE FUNCTION upper(text) RETURNS text RETURN 'hijacked';
SET search_path = scratch, pg_catalog;
INSERT INTO base VALUES (1, 'one');
TRUNCATE base;
INSERT INTO base VALUES (2, 'two');
UPDATE base SET v = 'deux';
SELECT current_user, upper('own path is back');
TABLE by_v;
\set VERBOSITY sqlstate
REFRESH MATERIALIZED VIEW by_v;
\set VERBOSITY default
DROP MATERIALIZED VIEW by_v;
SELECT * FROM widecol.verify('by_v');
RESET ROLE;
TABLE by_v;

-- Creating a view with no data runs none of its functions, and whoever refreshes it, its owner does.
CREATE MATERIALIZED VIEW restored USING widecol WITH (partition_key = 'id') AS
    SELECT id, 1 / 0 AS never FROM base WITH NO DATA;
DROP MATERIALIZED VIEW restored;
REFRESH MATERIALIZED VIEW by_v;
TABLE by_v;

-- widecol.verify shows keys only to those who may read both.
CREATE OR REPLACE FUNCTION author(text) RETURNS text IMMUTABLE RETURN 'changed';
SELECT problem FROM widecol.verify('by_v');
SET ROLE regress_view_owner;
SELECT problem FROM widecol.verify('by_v');
RESET ROLE;

-- Rows that a policy hides from the owner never reach the view.
ALTER TABLE base ENABLE ROW LEVEL SECURITY;
INSERT INTO base VALUES (3, 'three');
REFRESH MATERIALIZED VIEW by_v;
ALTER ROLE regress_view_owner BYPASSRLS;
REFRESH MATERIALIZED VIEW by_v;
INSERT INTO base VALUES (3, 'three');
SELECT * FROM by_v ORDER BY id;

\i sql/include/cleanup.sql
DROP ROLE regress_view_owner, regress_view_writer;
