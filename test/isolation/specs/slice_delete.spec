# A DELETE of a slice waits for those who hold its rows, and they for it. It spares the rows that
# are inserted beside it, and an older snapshot goes on seeing what it deleted.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t SELECT p, c * 2, 1 FROM generate_series(1, 2) p, generate_series(1, 100) c;
}
teardown { DROP TABLE t; }

session deleter
setup { BEGIN; }
step delete { DELETE FROM t WHERE p = 1; }
step delete_rest { DELETE FROM t WHERE p = 1 AND c > 2; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session other
setup { BEGIN; }
step repeatable { SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t; }
step insert_new { INSERT INTO t VALUES (1, 51, 1000); }
step insert_same { INSERT INTO t VALUES (1, 50, 1000); }
step upsert { INSERT INTO t VALUES (1, 50, 1000) ON CONFLICT (p, c) DO UPDATE SET v = 500; }
step update { UPDATE t SET v = 1000 WHERE p = 1 AND c = 50; }
step move { UPDATE t SET p = 3 WHERE p = 1 AND c = 50; }
step share { SELECT c FROM t WHERE p = 1 AND c = 50 FOR KEY SHARE; }
step share_first { SELECT c FROM t WHERE p = 1 AND c = 2 FOR KEY SHARE; }
step delete_part { DELETE FROM t WHERE p = 1 AND c > 100; }
step count { SELECT count(*) FROM t; }
step commit2 { COMMIT; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT p, count(*), sum(v) FROM t GROUP BY p ORDER BY p; }

permutation delete insert_new commit2 compact commit1 show compact show
permutation insert_new delete commit1 commit2 compact show
permutation delete insert_same commit1 commit2 show compact show
permutation delete insert_same rollback1 commit2 show
permutation delete upsert commit1 commit2 show
permutation delete update commit1 commit2 show
permutation delete update rollback1 commit2 compact show
permutation delete share commit1 commit2 show
permutation delete delete_part rollback1 commit2 show
permutation delete_part delete commit2 commit1 show
permutation share delete commit2 commit1 show
permutation share_first delete_rest commit2 commit1 show
permutation share_first share delete_rest commit2 commit1 show
permutation move delete commit2 commit1 show
permutation repeatable delete commit1 compact count update commit2 show
