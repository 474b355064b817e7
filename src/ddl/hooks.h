/*
 * hooks.h
 *	  Routes utility statements and catalog changes to the rest of this folder.
 */
#ifndef WIDECOL_HOOKS_H
#define WIDECOL_HOOKS_H

extern void ddl_hooks_init(void);

#endif
