/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script file declares. The fields after each blank line are filled in by analysis. */
#ifndef TW_SYNTAX_UNIT_H
#define TW_SYNTAX_UNIT_H

#include "syntax/tree.h"

#define KEYS_MAX 9
#define ARITY_UNKNOWN (-1)

enum storage {
	STORAGE_LOCAL,
	STORAGE_PARAMETER,
	STORAGE_GLOBAL,
	STORAGE_SAVED, /* an @entry value: written at a function's entry, read at its return */
};

struct variable {
	const char *name;
	const struct token *token;
	enum storage storage;
	enum type type;
	struct unit *unit; /* of a global */
	bool is_private;
	bool wraps;
	int64_t capacity; /* 0: it has no size */
	struct node *initial;

	int arity; /* 0 for a scalar */
	enum type key_types[KEYS_MAX];
	struct ctype *ctype; /* of the pointers assigned to it */
	bool ctype_conflicts;
	bool mentioned; /* a global, by any code that was bound */
	unsigned reads, writes; /* in the code that can run */
	bool displayed; /* the script never reads it, so it is printed at the end */
	unsigned extractors; /* a bit for each one used, from OP_COUNT */
	const struct node *histogram;
	const struct node *variance;
	unsigned sort_levels;
	bool sorted_recursively; /* then each depth of calls has sort_levels of its own */
	unsigned concurrent_access; /* enum access, by handlers that can run at the same time */
	bool is_spread; /* traced events only add to it: see runtime/script/spread.h */
	bool is_totalled_concurrently; /* by a timer, say */
	unsigned number; /* a global's, from 1, once the script uses it */
};

struct variable_list VEC_OF(struct variable *);

enum access {
	ACCESS_READ = 1,
	ACCESS_WRITE = 2,
	ACCESS_AGGREGATE = 4,
	ACCESS_SORT = 8,
};

struct global_access {
	struct variable *variable;
	unsigned access;
	bool needs_total; /* it does more than add */
	bool adds_by_call; /* through a function that does nothing else to it */
};

/* What running some code may do, with all that it calls. */
struct effects {
	struct VEC_OF(struct global_access) globals;
	bool visible; /* leaving it out would show */
	bool loops;
	bool recurses;
	bool full_regs;
	bool uses_run_state; /* it needs runtime/script/run_state.h */
	bool aborts;
	bool uses_site; /* it has a $variable or the like */
	bool uses_file; /* it has a @cast that means the probed file's type */
	bool uses_arguments, sets_arguments; /* by their numbers */
	bool uses_event; /* it may read what its hook passes */
	bool uses_fields; /* of a tracepoint */
	bool acts; /* it does something that cannot be undone; output can be */
	bool reads_user;
	bool reads_user_late; /* perhaps after it has acted */
	unsigned statements; /* at most, if it does not loop */
	unsigned call_depth;
};

/* The code of a function or a handler. */
struct body {
	struct node *code;

	bool bound; /* at least once */
	struct variable_list locals; /* parameters first */
	struct effects effects;
};

struct function {
	const char *name;
	const struct token *token;
	struct unit *unit;
	enum type type;
	unsigned parameter_count;
	struct body body; /* its code is a block, or a NODE_EMBEDDED */
	int64_t priority;
	bool is_private;

	bool bound, lowered, may_defer;
	struct ctype *ctype; /* of the pointer that it returns */
	bool ctype_conflicts;
	unsigned visited; /* the last walk that reached it */
	unsigned number;
};

struct component {
	const char *name;
	struct node *argument; /* a literal, or NULL */
};

struct probe_point {
	const struct token *token;
	struct VEC_OF(struct component) components;
	bool optional; /* ? */
	bool sufficient; /* ! */
	bool from_braces;
	struct node *condition;
};

struct point_list VEC_OF(struct probe_point *);

/* A probe, or with names an alias, whose code goes before and after its user's. */
struct probe {
	const struct token *token;
	struct unit *unit;
	struct point_list names;
	struct point_list points;
	struct node *code;
	struct node *epilogue;
};

struct unit {
	const struct source *source;
	struct variable_list globals;
	struct function_list functions;
	struct VEC_OF(struct probe *) probes, aliases;
	struct node_list embedded;

	unsigned order; /* of its file among the tapsets; scripts come last */
	bool used;
	bool hidden_from_wildcards; /* its aliases repeat others */
};

/* Whether embedded C has a comment such as the one in "pure". */
bool embedded_has_tag(const struct node *node, const char *tag);

static inline bool is_scripts_global(const struct variable *variable)
{
	return variable->storage == STORAGE_GLOBAL && variable->unit->source->kind == SOURCE_USER;
}

static inline bool function_is_embedded(const struct function *function)
{
	return function->body.code->kind == NODE_EMBEDDED;
}

#endif
