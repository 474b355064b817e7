/*
 * presence.h
 *	  Tells cheaply that most new keys are new.
 */
#ifndef WIDECOL_PRESENCE_H
#define WIDECOL_PRESENCE_H

#include "lsm/manifest.h"

/*
 * Sets suspect[i] if the tree may have any entry with the i'th one's key, else clears it. The
 * caller holds the append lock. "manifest" may be read again.
 */
extern void presence_check(const Tree *tree, Manifest *manifest, const Entry *entries, int nentries,
						   bool *suspect);

#endif
