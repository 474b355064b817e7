/*
 * upsert.h
 *	  Carries out the plain cases of ON CONFLICT DO UPDATE without the primary key's index.
 */
#ifndef WIDECOL_UPSERT_H
#define WIDECOL_UPSERT_H

#include "nodes/execnodes.h"

/* For a statement's top node, whose one target is a widecol table with no other index. */
extern void upsert_consider(ModifyTableState *modify);

#endif
