# Under READ COMMITTED, the second writer of a row waits for the first, then checks its condition
# again on the row's newest version and changes that one.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step update1 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step delete1 { DELETE FROM t WHERE p = 1 AND c = 1; }
step reinsert1 { INSERT INTO t VALUES (1, 1, 77); }
step try_and_undo1
{
	SAVEPOINT s;
	UPDATE t SET v = 99 WHERE p = 1 AND c = 1;
	SELECT v FROM t WHERE p = 1 AND c = 1 FOR UPDATE;
	ROLLBACK TO s;
}
step touch_all1 { UPDATE t SET c = c WHERE v = 20 AND c + 0 = 1; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step update2 { UPDATE t SET v = v * 2 WHERE p = 1 AND c = 1 RETURNING *; }
step update_if_10 { UPDATE t SET v = 0 WHERE v = 10 RETURNING *; }
step update_all2 { UPDATE t SET v = v * 2; }
step update_neighbour2 { UPDATE t SET v = v * 2 WHERE p = 1 AND c = 2 RETURNING *; }
step update_join2 { UPDATE t SET v = t.v + o.v FROM t o WHERE t.p = 1 AND o.p = 2 AND t.c = o.c RETURNING t.*; }
step delete2 { DELETE FROM t WHERE p = 1 AND c = 1 RETURNING *; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation update1 update2 commit1 show
permutation update1 update2 rollback1 show
permutation update1 update2 update1 compact commit1 show
permutation update1 update_if_10 commit1 show
permutation update1 update_all2 commit1 show
permutation update1 update_join2 commit1 show
permutation update1 update_neighbour2 commit1 show
permutation update1 delete2 commit1 show
permutation update1 delete2 rollback1 show
permutation delete1 update2 commit1 show
permutation delete1 update2 rollback1 show
permutation delete1 delete2 commit1 show
# A new row with the same key is another row: the waiter must leave it alone.
permutation delete1 reinsert1 update2 commit1 show
permutation delete1 reinsert1 update2 compact commit1 show
# The second's version takes the place of the one that was rolled back.
permutation try_and_undo1 compact update2 touch_all1 commit1 show
