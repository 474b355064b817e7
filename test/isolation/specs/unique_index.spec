# Two writers of one key of a secondary unique index wait for each other, wherever their rows lie.

setup
{
	CREATE TABLE t (k int PRIMARY KEY, u text UNIQUE, v int) USING widecol;
	INSERT INTO t VALUES (1, 'old', 0), (2, 'other', 0);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step insert1 { INSERT INTO t VALUES (10, 'new', 1); }
step take1 { UPDATE t SET u = 'new' WHERE k = 1; }
step delete1 { DELETE FROM t WHERE k = 1; }
step rekey1 { UPDATE t SET k = 11 WHERE k = 1; }
step key_share1 { SELECT k FROM t WHERE k = 1 FOR KEY SHARE; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step insert_new2 { INSERT INTO t VALUES (20, 'new', 2); }
step insert_old2 { INSERT INTO t VALUES (20, 'old', 2); }
step upsert_new2 { INSERT INTO t VALUES (20, 'new', 2) ON CONFLICT (u) DO UPDATE SET v = t.v + 10; }
step upsert_old2 { INSERT INTO t VALUES (20, 'old', 2) ON CONFLICT (u) DO UPDATE SET v = t.v + 10; }
step set_u2 { UPDATE t SET u = 'changed' WHERE k = 1; }
step set_v2 { UPDATE t SET v = 5 WHERE k = 1; }
step build2 { CREATE UNIQUE INDEX CONCURRENTLY ON t (v) WHERE v = 1 OR k = 1; }
step show { SELECT * FROM t ORDER BY k; }

permutation insert1 insert_new2 commit1 show
permutation insert1 insert_new2 rollback1 show
permutation take1 insert_new2 commit1 show
permutation take1 insert_old2 commit1 show
permutation take1 insert_old2 rollback1 show
permutation delete1 insert_old2 commit1 show
permutation delete1 insert_old2 rollback1 show
permutation rekey1 insert_old2 commit1 show
permutation insert1 upsert_new2 commit1 show
permutation insert1 upsert_new2 rollback1 show
permutation take1 upsert_old2 commit1 show
permutation rekey1 upsert_old2 commit1 show
permutation key_share1 set_v2 set_u2 commit1 show
permutation insert1 build2 commit1 show
