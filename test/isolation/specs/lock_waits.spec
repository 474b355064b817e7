# Waiting for a row lock, and the ways not to: NOWAIT and SKIP LOCKED.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step share1 { SELECT * FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step take1 { SELECT * FROM t WHERE p = 1 ORDER BY c LIMIT 1 FOR UPDATE SKIP LOCKED; }
step update1 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step delete1 { DELETE FROM t WHERE p = 1 AND c = 1; }
step commit1 { COMMIT; }

session second
setup { BEGIN; }
step share2 { SELECT * FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step take2 { SELECT * FROM t WHERE p = 1 ORDER BY c LIMIT 1 FOR UPDATE SKIP LOCKED; }
step lock2 { SELECT * FROM t WHERE p = 1 ORDER BY c FOR UPDATE; }
step nowait2 { SELECT * FROM t WHERE p = 1 FOR UPDATE NOWAIT; }
step commit2 { COMMIT; }

session third
step take3 { SELECT * FROM t WHERE p = 1 ORDER BY c LIMIT 1 FOR UPDATE SKIP LOCKED; }
step update3 { UPDATE t SET v = v * 2 WHERE p = 1 AND c = 1 RETURNING *; }
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation take1 take2 take3 commit1 take3 commit2
permutation take1 compact take2 commit1 commit2
permutation delete1 take2 commit1 commit2
permutation share1 nowait2 commit1 commit2
permutation update1 nowait2 commit1 commit2
permutation update1 lock2 commit1 commit2
permutation delete1 lock2 commit1 commit2
permutation share1 share2 update3 commit1 commit2
# The holder of a lock can strengthen it, though another writer is already waiting.
permutation share1 update3 update1 commit1 commit2
permutation update1 show commit1 show commit2
