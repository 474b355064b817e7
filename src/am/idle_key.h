/*
 * idle_key.h
 *	  Keeps the executor from opening a primary key's index when it has nothing to do there.
 */
#ifndef WIDECOL_IDLE_KEY_H
#define WIDECOL_IDLE_KEY_H

extern void idle_key_init(void);

#endif
