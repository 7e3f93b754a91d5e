/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Statements and expressions. One node type serves all, so that walking and copying are generic. */
#ifndef TW_SYNTAX_TREE_H
#define TW_SYNTAX_TREE_H

#include "syntax/source.h"

enum type { TYPE_UNKNOWN, TYPE_LONG, TYPE_STRING, TYPE_STATS, TYPE_NONE };

enum op {
	OP_NONE,
	OP_OR,
	OP_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_BIT_AND,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_MATCH,
	OP_NOT_MATCH,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SHIFT_RIGHT_UNSIGNED,
	OP_CONCAT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_NOT,
	OP_COMPLEMENT,
	OP_AGGREGATE,
	OP_COUNT,
	OP_SUM,
	OP_MIN,
	OP_MAX,
	OP_AVG,
	OP_VARIANCE,
	OP_PERCENTILE,
	OP_HIST_LOG,
	OP_HIST_LOG_LINEAR,
	OP_HIST_LINEAR,
	OP_END_
};

enum node_kind {
	NODE_NUMBER, /* number */
	NODE_STRING, /* text */
	NODE_VARIABLE, /* text; variable, once names are bound */
	NODE_INDEX, /* left[list]: left is a variable or a histogram */
	NODE_IN, /* [list] in left */
	NODE_WILDCARD, /* a * among keys */
	NODE_UNARY, /* op operand */
	NODE_BINARY, /* left op right */
	NODE_TERNARY, /* condition ? then : otherwise */
	NODE_ASSIGN, /* left op= right; also ++ and --, with a right of 1 */
	NODE_CALL, /* text(list); overloads, once names are bound */
	NODE_PRINT, /* text is the format or the delimiter; list */
	NODE_EXTRACT, /* op(operand, list) */
	NODE_HISTOGRAM, /* op(operand, list) */
	NODE_EMBEDDED, /* text; list has the globals that its pragmas name */
	NODE_INTRINSIC, /* the runtime's text(c, list); a string result's buffer comes after c */

	/* These depend on the probed code. Lowering rewrites them into the kinds above. */
	NODE_CONTEXT, /* $text */
	NODE_MEMBER, /* left->text */
	NODE_ELEMENT, /* left[right] */
	NODE_ADDRESS, /* &operand */
	NODE_PRETTY, /* operand$, with a number of dollars */
	NODE_OPERATOR, /* text(list): @cast, @entry, @defined and the like */

	/* Statements, from here on. */
	NODE_BLOCK, /* { list } */
	NODE_EVALUATE, /* operand; */
	NODE_IF, /* if (condition) then else otherwise */
	NODE_FOR, /* for (start; test; step) body, any of the three missing */
	NODE_FOREACH, /* foreach (value = [list] in array limit limit) body; array may be a NODE_INDEX */
	NODE_TRY, /* try attempt catch (message) recovery */
	NODE_DELETE, /* delete operand */
	NODE_RETURN, /* return operand, which may be missing */
	NODE_NEXT,
	NODE_BREAK,
	NODE_CONTINUE,
};

enum node_flag {
	ASSIGN_POSTFIX = 1,
	PRINT_TO_STRING = 1 << 1,
	PRINT_NEWLINE = 1 << 2,
	PRINT_FORMATTED = 1 << 3,
	PRINT_DELIMITED = 1 << 4,
	SORT_ASCENDING =
		1 << 5, /* number is the key to sort by, or SORT_BY_VALUE; op the extractor */
	SORT_DESCENDING = 1 << 6,
	INTRINSIC_MAY_FAIL = 1 << 7,
	INTRINSIC_HAS_EFFECT = 1 << 8,
	INTRINSIC_FULL_REGS = 1 << 9,
	INTRINSIC_FIELDS = 1 << 10, /* it uses its tracepoint's */
	INTRINSIC_IS_NAMES =
		1 << 11, /* no call, but the address of a table whose rows are its text */
	INTRINSIC_READS_USER = 1 << 25,
	INTRINSIC_LASTING =
		1 << 26, /* NAME_lasting() gives a string of under 32 bytes that never changes */
	PRINT_RECORD = 1 << 24, /* text is "NAME", then "\tKIND FIELD" for each value */
	IF_IS_PROBE_CONDITION = 1 << 16,
	PRAGMA_WRITES = 1 << 17,
	CALL_IS_STANDARD = 1 << 18, /* only a standard tapset's function will do */
};

#define SORT_BY_VALUE (-1)
#define NODE_CHILDREN 4

struct node_list VEC_OF(struct node *);
struct function_list VEC_OF(struct function *);

struct node {
	enum node_kind kind : 8;
	enum op op : 8;
	enum type type : 8;
	unsigned flags;
	const struct token *token;
	const char *text;
	/* One structure with all four, so that an initialiser that names some clears the rest. */
	union {
		struct node *child[NODE_CHILDREN];
		struct {
			union {
				struct node *operand, *left, *condition, *attempt, *start, *array;
			};
			union {
				struct node *right, *then, *message, *test, *limit;
			};
			union {
				struct node *otherwise, *recovery, *step, *value;
			};
			struct node *body;
		};
	};
	struct node_list list;
	int64_t number;
	union {
		struct variable *variable;
		const struct regex *regex; /* of a match, once it is checked */
		struct function_list *overloads; /* in the order that they are tried */
		const char *
			header; /* of the runtime, that declares an intrinsic; NULL: script/script.h */
	};
	struct ctype *ctype; /* the C type of a pointer that it gives, if known */
};

/* Declares @slot as a pointer to each child's place in turn, so that the child can be replaced. */
#define node_for_each_slot(slot, parent)                                      \
	for (struct node **slot = node_next_slot(parent, NULL); slot != NULL; \
	     (slot) = node_next_slot(parent, slot))

struct node **node_next_slot(struct node *node, struct node **previous);

#define node_new(arena, node_kind, at, ...) \
	arena_new(arena, struct node, .kind = (node_kind), .token = (at), __VA_ARGS__)

struct node *node_number(struct arena *arena, const struct token *at, int64_t number);
struct node *node_string(struct arena *arena, const struct token *at, const char *text);
struct node *node_binary(struct arena *arena, enum op op, struct node *left, struct node *right);

/* A list of the arguments. */
#define nodes(arena, ...) node_list_of(arena, (struct node *[]){ __VA_ARGS__, NULL })
struct node_list node_list_of(struct arena *arena, struct node *const *items);

struct node *node_clone(struct arena *arena, const struct node *node);

static inline bool node_is_empty(const struct node *node)
{
	return !node || (node->kind == NODE_BLOCK && !node->list.count);
}

static inline bool node_needs_lowering(const struct node *node)
{
	return node->kind >= NODE_CONTEXT && node->kind <= NODE_OPERATOR;
}

static inline bool node_reads_memory(const struct node *node)
{
	return node->kind == NODE_INTRINSIC &&
	       (streq(node->text, "tw_read_kernel") || streq(node->text, "tw_read_user"));
}

/* The variable in `a`, `a[1]` or `@hist_log(a[1])`; else NULL. */
struct node *node_base(struct node *node);

const char *op_text(enum op op);
const char *type_name(enum type type);

static inline bool op_is_match(enum op op)
{
	return op == OP_MATCH || op == OP_NOT_MATCH;
}

static inline bool op_is_comparison(enum op op)
{
	return op >= OP_EQUAL && op <= OP_GREATER_EQUAL;
}

#endif
