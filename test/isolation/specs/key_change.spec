# A writer that waited for an update of a row's key follows the row to its new key, also into
# another partition and after a compaction, and does not take it for deleted.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step move_within1 { UPDATE t SET c = 9 WHERE v = 10; }
step move_across1 { UPDATE t SET p = 7 WHERE v = 10; }
step take_old_key1 { INSERT INTO t VALUES (1, 1, 77); }
step delete1 { DELETE FROM t WHERE v = 10; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step update_by_value2 { UPDATE t SET v = v + 1 WHERE v = 10 RETURNING *; }
step update_by_key2 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1 RETURNING *; }
step update_partition2 { UPDATE t SET v = v + 1 WHERE p = 1; }
step delete_by_value2 { DELETE FROM t WHERE v = 10 RETURNING *; }
step lock_by_value2 { SELECT * FROM t WHERE v = 10 FOR UPDATE; }
step move_other_there2 { UPDATE t SET c = 9 WHERE v = 20; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation move_within1 update_by_value2 commit1 show
permutation move_within1 update_by_value2 rollback1 show
permutation move_within1 update_by_key2 commit1 show
permutation move_within1 update_partition2 commit1 show
permutation move_across1 update_partition2 commit1 show
permutation move_across1 delete_by_value2 commit1 show
permutation move_across1 lock_by_value2 commit1
permutation move_within1 move_across1 update_by_value2 compact commit1 show
permutation move_across1 take_old_key1 update_by_value2 commit1 show
permutation move_across1 delete1 update_by_value2 commit1 show
permutation move_within1 move_other_there2 commit1 show
permutation move_within1 move_other_there2 rollback1 show
