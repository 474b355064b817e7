# Creating, refreshing and dropping a maintained view while others write loses nothing.
# Heap has no such views, so this spec is not run on it.

setup
{
	CREATE TABLE base (id int PRIMARY KEY, v int) USING widecol;
	INSERT INTO base VALUES (1, 10), (2, 20);
	CREATE MATERIALIZED VIEW old USING widecol WITH (partition_key = 'v') AS TABLE base;
}
teardown { SET client_min_messages = warning; DROP TABLE base CASCADE; }

session writer
step begin_w { BEGIN; }
step snapshot_w { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM base; }
step lock_w { DELETE FROM base WHERE false; }
step insert_w { INSERT INTO base VALUES (3, 30); }
step update_w { UPDATE base SET v = v + 1 WHERE id = 1; }
step read_old_w { SELECT * FROM old ORDER BY id; }
step read_new_w { SELECT * FROM new ORDER BY id; }
step commit_w { COMMIT; }
step rollback_w { ROLLBACK; }

session other
step begin_o { BEGIN; }
step snapshot_o { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM base; }
step create_o { CREATE MATERIALIZED VIEW new USING widecol WITH (partition_key = 'v') AS TABLE base; }
step refresh_o { REFRESH MATERIALIZED VIEW old; }
step drop_o { DROP MATERIALIZED VIEW old; }
step update_o { UPDATE base SET v = v + 100 WHERE id = 1; }
step reinsert_o { DELETE FROM base WHERE id = 1; INSERT INTO base VALUES (1, 10); }
step commit_o { COMMIT; }
step read_old_o { SELECT * FROM old ORDER BY id; }
step read_new_o { SELECT * FROM new ORDER BY id; }
step verify_o { SELECT problem FROM widecol.verify('base'); }

# The view waits for a writer, and then has its rows.
permutation begin_w insert_w create_o update_w commit_w read_new_o verify_o
permutation begin_w insert_w refresh_o update_w commit_w read_old_o verify_o

# A writer that has locked the base but not yet the view does not deadlock with them.
permutation begin_w lock_w refresh_o insert_w commit_w read_old_o
permutation begin_w lock_w drop_o insert_w commit_w

# A writer waits for the view, and then maintains it.
permutation begin_o create_o update_w commit_o read_new_o verify_o
permutation begin_o refresh_o update_w commit_o read_old_o verify_o

# A snapshot from before the view was filled can write to it, but cannot read it.
permutation snapshot_w create_o update_w commit_w read_new_o verify_o
permutation snapshot_w create_o read_old_w read_new_w rollback_w
permutation snapshot_w refresh_o read_old_w rollback_w

# The transaction that fills it looks past its own snapshot, and may read it if that changes nothing.
permutation snapshot_o insert_w create_o commit_o read_new_o
permutation snapshot_o insert_w create_o read_new_o commit_o
permutation snapshot_o create_o read_new_o commit_o

# The locks on the base's rows put the changes to the view's rows in order.
permutation begin_w update_w read_old_o update_o commit_w read_old_o verify_o
permutation begin_w update_w update_o rollback_w read_old_o verify_o
permutation begin_o reinsert_o update_w commit_o read_old_o verify_o
permutation snapshot_w update_o read_old_w commit_w read_old_w
