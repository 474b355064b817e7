/*
 * settings.h
 *	  The widecol.* configuration parameters.
 */
#ifndef WIDECOL_SETTINGS_H
#define WIDECOL_SETTINGS_H

#define MAX_WORKERS 64
#define MIN_MEMTABLE_KB 64

extern int setting_workers;
extern int setting_memtable_size_kb;
extern int setting_memtable_memory_kb;
extern int setting_idle_flush_delay_ms;

extern void settings_init(void);

#endif
