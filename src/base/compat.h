/*
 * compat.h
 *	  Every difference between the supported versions of PostgreSQL.
 *
 * The rest of the source is written for the newest. Where an older version differs by more than a
 * name or an argument, the code calls a "compat_" function.
 */
#ifndef WIDECOL_COMPAT_H
#define WIDECOL_COMPAT_H

/* Clang reads this too, for the linter. */
#if __STDC_VERSION__ < 202311L || (__GNUC__ < 16 && !defined(__clang__))
#error "widecol needs GCC 16 or later, in C23 mode"
#endif

/* am/hollow_index.c relies on the order in which the executor calls access methods. */
#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "widecol supports PostgreSQL 15 to 18"
#endif

#if SIZEOF_DATUM != 8 || defined(WORDS_BIGENDIAN)
#error "widecol needs a 64-bit little-endian machine"
#endif

#if BLCKSZ < 8192
#error "widecol needs pages of at least 8 kB"
#endif

/* A function must be declared before a macro takes its name. */
#include "access/reloptions.h"
#include "access/tableam.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "pgstat.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "storage/standby.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"
#include "utils/tuplesort.h"

#if PG_VERSION_NUM >= 160000

#include "storage/relfilelocator.h"
#include "varatt.h"

#define locator_database(locator) ((locator).dbOid)
#define locator_number(locator) ((locator).relNumber)
#define table_count(status, name) ((status)->counts.name)
#define grouping_clauses(root) ((root)->processed_groupClause)
#define ASSERTION_PARAMETERS const char *condition, const char *file, int line

#else

#include "storage/relfilenode.h"

typedef RelFileNode RelFileLocator;
#define locator_database(locator) ((locator).dbNode)
#define locator_number(locator) ((locator).relNode)
#define table_count(status, name) ((status)->t_counts.t_##name)
#define grouping_clauses(root) ((root)->parse->groupClause)
#define ASSERTION_PARAMETERS const char *condition, const char *kind, const char *file, int line
#define rd_locator rd_node
#define rd_firstRelfilelocatorSubid rd_firstRelfilenodeSubid
#define relation_set_new_filelocator relation_set_new_filenode
#define RelationSetNewRelfilenumber RelationSetNewRelfilenode

#define NS_PER_MS INT64CONST(1000000)

typedef bool TU_UpdateIndexes;
#define TU_None false
#define TU_All true

#define INDEX_ATTR_BITMAP_HOT_BLOCKING INDEX_ATTR_BITMAP_ALL
#define expression_tree_walker(node, walker, context)                                              \
	expression_tree_walker(node, (bool (*)(void))(pg_funcptr_t) (walker), context)
#define object_ownercheck(class_id, relation_id, role) pg_class_ownercheck(relation_id, role)
#define pgstat_count_heap_update(relation, hot, new_page) pgstat_count_heap_update(relation, hot)
#define ResolveRecoveryConflictWithSnapshot(xid, is_catalog, file)                                 \
	ResolveRecoveryConflictWithSnapshot(xid, file)
#define tuplesort_getdatum(state, forward, copy, value, isnull, abbreviated)                       \
	tuplesort_getdatum(state, forward, value, isnull, abbreviated)
#define build_expression_pathkey(root, expression, operator_id, relids, create)                    \
	build_expression_pathkey(root, expression, NULL, operator_id, relids, create)

#endif

#if PG_VERSION_NUM >= 170000

#define MY_LOCAL_XID (MyProc->vxid.lxid)

/* What follows the scan among the arguments of scan_analyze_next_block. */
#define ANALYZE_BLOCK_PARAMETERS ReadStream *stream
#define ANALYZE_BLOCK compat_next_streamed_block(stream)
extern BlockNumber compat_next_streamed_block(ReadStream *stream);

#define compat_set_is_current_xact_tuple(ops, method) ((ops)->is_current_xact_tuple = (method))

#else

#define MY_LOCAL_XID (MyProc->lxid)
#define AT_SetExpression AT_AlterColumnType
#define MyProcNumber (MyProc->pgprocno)
#define INVALID_PROC_NUMBER InvalidBackendId
#define TransamVariables ShmemVariableCache
#define RangeVarCallbackMaintainsTable RangeVarCallbackOwnsTable
#define LockHeldByMe(tag, mode, or_stronger) LockHeldByMe(tag, mode)
#define estimate_array_length(root, array) estimate_array_length(array)

#define ANALYZE_BLOCK_PARAMETERS BlockNumber sampled, BufferAccessStrategy strategy
#define ANALYZE_BLOCK sampled

#define compat_set_is_current_xact_tuple(ops, method) ((void) (method))

#endif

#if PG_VERSION_NUM >= 180000

#include "commands/explain_format.h"
#include "commands/explain_state.h"

/* What follows the count among the arguments of ExecutorRun. */
#define EXECUTOR_RUN_PARAMETERS uint64 count
#define EXECUTOR_RUN_ARGUMENTS count

#else

#define EXECUTOR_RUN_PARAMETERS uint64 count, bool execute_once
#define EXECUTOR_RUN_ARGUMENTS count, execute_once

#define ATTRIBUTE_GENERATED_VIRTUAL 'v'
#define RelationGetPrimaryKeyIndex(relation, deferrable_ok) RelationGetPrimaryKeyIndex(relation)
#define ConditionalLockTuple(relation, name, mode, log) ConditionalLockTuple(relation, name, mode)
#define ConditionalXactLockTableWait(xid, log) ConditionalXactLockTableWait(xid)
#define transformRelOptions(old, definitions, space, spaces, oids_ok, reset)                       \
	transformRelOptions(old, definitions, space, (char **) (spaces), oids_ok, reset)
#define pgstat_report_vacuum(relation_id, shared, live, dead, started)                             \
	((void) (started), pgstat_report_vacuum(relation_id, shared, live, dead))
#define vac_update_relstats(relation, pages, rows, visible_pages, frozen_pages, ...)               \
	vac_update_relstats(relation, pages, rows, visible_pages, __VA_ARGS__)

#endif

/* Symbols are hidden unless exported, which PG_FUNCTION_INFO_V1 does not do before 16. */
#define SQL_FUNCTION(name)                                                                         \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

static inline void
compat_count_rows_read(Relation relation, bool sequential, int count)
{
	if (!pgstat_should_count_relation(relation))
		return;
	if (sequential)
		table_count(relation->pgstat_info, tuples_returned) += count;
	else
		table_count(relation->pgstat_info, tuples_fetched) += count;
}

/* Adds zeroed pages to the end of a file. The caller holds the extension lock. */
extern void compat_extend_file(Relation relation, BlockNumber first, int count);

extern bool compat_collation_is_c(Oid collation);

/* The columns that a query's range table entry is asked for, offset as pull_varattnos does. */
extern const Bitmapset *compat_selected_columns(PlannerInfo *root, Index varno);
extern bool compat_plan_selects_column(const PlannedStmt *plan, int attnum);

/* Raises an error unless a role may read what a query reads of one table. It changes the query. */
extern void compat_check_rights(Query *query, RangeTblEntry *entry, Oid role);

/* What an outer query keeps a rising window function at or below, or NULL. */
extern Expr *compat_window_bound(const WindowClause *window, const WindowFunc *function);

extern void compat_disable_path(Path *path);

extern void compat_vacuum_horizons(Relation relation, const VacuumParams *params,
								   TransactionId *oldest_xid, MultiXactId *oldest_multi);
extern int64 compat_dead_tuples(const PgStat_StatTabEntry *statistics);

/* As VACUUM FULL does. */
extern void compat_rewrite_table(Oid relation_id);

#endif
