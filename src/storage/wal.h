/*
 * wal.h
 *	  Changes pages and logs the change. No page is changed in any other way.
 *
 * An edit collects patches to a few pages. Committing applies them all and writes one WAL record.
 * The same code applies them in redo.
 */
#ifndef WIDECOL_WAL_H
#define WIDECOL_WAL_H

#include "storage/bufmgr.h"
#include "utils/relcache.h"

#define MAX_EDIT_PAGES 4

/*
 * A page's body follows its standard header. Its special space stays zero, which btree's VACUUM
 * takes for an inner page and leaves alone, when it meets one of ours in an index's file.
 */
#define PAGE_SPECIAL_BYTES 16
#define PAGE_BODY_BYTES ((int) (BLCKSZ - SizeOfPageHeaderData - PAGE_SPECIAL_BYTES))

typedef enum EditKind
{
	EDIT_PAGES = 0x00,
	EDIT_APPEND = 0x10,   /* publishes a batch of the commit log */
	EDIT_INSTALL = 0x20,  /* publishes a run in place of others, or of a log segment */
	EDIT_DELETIONS = 0x30 /* publishes a range tombstone, or a new list of them */
} EditKind;

/* A process has one edit open at a time. An error abandons it, with no page changed. */
extern void edit_begin(Relation relation);

/*
 * Takes over an exclusively locked buffer, whose body will be "body_length" long. A fresh page
 * is initialized first. The patches that follow go to this page.
 */
extern void edit_add_page(Buffer buffer, bool fresh, int body_length);
extern void edit_patch(int body_offset, const void *data, int length);

/* Patches the bytes in which the start of the page's body differs from "body". */
extern void edit_patch_changes(const void *body, int length);

extern int edit_page_count(void);

/*
 * Releases the buffers. Standby queries that might not see "conflict_xid", if it is valid, are
 * cancelled before the edit is replayed.
 */
extern void edit_commit(EditKind kind, TransactionId conflict_xid);

/* Calls the function that wal_init was given, here and on standbys. */
extern void wal_forget_database(Oid database);

extern void wal_init(void (*forget_database)(Oid database));

static inline char *
page_body(Page page)
{
	return (char *) page + SizeOfPageHeaderData;
}

/* 0 for a page that was never written. */
static inline int
page_body_length(Page page)
{
	return PageIsNew(page) ? 0 : ((PageHeader) page)->pd_lower - (int) SizeOfPageHeaderData;
}

#endif
