-- Tokens, and which values count as the same key.
SET client_min_messages = warning;
SET TimeZone = 'UTC';
CREATE SCHEMA keys;
SET search_path = keys;

-- Cassandra's tokens.
SELECT widecol.token(1) AS int, widecol.token(1::bigint) AS bigint, widecol.token('é'::text) AS text,
       widecol.token(1, 'a'::text) AS composite;

-- Ways to call the function.
CREATE DOMAIN code AS varchar(5);
SELECT widecol.token('a') = widecol.token('a'::text) AS literal,
       widecol.token('a'::code) = widecol.token('a'::text) AS domain,
       widecol.token(VARIADIC ARRAY[1, NULL, 3]) = widecol.token(1, NULL::int, 3) AS variadic,
       widecol.token(VARIADIC NULL::int[]) IS NULL AS no_array,
       widecol.token(NULL) = widecol.token(NULL::uuid) AS null_value;
SELECT widecol.token(VARIADIC '{}'::int[]);
SELECT widecol.token(VARIADIC array_fill(1, ARRAY[33]));
SELECT widecol.token(1, point(1, 2));
SELECT widecol.token(ARRAY[1]);

-- Values that SQL calls equal are one key, and read back as they were written.
CREATE FUNCTION same_key(type text, written text, other text,
                         OUT same_token bool, OUT duplicate bool, OUT read_back text)
LANGUAGE plpgsql AS $$
DECLARE
    inserted bigint;
BEGIN
    EXECUTE format('CREATE TABLE pair (p %1$s, c %1$s, PRIMARY KEY (p, c)) USING widecol', type);
    EXECUTE format('SELECT widecol.token(%2$L::%1$s) = widecol.token(%3$L::%1$s)',
                   type, written, other) INTO same_token;
    EXECUTE format('INSERT INTO pair VALUES (%1$L, %1$L)', written);
    EXECUTE format('INSERT INTO pair VALUES (%1$L, %1$L) ON CONFLICT DO NOTHING', other);
    GET DIAGNOSTICS inserted = ROW_COUNT;
    duplicate := inserted = 0;
    EXECUTE format('SELECT pair::text FROM pair WHERE p = %1$L AND c = %1$L', other) INTO read_back;
    DROP TABLE pair;
END $$;
SET IntervalStyle = postgres;
SELECT * FROM (VALUES
    ('numeric', '1.0', '1.000'), ('numeric', '0.00', '-0'), ('numeric', '1e4', '10000.0'),
    ('float8', '-0', '0'), ('float4', '-0', '0'), ('float8', 'NaN', '-NaN'),
    ('float4', 'NaN', '-NaN'), ('interval', '1 day', '24 hours'), ('interval', '1 mon', '30 days'),
    ('interval', '-1 hour', '-1 day +23 hours'), ('bpchar', 'a  ', 'a')
) pairs (type, written, other), same_key(type, written, other);

-- These only look alike.
SELECT * FROM (VALUES
    ('text', 'a  ', 'a'), ('timetz', '12:00+00', '13:00+01'), ('inet', '10.0.0.1/8', '10.0.0.1'),
    ('bytea', '\x00', '\x0000'), ('numeric', '1', '10000')
) pairs (type, written, other), same_key(type, written, other);

-- Without a primary key, NULL is a partition like any other.
CREATE TABLE loose (p text, c int) USING widecol WITH (partition_key = 'p', clustering_key = 'c');
INSERT INTO loose VALUES (NULL, 2), ('', 3), (NULL, NULL), (NULL, 1), (NULL, 1);
SELECT p IS NULL AS no_p, c FROM loose WHERE p IS NULL ORDER BY c;
SELECT count(*) FROM loose WHERE widecol.token(p) = widecol.token(NULL) AND p IS NULL;

-- What cannot be a key.
CREATE TABLE refused (k int[] PRIMARY KEY) USING widecol;
CREATE TABLE refused (k int, doc jsonb, PRIMARY KEY (k, doc)) USING widecol;

DROP SCHEMA keys CASCADE;
