/*
 * claim.h
 *	  Wins the right to change or lock a row version, waiting for other transactions as heap does.
 */
#ifndef WIDECOL_CLAIM_H
#define WIDECOL_CLAIM_H

#include "table/append.h"

typedef struct ClaimRequest
{
	const Position *version;
	CommandId cid;
	LockTupleMode mode;
	LockWaitPolicy wait_policy;

	/* For an update, the new row. If any key column changes, the mode becomes exclusive. */
	const Entry *replacement;

	/* If valid, the version counts as updated unless this snapshot sees it. */
	Snapshot crosscheck;
} ClaimRequest;

typedef struct Claim
{
	LockTupleMode mode;

	/* With TM_Ok the range is locked, for the caller to finish or cancel. */
	RangeAppend append;
	Entry key;          /* a next entry for the chain, with the version's key columns */
	int strongest_held; /* the mode in which we already hold the row, or -1 */

	/* Otherwise, what replaced the version, if anything did. */
	EntryKind change;
	TransactionId change_xid;
	CommandId change_cid;
	Position *successor;
} Claim;

/* Allocates in CurrentMemoryContext. */
extern TM_Result claim_version(WideTable *table, const ClaimRequest *request, Claim *claim);

/* After TM_SelfModified, moves on to the last of our own changes to the row, as heap does. */
extern TM_Result claim_follow_own_changes(WideTable *table, Claim *claim);

#endif
