# A cascade deletes a whole partition. Under REPEATABLE READ it must not take rows that its
# transaction cannot see.

setup
{
	CREATE TABLE parent (p int PRIMARY KEY) USING widecol;
	CREATE TABLE child (p int REFERENCES parent ON DELETE CASCADE, c int, PRIMARY KEY (p, c))
		USING widecol;
	INSERT INTO parent VALUES (1);
	INSERT INTO child SELECT 1, generate_series(1, 100);
}
teardown { DROP TABLE child, parent; }

session deleter
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM child; }
step delete { DELETE FROM parent; }
step commit { COMMIT; }

session other
step insert { INSERT INTO child VALUES (1, 101); }
step count { SELECT count(*) FROM child; }

permutation repeatable insert delete commit count
permutation insert repeatable delete commit count
