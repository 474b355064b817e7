/*
 * probe.h
 *	  Looks up single rows. The blocks that one lookup decodes serve the next.
 */
#ifndef WIDECOL_PROBE_H
#define WIDECOL_PROBE_H

#include "lsm/reader.h"
#include "table/table.h"

extern void probe_init(void);

/* What a probe returns lasts until the next call to any function here. */
extern Reader *probe_get(const WideTable *table);

/* Seeks the entries whose positions share the first "length" bytes with this one. */
extern Merge *probe_seek(WideTable *table, const Position *position, int length, bool backward);

/* As merge_resume_at, which often holds after a lookup or a scan. NULL if it does not. */
extern Merge *probe_resume_at(WideTable *table, const Position *position, const Manifest *current);

/* The first version among them that a snapshot sees, or NULL. */
extern const Position *probe_find_visible(WideTable *table, const Position *position, int length,
										  Snapshot snapshot);

/* Copies one version into a slot, whoever can see it. False if it is gone. */
extern bool probe_fetch(WideTable *table, const Position *position, TupleTableSlot *slot);

/* Whether a new row differs from a version in these columns, by their bytes as heap compares. */
extern bool probe_differs(WideTable *table, const Position *version, const Entry *row,
						  const ColumnSet *columns);

/* The same for the version that the probe is at. */
extern bool probe_current_differs(WideTable *table, const Entry *row, const ColumnSet *columns);

/* The version that a snapshot sees of this version's row, whatever key it now has, or NULL. */
extern const Position *probe_follow(WideTable *table, const Position *position, Snapshot snapshot);

/* A position as a column's value, and the reverse. Both allocate. */
extern Position *position_unpack(const struct varlena *successor);
extern struct varlena *position_pack(const Position *position);

#endif
