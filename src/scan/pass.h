/*
 * pass.h
 *	  A running scan, and its passes over the slices that it reads.
 *
 * The values to seek by may be parameters that are not set until the first row is asked for, so
 * each pass begins then.
 */
#ifndef WIDECOL_PASS_H
#define WIDECOL_PASS_H

#include "scan/explain.h"
#include "scan/filter.h"
#include "scan/shares.h"
#include "scan/slices.h"

typedef struct WideScanState
{
	CustomScanState node;
	ScanPlan plan;
	ExprState **value_states; /* one per comparison; NULL where there is nothing to compute */
	NullableDatum *values;
	List *quota_states;
	bool may_turn;
	ExprState *recheck; /* only under EvalPlanQual */

	ScanSource source;

	/* Set up by the first pass. */
	const Ring *ring;          /* the table's */
	ExprContext *pass_context; /* its per-tuple memory lasts for a pass */
	ZoneFilter *zones;
	int nzones;
	bool *routes; /* the ranges of a local index that this pass asks; NULL for all */

	Slices *slices; /* NULL until the pass has begun */
	KeySlice slice;
	bool is_in_slice;
	bool is_moving_backward; /* in key order, whatever the plan calls forward */

	/* A parallel scan has one slice at most, and takes it a share at a time. */
	ShareDealer *dealer;
	Share share;

	/* With a quota: how many rows a partition may return, and how many this one has. */
	int64 quota;
	int64 returned;
	StringInfoData partition;

	/* In batches. The filter then does the work of the node's qual. */
	Filter *filter;
	Selection batch;     /* what is left of it */
	BatchExpr **outputs; /* for a parent that takes batches */

	/* The DELETE whose rows this scan finds, if it may delete whole slices itself. */
	const ModifyTableState *deleter;
} WideScanState;

extern void pass_prepare(WideScanState *state);

/* Seeks to the next slice, beginning a pass if need be. False at the end. */
extern bool pass_enter_next_slice(WideScanState *state);

/* Puts the next rows that pass the filter in state->batch. False at the end. */
extern bool pass_next_batch(WideScanState *state);

#endif
