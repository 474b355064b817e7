# A REPEATABLE READ snapshot keeps its rows through compactions, and fails to change or lock a
# row that has changed since.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session old
setup { BEGIN ISOLATION LEVEL REPEATABLE READ; DO $$ BEGIN PERFORM FROM t; END $$; }
step read_old { SELECT * FROM t ORDER BY p, c; }
step update_old { UPDATE t SET v = v * 2 WHERE p = 1 AND c = 1 RETURNING *; }
step delete_old { DELETE FROM t WHERE p = 1 AND c = 1; }
step delete_partition_old { DELETE FROM t WHERE p = 1; }
step lock_old { SELECT * FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step insert_old { INSERT INTO t VALUES (1, 3, 0); }
step reinsert_old { INSERT INTO t VALUES (1, 1, 0); }
step skip_old { INSERT INTO t VALUES (1, 3, 0) ON CONFLICT DO NOTHING; }
step upsert_old { INSERT INTO t VALUES (1, 1, 0) ON CONFLICT (p, c) DO UPDATE SET v = 0; }
step read_versions_old { SELECT * FROM t WHERE p = 1 ORDER BY c, v; }
step read_key_old { SELECT * FROM t WHERE p = 1 AND c = 1 ORDER BY v; }
step end_old { COMMIT; }

session new
step begin { BEGIN; }
step insert { INSERT INTO t VALUES (1, 3, 100); }
step update { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step move { UPDATE t SET p = 7 WHERE p = 1 AND c = 1; }
step delete { DELETE FROM t WHERE p = 1 AND c = 1; }
step lock { SELECT v FROM t WHERE p = 1 AND c = 1 FOR UPDATE; }
step commit { COMMIT; }
step rollback { ROLLBACK; }
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step flush { DO $$ BEGIN PERFORM widecol.flush('t'); END $$; }
step vacuum { VACUUM (FREEZE) t; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation insert update move compact vacuum read_old end_old show
permutation update update_old end_old
permutation update compact delete_old end_old
permutation delete compact update_old end_old
permutation move update_old end_old
permutation update lock_old end_old
permutation begin update update_old commit end_old
permutation begin update update_old rollback end_old
permutation begin lock update_old commit end_old
permutation insert insert_old end_old
permutation insert skip_old end_old
permutation update upsert_old end_old
permutation delete upsert_old end_old show
permutation insert delete_partition_old end_old compact show
# The snapshot still has the deleted row, so it sees the key twice.
permutation delete reinsert_old read_versions_old end_old show
permutation flush delete flush reinsert_old read_key_old flush read_key_old end_old
