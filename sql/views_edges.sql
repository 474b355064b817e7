-- What a writer's session or triggers do must not make a view differ from its query.
CREATE TYPE mood AS ENUM ('fine');
CREATE FUNCTION mood_text(mood) RETURNS text IMMUTABLE STRICT LANGUAGE plpgsql
	AS $$BEGIN RETURN current_setting('search_path'); END$$;
CREATE CAST (mood AS text) WITH FUNCTION mood_text(mood);
CREATE TABLE base (id int PRIMARY KEY, k int, v int, n text, m mood, f float8, y bytea) USING widecol;
CREATE MATERIALIZED VIEW shown USING widecol WITH (partition_key = 'k') AS
	SELECT id, k, v, n || m AS path, f::text, y::text FROM base;

-- The cast is hidden inside a built-in operator, and the output functions follow settings.
SET bytea_output = escape;
SET extra_float_digits = 0;
INSERT INTO base VALUES (1, 1, 1, '', 'fine', 0.1::float8 + 0.2, 'abc');
RESET bytea_output;
RESET extra_float_digits;
TABLE shown;

-- A snapshot sees a statement's rows in both or in neither, whatever queries ran meanwhile.
CREATE FUNCTION run_a_query() RETURNS trigger LANGUAGE plpgsql
	AS $$BEGIN PERFORM count(*) FROM pg_am; RETURN NEW; END$$;
CREATE FUNCTION count_both() RETURNS trigger STABLE LANGUAGE plpgsql AS $$
BEGIN
	RAISE NOTICE 'base %, view %', (SELECT count(*) FROM base), (SELECT count(*) FROM shown);
	RETURN NULL;
END $$;
CREATE TRIGGER querying BEFORE INSERT ON base FOR EACH ROW EXECUTE FUNCTION run_a_query();
CREATE CONSTRAINT TRIGGER counting AFTER INSERT ON base INITIALLY DEFERRED
	FOR EACH ROW EXECUTE FUNCTION count_both();
INSERT INTO base VALUES (2, 2, 1), (3, 3, 1);

-- A condition that changes the row before the view has heard of the first change is an error.
CREATE FUNCTION meddle(int, int) RETURNS bool LANGUAGE plpgsql
	AS $$BEGIN UPDATE base SET v = 3 WHERE id = $1 AND $2 = 2; RETURN false; END$$;
CREATE TRIGGER "!first" AFTER UPDATE ON base FOR EACH ROW WHEN (meddle(NEW.id, NEW.v))
	EXECUTE FUNCTION run_a_query();
\set VERBOSITY terse
UPDATE base SET v = 2 WHERE id = 2;

-- A snapshot from before a refresh in its own transaction does not find the view empty.
CREATE FUNCTION refresh_it() RETURNS void LANGUAGE plpgsql
	AS $$BEGIN REFRESH MATERIALIZED VIEW shown; END$$;
CREATE FUNCTION count_it() RETURNS bigint STABLE LANGUAGE plpgsql
	AS $$BEGIN RETURN (SELECT count(*) FROM shown); END$$;
SELECT refresh_it(), count_it();
SELECT * FROM widecol.verify('shown');

CREATE TYPE address AS (city text);
ALTER TABLE base ADD a address;
CREATE MATERIALIZED VIEW refused USING widecol WITH (partition_key = 'k') AS
	SELECT id, k FROM base WHERE a IS NOT NULL;

DROP MATERIALIZED VIEW shown;
DROP TABLE base;
DROP CAST (mood AS text);
DROP FUNCTION mood_text, run_a_query, count_both, meddle, refresh_it, count_it;
DROP TYPE mood, address;
