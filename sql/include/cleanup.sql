\set ECHO none
-- Verifies every widecol table that the script has left, and drops them all.
SELECT relname, problem
FROM (SELECT c.oid, relname FROM pg_class c JOIN pg_am a ON a.oid = relam
      WHERE amname = 'widecol' AND relnamespace = 'scratch'::regnamespace OFFSET 0) tables,
    widecol.verify(oid);
SET client_min_messages = warning;
DROP SCHEMA scratch CASCADE;
