/*
 * check_view.h
 *	  Describes the rows in which a maintained view differs from its query.
 */
#ifndef WIDECOL_CHECK_VIEW_H
#define WIDECOL_CHECK_VIEW_H

typedef void (*ProblemReporter)(const char *problem, void *argument);

/* Passes over a view that is not populated, or has just been dropped. */
extern void check_view(Oid view_id, ProblemReporter report, void *argument);

#endif
