-- VACUUM freezes rows and gives space back, and ANALYZE samples them.
\i sql/include/setup.sql

CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c)) USING widecol
    WITH (autovacuum_enabled = off);
VACUUM ANALYZE t;
SELECT relpages, reltuples FROM pg_class WHERE oid = 't'::regclass;

BEGIN;
INSERT INTO t SELECT g % 20, g, CASE WHEN g % 4 > 0 THEN md5(g::text) || md5((-g)::text) END
FROM generate_series(1, 40000) g;
SELECT pg_current_xact_id()::xid AS writer \gset
COMMIT;
CALL outlast_other_snapshots();
VACUUM t;
SELECT age(relfrozenxid) < age(:'writer'::xid) AS frozen, reltuples
FROM pg_class WHERE oid = 't'::regclass;

ANALYZE t;
SELECT n_distinct FROM pg_stats WHERE (schemaname, attname) = ('scratch', 'k');
SELECT null_frac BETWEEN 0.2 AND 0.3 AS about_a_quarter
FROM pg_stats WHERE (schemaname, attname) = ('scratch', 'v');

SELECT pg_relation_size('t') AS full_size \gset
DELETE FROM t WHERE c > 400;
CALL outlast_other_snapshots();
VACUUM (TRUNCATE off) t;
SELECT pg_relation_size('t') >= :full_size AS kept_space;
VACUUM t;
SELECT pg_relation_size('t') < :full_size / 4 AS gave_space_back, reltuples
FROM pg_class WHERE oid = 't'::regclass;
SELECT count(*), sum(c) FROM t;

-- Aborted rows and row locks do not hold relfrozenxid back, and do not come to life when frozen.
BEGIN;
INSERT INTO t VALUES (1, -1);
DELETE FROM t WHERE c = 1;
CALL flush('t');
ROLLBACK;
BEGIN;
SELECT c FROM t WHERE (k, c) = (2, 2) FOR UPDATE;
SELECT pg_current_xact_id()::xid AS locker \gset
COMMIT;
CALL outlast_other_snapshots();
VACUUM t;
SELECT age(relfrozenxid) < age(:'locker'::xid) AS frozen FROM pg_class WHERE oid = 't'::regclass;
SELECT count(*), min(c) FROM t;

-- The file grows again after it was cut.
INSERT INTO t SELECT 1, g, md5(g::text) FROM generate_series(1001, 6000) g;
CALL flush('t');
SELECT count(*) FROM t;

-- A frozen run is left alone, unless the rest is most of the range and has to be written anyway.
CREATE TABLE loaded (k int PRIMARY KEY) USING widecol
    WITH (token_ranges = 1, autovacuum_enabled = off);
CREATE PROCEDURE load_unfrozen(first int, last int) LANGUAGE sql AS $$
    INSERT INTO loaded SELECT generate_series(first, last);
    SELECT widecol.flush('loaded');
$$;
CALL load_unfrozen(1, 1000);
CALL outlast_other_snapshots();
VACUUM loaded;
CALL load_unfrozen(1001, 1100);
CALL outlast_other_snapshots();
VACUUM loaded;
SELECT runs FROM widecol.ranges WHERE relation = 'loaded'::regclass;
CALL load_unfrozen(1101, 5000);
CALL outlast_other_snapshots();
VACUUM loaded;
SELECT runs FROM widecol.ranges WHERE relation = 'loaded'::regclass;
SELECT count(*), sum(k) FROM loaded;

\i sql/include/cleanup.sql
