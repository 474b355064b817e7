# A foreign key between two widecol tables holds under concurrent changes to parent and child.

setup
{
	CREATE TABLE parent (id int PRIMARY KEY, name text) USING widecol;
	CREATE TABLE child (parent int REFERENCES parent, n int, PRIMARY KEY (parent, n)) USING widecol;
	CREATE TABLE cascading (parent int REFERENCES parent ON DELETE CASCADE) USING widecol;
	INSERT INTO parent VALUES (1, 'one');
}
teardown { DROP TABLE child, cascading, parent; }

session children
setup { BEGIN; }
step add_child { INSERT INTO child VALUES (1, 1); }
step add_cascading { INSERT INTO cascading VALUES (1); }
step commit_child { COMMIT; }
step rollback_child { ROLLBACK; }

session parents
step begin { BEGIN; }
step begin_old_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM parent; }
step delete_parent { DELETE FROM parent WHERE id = 1; }
step change_key { UPDATE parent SET id = 2 WHERE id = 1; }
step rename { UPDATE parent SET name = 'uno' WHERE id = 1; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session observer
step compact { DO $$ BEGIN PERFORM widecol.compact('parent'); END $$; }
step show { SELECT 'parent' t, * FROM parent UNION SELECT 'child', parent, '' FROM child UNION SELECT 'cascading', parent, '' FROM cascading ORDER BY 1; }

permutation add_child delete_parent commit_child show
permutation add_child delete_parent rollback_child show
permutation add_child change_key commit_child show
permutation add_child rename compact delete_parent commit_child show
permutation add_cascading delete_parent commit_child show
permutation begin delete_parent add_child commit commit_child show
permutation begin delete_parent add_child rollback commit_child show
permutation begin change_key add_child commit commit_child show
permutation begin rename add_child commit delete_parent commit_child show
permutation begin rename add_child delete_parent commit_child commit show
permutation begin_old_snapshot add_child commit_child delete_parent commit show
permutation begin_old_snapshot add_cascading commit_child delete_parent commit show
