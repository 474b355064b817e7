-- What changes or checks a table needs its ownership; what shows its keys needs SELECT.
BEGIN;
SELECT plan(17);

CREATE ROLE table_owner;
CREATE ROLE owners_member IN ROLE table_owner;
CREATE ROLE grantee;
CREATE ROLE stranger;
GRANT CREATE ON SCHEMA public TO table_owner;

SET ROLE table_owner;
SELECT lives_ok('CREATE TABLE t (id int PRIMARY KEY) USING widecol', 'any role can use widecol');
INSERT INTO t VALUES (1);
GRANT ALL ON t TO grantee;

CREATE VIEW owner_only AS
SELECT name, format($$SELECT widecol.%s('t')$$, name) AS statement
FROM unnest(ARRAY['flush', 'compact', 'verify']) name;
GRANT SELECT ON owner_only TO PUBLIC;

SELECT lives_ok(statement, 'the owner can ' || name) FROM owner_only;
SELECT throws_ok($$SET widecol.memtable_size = '1GB'$$, '42501', NULL,
    'only a superuser sets memtable_size');

SET ROLE owners_member;
SELECT lives_ok(statement, 'a member of the owner can ' || name) FROM owner_only;

SET ROLE grantee;
SELECT throws_ok(statement, '42501', NULL, 'no grant allows ' || name) FROM owner_only;
SELECT throws_ok('ALTER TABLE t SET (token_ranges = 8)', '42501', NULL, 'or changing an option');
SELECT isnt_empty($$SELECT * FROM widecol.locate('t', 1)$$, 'SELECT allows locate');
SELECT isnt_empty($$SELECT * FROM widecol.ranges WHERE relation = 't'::regclass$$,
    'and shows the ranges');

SET ROLE stranger;
SELECT throws_ok($$SELECT * FROM widecol.locate('t', 1)$$, '42501', NULL, 'locate needs SELECT');
SELECT isnt(widecol.token(1), NULL, 'token needs no right');
SELECT lives_ok('SELECT * FROM widecol.ranges', 'a table that one cannot read does not break ranges');

RESET ROLE;
SELECT * FROM finish();
ROLLBACK;
