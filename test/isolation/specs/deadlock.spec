# Waits for rows and for keys are known to the deadlock detector.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

# Only the second session looks for the deadlock in time, so it is always the one that fails.
session first
setup { BEGIN; SET deadlock_timeout = '100s'; }
step update_a1 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step update_b1 { UPDATE t SET v = v + 1 WHERE p = 2 AND c = 1; }
step insert_a1 { INSERT INTO t VALUES (3, 1, 1); }
step insert_b1 { INSERT INTO t VALUES (4, 1, 1); }
step share_a1 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step commit1 { COMMIT; }

session second
setup { BEGIN; SET deadlock_timeout = '10ms'; }
step update_a2 { UPDATE t SET v = v + 2 WHERE p = 1 AND c = 1; }
step update_b2 { UPDATE t SET v = v + 2 WHERE p = 2 AND c = 1; }
step insert_a2 { INSERT INTO t VALUES (3, 1, 2); }
step insert_b2 { INSERT INTO t VALUES (4, 1, 2); }
step share_a2 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step rollback2 { ROLLBACK; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation update_a1 update_b2 update_b1(update_a2) update_a2(*) rollback2 commit1 show
permutation insert_a1 insert_b2 insert_b1(insert_a2) insert_a2(*) rollback2 commit1 show
permutation share_a1 share_a2 update_a1(update_a2) update_a2(*) rollback2 commit1 show
