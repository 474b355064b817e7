-- INSERT gathers its rows into batches. No one may be able to tell, but by the size of the log.
CREATE TABLE batched (k int PRIMARY KEY, v text, seen bigint) USING widecol WITH (token_ranges = 1);
INSERT INTO batched SELECT g, 'v' || g FROM generate_series(1, 2500) g;
SELECT count(*), count(*) FILTER (WHERE v = 'v' || k) AS intact FROM batched;
SELECT log_bytes < 2500 * 10 AS in_batches FROM widecol.ranges WHERE relation = 'batched'::regclass;

-- The first duplicate is reported, from the last batch too, and nothing is left.
INSERT INTO batched VALUES (-1), (-2), (7), (8);
INSERT INTO batched SELECT -least(g, 1500) FROM generate_series(1, 1501) g;
SELECT count(*) FROM batched;

-- A function sees the rows so far, even if it first looks late in the statement.
TRUNCATE batched;
CREATE FUNCTION rows_so_far(g int) RETURNS bigint VOLATILE LANGUAGE plpgsql AS $$
BEGIN
	IF g % 700 <> 0 THEN
		RETURN NULL;
	END IF;
	RETURN (SELECT count(*) FROM batched);
END $$;
INSERT INTO batched SELECT g, NULL, rows_so_far(g) FROM generate_series(1, 2100) g;
SELECT k, seen FROM batched WHERE seen IS NOT NULL ORDER BY k;

-- A subtransaction that writes them out and rolls back does not take them with it.
TRUNCATE batched;
CREATE FUNCTION look_and_fail(g int) RETURNS bigint VOLATILE LANGUAGE plpgsql AS $$
BEGIN
	IF g = 50 THEN
		INSERT INTO batched SELECT -n FROM generate_series(1, 10) n;
		RAISE division_by_zero;
	END IF;
	RETURN NULL;
EXCEPTION WHEN OTHERS THEN
	RETURN -1;
END $$;
INSERT INTO batched SELECT g, NULL, look_and_fail(g) FROM generate_series(1, 100) g;
SELECT count(*), min(k), count(seen) FROM batched;

-- Nor can it swallow their duplicate key.
INSERT INTO batched SELECT CASE g WHEN 10 THEN 1 ELSE g + 1000 END, NULL, look_and_fail(g)
FROM generate_series(1, 100) g;
SELECT count(*) FROM batched;

DROP TABLE batched;
DROP FUNCTION rows_so_far, look_and_fail;
