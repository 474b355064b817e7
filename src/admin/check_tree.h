/*
 * check_tree.h
 *	  Reads every byte of a log segment or a run, and checks it against the manifest.
 *
 * The first fault is raised as damage. A stream that is freed meanwhile passes.
 */
#ifndef WIDECOL_CHECK_TREE_H
#define WIDECOL_CHECK_TREE_H

#include "ring/ring.h"

extern void check_segment(Relation relation, const Ring *ring, int range,
						  const LogSegment *segment);
extern void check_run(Relation relation, const Ring *ring, int range, const Run *run);

#endif
