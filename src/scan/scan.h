/*
 * scan.h
 *	  Plans and runs every scan of a widecol table.
 */
#ifndef WIDECOL_SCAN_H
#define WIDECOL_SCAN_H

extern void scan_init(void);

#endif
