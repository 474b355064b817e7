/*
 * wal.c
 *	  Changes pages and logs the change; replays it.
 *
 * The data of each block in a record is the page's new body length, then its patches.
 */
#include "postgres.h"

#include "access/bufmask.h"
#include "access/xlog.h"
#include "access/xlog_internal.h"
#include "access/xloginsert.h"
#include "access/xlogutils.h"
#include "miscadmin.h"
#include "storage/standby.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "storage/wal.h"

#define RM_WIDECOL_ID 197

/* The one kind of record that is not an EditKind. Its data is the database's OID. */
#define FORGET_DATABASE 0x70

#define ANNOUNCED_BYTES ((uint64) 1024 * 1024)

typedef struct PatchHeader
{
	uint16 offset;
	uint16 length;
} PatchHeader;

typedef struct PageEdit
{
	Buffer buffer;
	bool fresh;
	int body_length;
	int length;

	/* Patches do not overlap, and all but a few are longer than their headers. */
	char data[2 * BLCKSZ];
} PageEdit;

static struct
{
	Relation relation;
	int npages;
	PageEdit pages[MAX_EDIT_PAGES];
} edit;

static uint64 unannounced_bytes;
static void (*database_forgetter)(Oid database);

static void
apply_patches(Page page, bool fresh, const char *data, Size length)
{
	const char *end = data + length;
	uint16 body_length;

	if (fresh)
		PageInit(page, BLCKSZ, PAGE_SPECIAL_BYTES);
	memcpy(&body_length, data, sizeof(body_length));
	((PageHeader) page)->pd_lower = SizeOfPageHeaderData + body_length;

	for (data += sizeof(body_length); data < end;)
	{
		PatchHeader patch;

		memcpy(&patch, data, sizeof(patch));
		memcpy(page_body(page) + patch.offset, data + sizeof(patch), patch.length);
		data += sizeof(patch) + patch.length;
	}
}

void
edit_begin(Relation relation)
{
	edit.relation = relation;
	edit.npages = 0;
}

int
edit_page_count(void)
{
	return edit.npages;
}

static void
append_to_page(const void *data, int length)
{
	PageEdit *page = &edit.pages[edit.npages - 1];

	Assert(page->length + length <= (int) sizeof(page->data));
	memcpy(page->data + page->length, data, length);
	page->length += length;
}

void
edit_add_page(Buffer buffer, bool fresh, int body_length)
{
	PageEdit *page = &edit.pages[edit.npages++];
	uint16 stored_length = body_length;

	Assert(edit.npages <= MAX_EDIT_PAGES && body_length <= PAGE_BODY_BYTES);
	page->buffer = buffer;
	page->fresh = fresh;
	page->body_length = body_length;
	page->length = 0;
	append_to_page(&stored_length, sizeof(stored_length));
}

void
edit_patch(int body_offset, const void *data, int length)
{
	PatchHeader patch = {body_offset, length};

	Assert(body_offset + length <= edit.pages[edit.npages - 1].body_length);
	append_to_page(&patch, sizeof(patch));
	append_to_page(data, length);
}

void
edit_patch_changes(const void *body, int length)
{
	const PageEdit *page_edit = &edit.pages[edit.npages - 1];
	Page page = BufferGetPage(page_edit->buffer);
	const uint32 *before = (const uint32 *) page_body(page);
	const uint32 *after = body;
	const int word = sizeof(uint32);
	int nwords = length / word;

	/* What lies past the old end differs from one copy of the page to another. */
	int ncommon = page_edit->fresh ? 0 : Min(nwords, page_body_length(page) / word);

	Assert(length % word == 0);
	for (int end = 0; end < nwords;)
	{
		int start = end;

		while (start < ncommon && before[start] == after[start])
			start++;
		end = start;
		while (end < nwords && (end >= ncommon || before[end] != after[end]))
			end++;
		if (end > start)
			edit_patch(start * word, after + start, (end - start) * word);
	}
}

static XLogRecPtr
log_edit(EditKind kind, TransactionId conflict_xid)
{
	XLogBeginInsert();
	if (TransactionIdIsValid(conflict_xid))
		XLogRegisterData((char *) &conflict_xid, sizeof(conflict_xid));
	for (int i = 0; i < edit.npages; i++)
	{
		PageEdit *page = &edit.pages[i];

		XLogRegisterBuffer(i, page->buffer, REGBUF_STANDARD | (page->fresh ? REGBUF_WILL_INIT : 0));
		XLogRegisterBufData(i, page->data, page->length);
	}
	return XLogInsert(RM_WIDECOL_ID, kind);
}

/*
 * The WAL writer sleeps until someone commits. A load would fill the WAL buffers long before, and
 * then have to write them out itself, a page at a time.
 */
static void
announce_if_due(void)
{
	if (unannounced_bytes < ANNOUNCED_BYTES)
		return;
	unannounced_bytes = 0;
	XLogSetAsyncXactLSN(XactLastRecEnd);
}

void
edit_commit(EditKind kind, TransactionId conflict_xid)
{
	if (edit.npages == 0)
		return;

	START_CRIT_SECTION();
	for (int i = 0; i < edit.npages; i++)
	{
		PageEdit *page = &edit.pages[i];

		apply_patches(BufferGetPage(page->buffer), page->fresh, page->data, page->length);
		MarkBufferDirty(page->buffer);
	}
	if (RelationNeedsWAL(edit.relation))
	{
		XLogRecPtr lsn = log_edit(kind, conflict_xid);

		for (int i = 0; i < edit.npages; i++)
			PageSetLSN(BufferGetPage(edit.pages[i].buffer), lsn);
		unannounced_bytes += lsn - ProcLastRecPtr;
	}
	END_CRIT_SECTION();

	for (int i = 0; i < edit.npages; i++)
		UnlockReleaseBuffer(edit.pages[i].buffer);
	edit.npages = 0;
	announce_if_due();
}

void
wal_forget_database(Oid database)
{
	database_forgetter(database);
	XLogBeginInsert();
	XLogRegisterData((char *) &database, sizeof(database));
	XLogInsert(RM_WIDECOL_ID, FORGET_DATABASE);
}

static bool
forgets_database(XLogReaderState *record)
{
	return (XLogRecGetInfo(record) & ~XLR_INFO_MASK) == FORGET_DATABASE;
}

static TransactionId
conflict_xid_of(XLogReaderState *record)
{
	TransactionId xid = InvalidTransactionId;

	if (XLogRecGetDataLen(record) > 0 && !forgets_database(record))
		memcpy(&xid, XLogRecGetData(record), sizeof(xid));
	return xid;
}

static void
redo_page(XLogReaderState *record, int block_id)
{
	bool fresh = (XLogRecGetBlock(record, block_id)->flags & BKPBLOCK_WILL_INIT) != 0;
	Buffer buffer;

	if (fresh)
		buffer = XLogInitBufferForRedo(record, block_id);
	if (fresh || XLogReadBufferForRedo(record, block_id, &buffer) == BLK_NEEDS_REDO)
	{
		Size length;
		const char *data = XLogRecGetBlockData(record, block_id, &length);

		apply_patches(BufferGetPage(buffer), fresh, data, length);
		PageSetLSN(BufferGetPage(buffer), record->EndRecPtr);
		MarkBufferDirty(buffer);
	}
	if (BufferIsValid(buffer))
		UnlockReleaseBuffer(buffer);
}

/* One page at a time is safe on a standby: the page that publishes the others comes last. */
static void
wal_redo(XLogReaderState *record)
{
	TransactionId conflict_xid = conflict_xid_of(record);

	if (forgets_database(record))
		database_forgetter(*(const Oid *) XLogRecGetData(record));
	if (InHotStandby && TransactionIdIsValid(conflict_xid))
	{
		RelFileLocator file;

		XLogRecGetBlockTag(record, 0, &file, NULL, NULL);
		ResolveRecoveryConflictWithSnapshot(conflict_xid, false, file);
	}
	for (int block_id = 0; block_id <= XLogRecMaxBlockId(record); block_id++)
		redo_page(record, block_id);
}

static void
wal_describe(StringInfo out, XLogReaderState *record)
{
	if (TransactionIdIsValid(conflict_xid_of(record)))
		appendStringInfo(out, "conflict xid %u", conflict_xid_of(record));
}

static const char *
wal_identify(uint8 info)
{
	switch (info & ~XLR_INFO_MASK)
	{
		case EDIT_PAGES:
			return "PAGES";
		case EDIT_APPEND:
			return "APPEND";
		case EDIT_INSTALL:
			return "INSTALL";
		case EDIT_DELETIONS:
			return "DELETIONS";
		case FORGET_DATABASE:
			return "FORGET_DATABASE";
		default:
			return NULL;
	}
}

static void
wal_mask(char *page, BlockNumber block)
{
	mask_page_lsn_and_checksum(page);
	mask_unused_space(page);
}

void
wal_init(void (*forget_database)(Oid database))
{
	static RmgrData resource_manager = {.rm_name = "widecol",
										.rm_redo = wal_redo,
										.rm_desc = wal_describe,
										.rm_identify = wal_identify,
										.rm_mask = wal_mask};

	database_forgetter = forget_database;
	RegisterCustomRmgr(RM_WIDECOL_ID, &resource_manager);
}
