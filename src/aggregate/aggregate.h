/*
 * aggregate.h
 *	  Plans aggregates over one widecol table so that they work on batches.
 */
#ifndef WIDECOL_AGGREGATE_H
#define WIDECOL_AGGREGATE_H

extern void aggregate_init(void);

#endif
