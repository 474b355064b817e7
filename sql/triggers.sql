-- Triggers get the same rows as on heap, also when they fire long after the change.
\i sql/include/setup.sql

CREATE TABLE t (k int PRIMARY KEY, v text) USING widecol;
CREATE FUNCTION report_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% %: % to %', TG_NAME, TG_OP, OLD, NEW;
    RETURN coalesce(NEW, OLD);
END $$;
CREATE TRIGGER before_row BEFORE INSERT OR UPDATE OR DELETE ON t
    FOR EACH ROW EXECUTE FUNCTION report_row();
CREATE TRIGGER after_row AFTER INSERT OR UPDATE OR DELETE ON t
    FOR EACH ROW EXECUTE FUNCTION report_row();

INSERT INTO t VALUES (1, 'a');
UPDATE t SET k = 2;
INSERT INTO t VALUES (2, 'b') ON CONFLICT (k) DO UPDATE SET v = excluded.v;
MERGE INTO t USING (VALUES (2)) s (k) ON t.k = s.k WHEN MATCHED THEN DELETE;
DROP TRIGGER before_row ON t;
COPY t FROM stdin;
1	a
2	b
\.
DROP TRIGGER after_row ON t;

-- Deferred triggers fetch versions that have since been replaced and compacted.
CREATE CONSTRAINT TRIGGER deferred AFTER INSERT OR UPDATE OR DELETE ON t INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION report_row();
BEGIN;
INSERT INTO t VALUES (3, 'c');
UPDATE t SET v = 'd' WHERE k = 3;
UPDATE t SET k = 4 WHERE k = 3;
DELETE FROM t WHERE k = 4;
SAVEPOINT undone;
DELETE FROM t;
ROLLBACK TO undone;
CALL compact('t');
COMMIT;
DROP TRIGGER deferred ON t;

CREATE FUNCTION report_tables() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% to %', (SELECT array_agg(o ORDER BY k) FROM old_rows o),
        (SELECT array_agg(n ORDER BY k) FROM new_rows n);
    RETURN NULL;
END $$;
CREATE TRIGGER whole AFTER UPDATE ON t REFERENCING OLD TABLE old_rows NEW TABLE new_rows
    EXECUTE FUNCTION report_tables();
UPDATE t SET v = upper(v);
DROP TRIGGER whole ON t;

-- A row is stored by the key that a BEFORE trigger gives it.
CREATE FUNCTION negate_key() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.k := -NEW.k;
    RETURN NEW;
END $$;
CREATE TRIGGER negate BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION negate_key();
INSERT INTO t VALUES (-1);
UPDATE t SET v = 'moved' WHERE k = 1;
SELECT * FROM t WHERE k = -1;
DROP TRIGGER negate ON t;

CREATE FUNCTION touch_own_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE t SET v = 'touched' WHERE k = OLD.k;
    RETURN OLD;
END $$;
CREATE TRIGGER touch BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION touch_own_row();
DELETE FROM t WHERE k = 2;
TABLE t ORDER BY k;

\i sql/include/cleanup.sql
