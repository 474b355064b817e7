# SERIALIZABLE refuses write skew, whether each read comes before or after the other's write.
# Readers alone, and transactions that do not overlap, are left in peace.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
}
teardown { DROP TABLE t; }

session first
step begin1 { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read1 { SELECT sum(v) FROM t; }
step read_missing1 { SELECT count(*) FROM t WHERE p = 4; }
step update1 { UPDATE t SET v = 0 WHERE v = 10; }
step insert1 { INSERT INTO t VALUES (3, 1, 1); }
step delete1 { DELETE FROM t WHERE v = 10; }
step commit1 { COMMIT; }

session second
step begin2 { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read2 { SELECT sum(v) FROM t; }
step read_missing2 { SELECT count(*) FROM t WHERE p = 3; }
step update2 { UPDATE t SET v = 0 WHERE v = 30; }
step insert2 { INSERT INTO t VALUES (4, 1, 2); }
step delete2 { DELETE FROM t WHERE v = 30; }
step commit2 { COMMIT; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step show { SELECT * FROM t ORDER BY p, c; }

permutation begin1 begin2 read1 read2 update1 update2 commit1 commit2 show
permutation begin1 begin2 read1 read2 delete1 delete2 commit1 commit2 show
permutation begin1 begin2 read_missing1 read_missing2 insert1 insert2 commit1 commit2 show
permutation begin1 begin2 insert1 insert2 read1 read2 commit1 commit2 show
permutation begin1 begin2 insert1 insert2 compact read_missing1 read_missing2 commit1 commit2 show
permutation begin1 begin2 read1 read2 update1 commit1 read2 commit2 show
permutation begin1 read1 update1 commit1 begin2 read2 update2 commit2 show
