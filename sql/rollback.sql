-- Each kind of DDL has heap's effect, and a rollback undoes it along with the writes around it.
\i sql/include/setup.sql
SET client_min_messages = warning;
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_widecol_rollback LOCATION '';

CREATE TABLE wide (k int, c int, v text UNIQUE, n int, PRIMARY KEY (k, c)) USING widecol;
CREATE TABLE twin (LIKE wide INCLUDING INDEXES) USING heap;
CALL on_both('INSERT INTO @ SELECT g % 10, g, g, g FROM generate_series(1, 300) g');
CALL flush('wide');
CALL on_both('DELETE FROM @ WHERE c % 9 = 0');

CREATE VIEW state AS
    SELECT relname, relam, relfilenode, reltablespace, relpersistence, reloptions
    FROM pg_class WHERE relnamespace = 'scratch'::regnamespace AND relname LIKE 'wide%';
CREATE TABLE first_state AS TABLE state;

-- Writes to both tables, and tells whether they agree.
CREATE FUNCTION works() RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    fresh int := (SELECT coalesce(max(c), 0) + 1 FROM twin);
BEGIN
    CALL on_both(format('INSERT INTO @ VALUES (1, %1$s, ''%1$s'')', fresh));
    CALL on_both(format('UPDATE @ SET c = -c WHERE v = ''%s''', fresh - 1));
    CALL on_both(format('DELETE FROM @ WHERE c = %s', fresh - 300));
    RETURN differences('wide', 'twin') = 0;
END $$;

CREATE FUNCTION undone(statement text, OUT inside bool, OUT restored bool, OUT afterwards bool)
LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        PERFORM works();
        CALL on_both(statement);
        inside := works();
        RAISE SQLSTATE 'UNDO0';
    EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
        restored := differences('state', 'first_state') = 0;
    END;
    afterwards := works() AND NOT EXISTS (SELECT FROM widecol.verify('wide'))
        AND sqlstate_of('INSERT INTO wide VALUES (1, 101)') = '23505'
        AND sqlstate_of('INSERT INTO wide VALUES (0, 0, 101)') = '23505';
END $$;

SELECT inside, restored, afterwards, statement FROM unnest(ARRAY[
    'ALTER TABLE @ ADD extra int DEFAULT 3',
    'ALTER TABLE @ ADD extra int DEFAULT 3 + 0 * random()',
    'ALTER TABLE @ ADD extra int GENERATED ALWAYS AS (c * 2) STORED',
    'ALTER TABLE @ DROP n',
    'ALTER TABLE @ ALTER n TYPE text',
    'ALTER TABLE @ ALTER k TYPE numeric USING k / 2.0',
    'ALTER TABLE @ ALTER v TYPE varchar',
    'ALTER TABLE @ RENAME k TO renamed',
    'ALTER TABLE @ ALTER v SET NOT NULL, ADD CHECK (k >= 0)',
    'ALTER TABLE @ DROP CONSTRAINT @_pkey; INSERT INTO @ VALUES (1, 101)',
    'ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (c)',
    'ALTER TABLE @ DROP CONSTRAINT @_v_key; INSERT INTO @ VALUES (0, 0, 101)',
    'ALTER TABLE @ ADD FOREIGN KEY (k, n) REFERENCES @ NOT VALID',
    'ALTER TABLE @ SET UNLOGGED',
    'ALTER TABLE @ SET ACCESS METHOD heap',
    'ALTER TABLE @ SET ACCESS METHOD heap; ALTER TABLE @ SET ACCESS METHOD widecol',
    -- Not the heap, whose indexes would keep entries for places that the rollback frees.
    'ALTER TABLE wide SET TABLESPACE regress_widecol_rollback',
    'ALTER INDEX @_v_key SET TABLESPACE regress_widecol_rollback',
    'CREATE UNIQUE INDEX ON @ (c)',
    'REINDEX TABLE @',
    'CLUSTER @ USING @_pkey',
    'TRUNCATE @',
    'ALTER TABLE @ RENAME TO old_@; CREATE TABLE @ USING widecol AS TABLE old_@',
    'DROP TABLE @; CREATE TABLE @ (k int8 PRIMARY KEY, c int, v text) USING widecol'
]) statement, undone(statement);

DROP TABLESPACE regress_widecol_rollback;

\i sql/include/cleanup.sql
