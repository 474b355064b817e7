/*
 * table.h
 *	  What a backend knows about a widecol table.
 */
#ifndef WIDECOL_TABLE_H
#define WIDECOL_TABLE_H

#include "access/tableam.h"

#include "format/key.h"
#include "ring/ring.h"

typedef struct WideTable
{
	Relation relation;

	/* Until the first write the file is empty, and this is the ring that it will get. */
	Ring *ring;

	/* The primary key's index, if there is one and rows are stored by its columns. */
	Oid unique_index;

	/* Private to this folder. */
	MemoryContext context;
	bool published;
	struct Probes *probes;
} WideTable;

extern void wide_table_init(const TableAmRoutine *routine);
extern bool is_wide_table(Relation relation);

/* The result lasts until the end of the transaction, and may be used while "relation" is open. */
extern WideTable *wide_table_get(Relation relation);

/* The same, for a caller about to write: it gives an empty file its ring. */
extern WideTable *wide_table_get_for_write(Relation relation);

/* Call after emptying the table's file. */
extern void wide_table_forget(Relation relation);

/* An estimate from the ranges' manifests; it counts uncommitted changes too. */
extern double wide_table_rows(WideTable *table);

#endif
