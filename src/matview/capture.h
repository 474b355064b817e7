/*
 * capture.h
 *	  The functions that a view's triggers call.
 */
#ifndef WIDECOL_CAPTURE_H
#define WIDECOL_CAPTURE_H

#include "fmgr.h"

/* The arguments of widecol.capture_change. A row is NULL, or has the columns the view reads. */
enum
{
	CAPTURE_VIEW,
	CAPTURE_OLD_ROW,
	CAPTURE_NEW_ROW,
	CAPTURE_ARGUMENTS
};

extern PGDLLEXPORT Datum widecol_refill_view(PG_FUNCTION_ARGS);

#endif
