/*
 * database.h
 *	  Statements that need a database to have no connections, the workers' included.
 */
#ifndef WIDECOL_DATABASE_H
#define WIDECOL_DATABASE_H

#include "nodes/nodes.h"

/* InvalidOid if the statement is not one of them, or the database is missing or not the user's. */
extern Oid database_to_vacate(Node *statement);

#endif
