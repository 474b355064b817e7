/*
 * launcher.h
 *	  The process that keeps the workers running.
 */
#ifndef WIDECOL_LAUNCHER_H
#define WIDECOL_LAUNCHER_H

extern void launcher_register(void);

#endif
