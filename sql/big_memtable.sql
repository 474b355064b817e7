-- A large memtable that is read while it grows, with partitions of every size.
\i sql/include/setup.sql

CREATE TABLE wide (p int, c int, v int, PRIMARY KEY (p, c))
    USING widecol WITH (token_ranges = 1, autovacuum_enabled = off);
CREATE TABLE twin (LIKE wide INCLUDING ALL);

-- Each partition gets rows at both ends and in the middle, and locks that later ones displace.
DO $$
BEGIN
    FOR round IN 0 .. 11 LOOP
        CALL on_both(format('INSERT INTO @ SELECT 1000000 / (g %% 9973 + 1) + g %% 2 * g,
                                 g * 7919 %% 50021, g FROM generate_series(%s, %s) g',
                            round * 3000, round * 3000 + 2999));
        CALL on_both(format('UPDATE @ SET v = -v WHERE v %% 97 = %s', round));
        CALL on_both(format('DELETE FROM @ WHERE v %% 89 = %s', round));
        PERFORM FROM wide WHERE v % 50 = 0 FOR SHARE;
        COMMIT;
    END LOOP;
END $$;
SELECT differences('wide', 'twin');

CREATE VIEW sought AS SELECT p, c + 1 AS c FROM twin WHERE v % 3 = 0;
CREATE VIEW in_wide AS SELECT *,
    ARRAY(SELECT v FROM wide WHERE p = s.p AND c < s.c ORDER BY c DESC LIMIT 2) AS below,
    ARRAY(SELECT v FROM wide WHERE p = s.p AND c >= s.c ORDER BY c LIMIT 2) AS above,
    (SELECT count(*) FROM wide WHERE p = -s.p) AS absent FROM sought s;
CREATE VIEW in_twin AS SELECT *,
    ARRAY(SELECT v FROM twin WHERE p = s.p AND c < s.c ORDER BY c DESC LIMIT 2) AS below,
    ARRAY(SELECT v FROM twin WHERE p = s.p AND c >= s.c ORDER BY c LIMIT 2) AS above,
    0::bigint AS absent FROM sought s;
SELECT differences('in_wide', 'in_twin');

-- The same reads then decode parts of blocks.
CALL flush('wide');
SELECT differences('in_wide', 'in_twin');
SELECT * FROM widecol.verify('wide');

\i sql/include/cleanup.sql
