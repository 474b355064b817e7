-- Nondeterministic collations. expected/icu_1.out is for a server that was built without ICU.
SELECT NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-x-icu') AS skip \gset
\if :skip
\quit
\endif
\i sql/include/setup.sql
SET client_min_messages = warning;

CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE refused (k text COLLATE blind PRIMARY KEY) USING widecol;

-- A comparison under such a collation cannot go by the key's bytes.
CREATE TABLE loose (p text, c int) USING widecol WITH (partition_key = 'p', clustering_key = 'c');
INSERT INTO loose VALUES ('Ab', 1), ('aB', 2), ('b', 3);
SELECT * FROM loose WHERE p = 'ab' COLLATE blind ORDER BY c;

\i sql/include/cleanup.sql
