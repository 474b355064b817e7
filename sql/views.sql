-- A materialized view with a partition key follows every change to its base.
\i sql/include/setup.sql

CREATE TABLE users (id uuid PRIMARY KEY, name text, email text, roles text[]) USING widecol;
CREATE MATERIALIZED VIEW users_by_email USING widecol WITH (partition_key = 'email') AS
    SELECT id, email, name, roles FROM users WHERE email IS NOT NULL;
SELECT options_of('users_by_email');

INSERT INTO users VALUES (md5('ada')::uuid, 'Ada', 'ada@example.com', '{admin}');
SELECT * FROM users_by_email WHERE email = 'ada@example.com';
EXPLAIN (COSTS OFF) SELECT * FROM users_by_email WHERE email = 'ada@example.com';
DELETE FROM users WHERE name = 'Ada';
SELECT * FROM users_by_email;

\i sql/include/cleanup.sql

\set method widecol
\i sql/include/view_changes.sql

\set method heap
\i sql/include/view_changes.sql
