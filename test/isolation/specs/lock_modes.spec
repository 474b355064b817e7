# Which row lock modes each lock or change leaves available to others. A lock lasts until its
# transaction or savepoint ends, through flushes and compactions.

setup
{
	CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) USING widecol;
	INSERT INTO t VALUES (1, 1, 10), (1, 2, 20);

	CREATE FUNCTION available_modes() RETURNS text[] LANGUAGE plpgsql AS $$
	DECLARE
		mode text;
		modes text[] = ARRAY[]::text[];
	BEGIN
		FOREACH mode IN ARRAY ARRAY['KEY SHARE', 'SHARE', 'NO KEY UPDATE', 'UPDATE'] LOOP
			BEGIN
				EXECUTE format('SELECT FROM t WHERE p = 1 AND c = 1 FOR %s NOWAIT', mode);
				modes = modes || mode;
				RAISE 'give the lock back';
			EXCEPTION WHEN lock_not_available OR raise_exception THEN
			END;
		END LOOP;
		RETURN modes;
	END $$;
}
teardown { DROP TABLE t; DROP FUNCTION available_modes; }

session first
setup { BEGIN; }
step key_share1 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR KEY SHARE; }
step share1 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step no_key_update1 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR NO KEY UPDATE; }
step for_update1 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR UPDATE; }
step lock_neighbour1 { SELECT v FROM t WHERE p = 1 AND c = 2 FOR UPDATE; }
step update1 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step move1 { UPDATE t SET c = 9 WHERE p = 1 AND c = 1; }
step delete1 { DELETE FROM t WHERE p = 1 AND c = 1; }
step savepoint1 { SAVEPOINT s; }
step undo1 { ROLLBACK TO s; }
step release1 { RELEASE s; }
step commit1 { COMMIT; }

session second
step begin2 { BEGIN; }
step share2 { SELECT v FROM t WHERE p = 1 AND c = 1 FOR SHARE; }
step update2 { UPDATE t SET v = v + 1 WHERE p = 1 AND c = 1; }
step commit2 { COMMIT; }

session observer
step probe { SELECT available_modes(); }
step flush { DO $$ BEGIN PERFORM widecol.flush('t'); END $$; }
step compact { DO $$ BEGIN PERFORM widecol.compact('t'); END $$; }
step vacuum { VACUUM (FREEZE) t; }

permutation key_share1 probe share1 probe no_key_update1 probe for_update1 probe commit1 probe
permutation lock_neighbour1 probe commit1
permutation update1 probe commit1
permutation delete1 probe commit1
permutation move1 probe commit1
permutation for_update1 update1 probe commit1
permutation key_share1 savepoint1 for_update1 probe undo1 probe commit1
permutation savepoint1 share1 release1 probe commit1
permutation share1 begin2 share2 commit1 probe commit2 probe
# An update that leaves the key alone carries a key-share lock on to the new version.
permutation key_share1 update2 probe compact probe commit1 probe
permutation share1 flush probe compact probe vacuum probe commit1 probe
permutation compact for_update1 probe flush probe compact probe commit1 probe
# The first lock in a range is kept in memory, and those beside it in the log.
permutation lock_neighbour1 key_share1 probe share1 probe no_key_update1 probe for_update1 probe commit1 probe
permutation lock_neighbour1 key_share1 savepoint1 for_update1 probe undo1 probe commit1
permutation lock_neighbour1 share1 flush probe compact probe vacuum probe commit1 probe
permutation compact lock_neighbour1 key_share1 flush update2 flush update2 probe commit1 probe
# A change that is rolled back leaves the lock that came before it.
permutation for_update1 savepoint1 update1 undo1 probe commit1
permutation share1 savepoint1 delete1 undo1 probe commit1
permutation savepoint1 for_update1 update1 undo1 probe commit1
permutation key_share1 update1 probe commit1
