\set ECHO none
-- Gives a script an empty schema, "scratch", with the functions below. cleanup.sql drops it.
CREATE SCHEMA scratch;
SET search_path = scratch;
SET timezone = 'UTC';
SET datestyle = 'ISO';
\set SHOW_CONTEXT never

-- The rows that one table has more of than the other. Text shows up 1.0 against 1.00, and -0.
CREATE FUNCTION differences(first regclass, second regclass) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    total bigint;
BEGIN
    EXECUTE format('WITH a AS (SELECT whole::text FROM %s whole),
                         b AS (SELECT whole::text FROM %s whole)
                    SELECT count(*) FROM ((TABLE a EXCEPT ALL TABLE b) UNION ALL
                                          (TABLE b EXCEPT ALL TABLE a)) d', first, second)
        INTO total;
    RETURN total;
END $$;

-- Runs a statement on the tables "wide" and "twin", each in turn standing for its "@".
CREATE PROCEDURE on_both(statement text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE replace(statement, '@', 'wide');
    EXECUTE replace(statement, '@', 'twin');
END $$;

CREATE FUNCTION options_of(relation regclass) RETURNS text
RETURN (SELECT array_to_string(reloptions, '; ') FROM pg_class WHERE oid = relation);

CREATE FUNCTION sqlstate_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;

-- These two print nothing, unlike the functions that they call.
CREATE PROCEDURE flush(relation regclass) LANGUAGE sql AS 'SELECT widecol.flush(relation)';
CREATE PROCEDURE compact(relation regclass) LANGUAGE sql AS 'SELECT widecol.compact(relation)';

-- An automatic ANALYZE has a snapshot, which would keep dead rows from being removed.
CREATE PROCEDURE outlast_other_snapshots() LANGUAGE plpgsql AS $$
BEGIN
    WHILE EXISTS (SELECT FROM pg_stat_activity
                  WHERE datname = current_database() AND pid <> pg_backend_pid()
                      AND backend_xmin IS NOT NULL) LOOP
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    END LOOP;
END $$;
\set ECHO all
