# ON CONFLICT and MERGE wait for the other writer of their key, then act on what it left.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step insert1 { INSERT INTO t VALUES (1, 3, 100); }
step upsert1 { INSERT INTO t VALUES (1, 3, 100) ON CONFLICT (p, c) DO UPDATE SET v = t.v + 100; }
step update1 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step delete1 { DELETE FROM t WHERE p = 1 AND c = 1; }
step move1 { UPDATE t SET c = 9 WHERE p = 1 AND c = 1; }
step lock_by_upsert1 { INSERT INTO t VALUES (1, 1, 0) ON CONFLICT (p, c) DO UPDATE SET v = 0 WHERE false; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step skip_new2 { INSERT INTO t VALUES (1, 3, 200) ON CONFLICT DO NOTHING RETURNING *; }
step upsert_new2 { INSERT INTO t VALUES (1, 3, 200) ON CONFLICT (p, c) DO UPDATE SET v = t.v + 200 RETURNING *; }
step upsert_old2 { INSERT INTO t VALUES (1, 1, 200) ON CONFLICT (p, c) DO UPDATE SET v = t.v + 200 RETURNING *; }
step quiet_new2 { INSERT INTO t VALUES (1, 3, 200) ON CONFLICT (p, c) DO UPDATE SET v = t.v + 200; }
step quiet_old2 { INSERT INTO t VALUES (1, 2, 0), (1, 1, 200), (2, 1, 0) ON CONFLICT (p, c) DO UPDATE SET v = t.v + 200; }
step merge_old2
{
	MERGE INTO t USING (VALUES (1, 1)) s (p, c) ON t.p = s.p AND t.c = s.c
	WHEN MATCHED THEN UPDATE SET v = v + 200 WHEN NOT MATCHED THEN INSERT VALUES (p, c, 200);
}

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation insert1 skip_new2 commit1 show
permutation insert1 skip_new2 rollback1 show
permutation insert1 upsert_new2 commit1 show
permutation upsert1 upsert_new2 rollback1 show
permutation upsert1 upsert_new2 upsert1 compact commit1 show
permutation update1 upsert_old2 commit1 show
permutation delete1 upsert_old2 commit1 show
permutation delete1 upsert_old2 rollback1 show
permutation move1 upsert_old2 commit1 show
permutation lock_by_upsert1 upsert_old2 commit1 show
permutation insert1 quiet_new2 commit1 show
permutation insert1 quiet_new2 rollback1 show
permutation update1 quiet_old2 commit1 show
permutation delete1 quiet_old2 commit1 show
permutation delete1 quiet_old2 rollback1 show
permutation move1 quiet_old2 commit1 show
permutation lock_by_upsert1 quiet_old2 commit1 show
permutation update1 merge_old2 commit1 show
permutation delete1 merge_old2 commit1 show
