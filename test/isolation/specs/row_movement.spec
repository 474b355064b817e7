# A row that another transaction moves to another partition cannot be followed there.

setup
{
	CREATE TABLE t (k int PRIMARY KEY, v int) PARTITION BY RANGE (k);
	CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10) USING widecol;
	CREATE TABLE high PARTITION OF t DEFAULT USING widecol;
	INSERT INTO t VALUES (1, 0);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step move1 { UPDATE t SET k = k + 10; }
step update1 { UPDATE t SET v = v + 1; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step update2 { UPDATE t SET v = v + 100; }
step move2 { UPDATE t SET k = k + 20; }
step delete2 { DELETE FROM t; }
step lock2 { SELECT * FROM t FOR KEY SHARE; }
step upsert2 { INSERT INTO t VALUES (11, 5) ON CONFLICT (k) DO UPDATE SET v = t.v + 100; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('low'); END $$; }
step show { SELECT * FROM t ORDER BY k; }

permutation move1 update2 compact commit1 show
permutation move1 update2 rollback1 show
permutation move1 delete2 commit1 show
permutation update1 move1 lock2 commit1 show
permutation move1 upsert2 commit1 show
permutation update1 move2 compact commit1 show
