/*
 * system_columns.h
 *	  What a query may do with a widecol table's system columns.
 */
#ifndef WIDECOL_SYSTEM_COLUMNS_H
#define WIDECOL_SYSTEM_COLUMNS_H

#include "base/compat.h"
#include "scan/subject.h"
#include "table/handle.h"

/*
 * Refuses the uses that have no meaning here, and says which handles the scan must give out.
 * "returned" holds the attributes that the scan returns, offset as pull_varattnos does.
 */
extern HandleUse system_columns_check(const ScanSubject *subject, const Bitmapset *returned);

#endif
