\echo Use "CREATE EXTENSION widecol" to load this file. \quit

CREATE SCHEMA widecol;
GRANT USAGE ON SCHEMA widecol TO PUBLIC;

CREATE FUNCTION widecol.handler(internal) RETURNS table_am_handler
	AS 'MODULE_PATHNAME', 'widecol_handler' LANGUAGE C;

CREATE ACCESS METHOD widecol TYPE TABLE HANDLER widecol.handler;
COMMENT ON ACCESS METHOD widecol IS 'wide-column tables: token-ranged LSM trees';

CREATE FUNCTION widecol.token(VARIADIC "any") RETURNS bigint
	AS 'MODULE_PATHNAME', 'widecol_token' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION widecol.token IS 'the Murmur3 token of a partition key';

CREATE FUNCTION widecol.locate(relation regclass, VARIADIC "any",
	OUT token bigint, OUT first_token bigint, OUT last_token bigint, OUT worker integer)
	AS 'MODULE_PATHNAME', 'widecol_locate' LANGUAGE C STABLE;
COMMENT ON FUNCTION widecol.locate IS 'the token, range and worker of a partition key';

CREATE FUNCTION widecol.flush(relation regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'widecol_flush' LANGUAGE C STRICT;
COMMENT ON FUNCTION widecol.flush IS 'write the log to runs, and do the compactions that are due';

CREATE FUNCTION widecol.compact(relation regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'widecol_compact' LANGUAGE C STRICT;
COMMENT ON FUNCTION widecol.compact IS 'make each range one run, and erase what no snapshot needs';

CREATE FUNCTION widecol.verify(relation regclass)
	RETURNS TABLE (range integer, block bigint, problem text)
	AS 'MODULE_PATHNAME', 'widecol_verify' LANGUAGE C STRICT;
COMMENT ON FUNCTION widecol.verify IS 'a row for each inconsistency in a table';

CREATE FUNCTION widecol.capture_change() RETURNS boolean
	AS 'MODULE_PATHNAME', 'widecol_capture_change' LANGUAGE C;
COMMENT ON FUNCTION widecol.capture_change IS 'internal: carries a changed row to a view';

CREATE FUNCTION widecol.refill_view() RETURNS trigger
	AS 'MODULE_PATHNAME', 'widecol_refill_view' LANGUAGE C;
COMMENT ON FUNCTION widecol.refill_view IS 'internal: carries TRUNCATE to a view';

CREATE FUNCTION widecol.table_ranges(relation oid, skip_locked boolean)
	RETURNS TABLE (first_token bigint, last_token bigint, worker integer, runs integer,
		rows bigint, bytes bigint, reads bigint, writes bigint,
		log_bytes bigint, flushes bigint, compactions bigint, memtable_bytes bigint)
	AS 'MODULE_PATHNAME', 'widecol_table_ranges' LANGUAGE C STRICT ROWS 4;
COMMENT ON FUNCTION widecol.table_ranges IS 'internal: use the view widecol.ranges';

CREATE FUNCTION widecol.worker_status()
	RETURNS TABLE (worker integer, pid integer, database oid, state text, backlog integer,
		flushes bigint, compactions bigint)
	AS 'MODULE_PATHNAME', 'widecol_worker_status' LANGUAGE C ROWS 2;
COMMENT ON FUNCTION widecol.worker_status IS 'internal: use the view widecol.workers';

CREATE VIEW widecol.ranges AS
	SELECT c.oid::regclass AS relation, r.*
	FROM pg_catalog.pg_class c, widecol.table_ranges(c.oid, false) r
	WHERE c.relam = (SELECT oid FROM pg_catalog.pg_am WHERE amname = 'widecol');
COMMENT ON VIEW widecol.ranges IS 'the token ranges of the widecol tables in this database';

-- This skips locked tables, as it is most wanted when something is stuck.
CREATE VIEW widecol.workers AS
	SELECT w.worker, w.pid, d.datname AS database, w.state, coalesce(owned.ranges, 0) AS ranges,
		w.backlog, w.flushes, w.compactions
	FROM widecol.worker_status() w
		LEFT JOIN pg_catalog.pg_database d ON d.oid = w.database
		LEFT JOIN (
			SELECT r.worker, count(*) AS ranges
			FROM pg_catalog.pg_class c, widecol.table_ranges(c.oid, true) r
			WHERE c.relam = (SELECT oid FROM pg_catalog.pg_am WHERE amname = 'widecol')
			GROUP BY r.worker) owned ON owned.worker = w.worker
	ORDER BY w.worker;
COMMENT ON VIEW widecol.workers IS 'the worker processes, and the ranges they own in this database';

GRANT SELECT ON widecol.ranges, widecol.workers TO PUBLIC;
