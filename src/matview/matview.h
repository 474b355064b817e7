/*
 * matview.h
 *	  Brings maintained views up to date around each query.
 */
#ifndef WIDECOL_MATVIEW_H
#define WIDECOL_MATVIEW_H

extern void matview_init(void);

#endif
