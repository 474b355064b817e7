/*
 * widecol.c
 *	  Registers the extension's parts with the server.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"

#include "aggregate/aggregate.h"
#include "am/idle_key.h"
#include "base/compat.h"
#include "base/settings.h"
#include "ddl/hooks.h"
#include "lsm/memtable_pool.h"
#include "matview/matview.h"
#include "ring/activity.h"
#include "scan/scan.h"
#include "storage/append_lock.h"
#include "storage/wal.h"
#include "table/handle.h"
#include "table/insert_buffer.h"
#include "table/pending.h"
#include "table/probe.h"
#include "table/table.h"
#include "worker/board.h"
#include "worker/launcher.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	static const SharedArea *const areas[] = {&append_lock_area, &memtable_pool_area,
											  &activity_area, &board_area, NULL};

	if (!process_shared_preload_libraries_in_progress)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("widecol must be loaded via shared_preload_libraries"),
						errhint("Add widecol to shared_preload_libraries in postgresql.conf, and "
								"restart the server.")));

	settings_init();
	shared_areas_request(areas);
	wal_init(pool_discard_database);
	append_lock_init();
	launcher_register();
	wide_table_init();
	handle_init();
	probe_init();
	insert_buffer_init();
	idle_key_init();
	scan_init();
	aggregate_init();
	pending_init();
	matview_init();
	ddl_hooks_init();
}
