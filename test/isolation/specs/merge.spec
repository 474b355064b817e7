# A MERGE that has waited for a row chooses its action again, by the row as it was left.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step raise1 { UPDATE t SET v = v + 50 WHERE p = 1 AND c = 1; }
step move1 { UPDATE t SET p = 9 WHERE p = 1 AND c = 1; }
step insert1 { INSERT INTO t VALUES (1, 3, 30); }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step snapshot2 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t; }
step merge2
{
	MERGE INTO t USING (VALUES (1, 1), (1, 3)) s (p, c) ON t.p = s.p AND t.c = s.c
	WHEN MATCHED AND v < 50 THEN UPDATE SET v = v + 1
	WHEN MATCHED AND v < 100 THEN DELETE
	WHEN MATCHED THEN UPDATE SET v = -v
	WHEN NOT MATCHED THEN INSERT VALUES (p, c, 0);
}
step commit2 { COMMIT; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation raise1 merge2 commit1 show
permutation raise1 merge2 raise1 compact commit1 show
permutation raise1 merge2 rollback1 show
permutation move1 merge2 compact commit1 show
permutation insert1 merge2 commit1 show
permutation snapshot2 raise1 merge2 commit1 commit2 show
