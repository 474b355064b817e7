/*
 * vacuum.h
 *	  The callbacks for VACUUM, VACUUM FULL and CLUSTER.
 */
#ifndef WIDECOL_VACUUM_H
#define WIDECOL_VACUUM_H

#include "access/tableam.h"

extern void vacuum_table(Relation relation, struct VacuumParams *params,
						 BufferAccessStrategy strategy);

extern void vacuum_copy_table(Relation old_table, Relation new_table, Relation index, bool use_sort,
							  TransactionId oldest_xmin, TransactionId *xid_cutoff,
							  MultiXactId *multi_cutoff, double *copied, double *dropped,
							  double *recently_dead);

#endif
