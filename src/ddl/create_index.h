/*
 * create_index.h
 *	  Checks new indexes of widecol tables.
 */
#ifndef WIDECOL_CREATE_INDEX_H
#define WIDECOL_CREATE_INDEX_H

/* Call when any index has entered the catalog, before it is built; and when one is made primary. */
extern void create_index_adopt(Oid index_id, bool is_new);

#endif
