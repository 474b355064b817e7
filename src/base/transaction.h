/*
 * transaction.h
 *	  For callbacks that clean up after a transaction.
 */
#ifndef WIDECOL_TRANSACTION_H
#define WIDECOL_TRANSACTION_H

#include "access/xact.h"

/* False for the events after which the transaction can still read and write. */
static inline bool
event_ends_transaction(XactEvent event)
{
	return event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PARALLEL_PRE_COMMIT &&
		   event != XACT_EVENT_PRE_PREPARE;
}

#endif
