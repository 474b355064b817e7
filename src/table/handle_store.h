/*
 * handle_store.h
 *	  The records behind handles: bytes appended in memory, and past work_mem to a temporary file.
 */
#ifndef WIDECOL_HANDLE_STORE_H
#define WIDECOL_HANDLE_STORE_H

/* No record is longer. */
#define MAX_STORE_RECORD 16384

extern uint64 store_length(void);

/* Returns room for a record, to be filled before the next call. "size" is a multiple of 8. */
extern char *store_append(int size);

/* The bytes from an offset on: a whole record, if one begins there. Good until the next call. */
extern const char *store_read(uint64 offset);

/* Call at the end of each transaction. */
extern void store_reset(void);

#endif
