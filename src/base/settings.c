/*
 * settings.c
 *	  The widecol.* configuration parameters.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "base/settings.h"

int setting_workers = 2;
int setting_memtable_size_kb = 8 * 1024;
int setting_memtable_memory_kb = 128 * 1024;
int setting_idle_flush_delay_ms = 30 * 1000;

void
settings_init(void)
{
	DefineCustomIntVariable("widecol.workers", "Number of worker processes that share the ring.",
							NULL, &setting_workers, setting_workers, 1, MAX_WORKERS, PGC_SIGHUP, 0,
							NULL, NULL, NULL);
	DefineCustomIntVariable("widecol.memtable_size", "Size at which a range's memtable is flushed.",
							NULL, &setting_memtable_size_kb, setting_memtable_size_kb,
							MIN_MEMTABLE_KB, 1024 * 1024, PGC_SUSET, GUC_UNIT_KB, NULL, NULL, NULL);

	/* Memtable nodes refer to each other by 32-bit numbers of 8-byte units. */
	DefineCustomIntVariable("widecol.memtable_memory", "Shared memory for all memtables together.",
							NULL, &setting_memtable_memory_kb, setting_memtable_memory_kb, 4 * 1024,
							16 * 1024 * 1024, PGC_POSTMASTER, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("widecol.idle_flush_delay",
							"Time without writes after which a range's memtable is flushed.",
							"0 turns this off.", &setting_idle_flush_delay_ms,
							setting_idle_flush_delay_ms, 0, PG_INT32_MAX, PGC_SIGHUP, GUC_UNIT_MS,
							NULL, NULL, NULL);
	MarkGUCPrefixReserved("widecol");
}
