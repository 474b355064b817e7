# An insert waits for a transaction that is inserting, deleting or moving its key. Whether it is
# then a duplicate depends on how that transaction ends, wherever the other row lies by then.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step insert1 { INSERT INTO t VALUES (1, 3, 100); }
step delete1 { DELETE FROM t WHERE p = 1 AND c = 1; }
step move1 { UPDATE t SET c = 3 WHERE p = 1 AND c = 1; }
step savepoint1 { SAVEPOINT s; }
step undo1 { ROLLBACK TO s; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session second
step insert_new2 { INSERT INTO t VALUES (1, 3, 200); }
step insert_old2 { INSERT INTO t VALUES (1, 1, 200); }
step insert_other2 { INSERT INTO t VALUES (1, 4, 200); }
step copy_new2 { COPY t FROM PROGRAM 'echo 1,3,200' (FORMAT csv); }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation insert1 insert_new2 commit1 show
permutation insert1 insert_new2 rollback1 show
permutation insert1 copy_new2 commit1 show
permutation insert1 copy_new2 rollback1 show
permutation insert1 compact insert_new2 commit1 show
permutation insert1 insert_new2 compact rollback1 show
permutation savepoint1 insert1 insert_new2 undo1 commit1 show
permutation insert1 insert_other2 commit1 show
permutation delete1 insert_old2 commit1 show
permutation delete1 insert_old2 rollback1 show
permutation delete1 compact insert_old2 rollback1 show
permutation move1 insert_old2 commit1 show
permutation move1 insert_new2 commit1 show
permutation move1 insert_new2 rollback1 show
