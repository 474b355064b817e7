/*
 * versions.h
 *	  Visits every row version that some snapshot may see.
 */
#ifndef WIDECOL_VERSIONS_H
#define WIDECOL_VERSIONS_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

#include "format/entry.h"

/* Who made a change. The xid is invalid if everyone sees it. */
typedef struct Stamp
{
	bool exists;
	TransactionId xid;
	CommandId cid;
} Stamp;

/* It lasts until the visitor returns. */
typedef struct StoredVersion
{
	TupleTableSlot *slot;
	const Position *position;
	Stamp written;
	Stamp replaced;
} StoredVersion;

typedef void (*VersionVisitor)(const StoredVersion *version, void *argument);

/* "wanted" is as for row_scan_begin. The caller keeps VACUUM out. Returns how many were dead. */
extern double table_visit_versions(Relation relation, TransactionId horizon, const bool *wanted,
								   VersionVisitor visit, void *argument);

#endif
