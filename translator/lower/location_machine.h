/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's stack machine, whose operands are script expressions. Only location.c uses it. */
#ifndef TW_LOWER_LOCATION_MACHINE_H
#define TW_LOWER_LOCATION_MACHINE_H

#include "lower/location.h"

#define STACK_MAX 16
#define GONE "it is optimised out"
#define TOO_COMPLEX "its location is too complex to follow"

/* An integer is held as its type would be widened to a long, and a float as its bits. */
struct operand {
	struct node *node;
	unsigned size;
	enum dwarf_encoding encoding;
	bool is_typed;
};

struct machine {
	const struct locator *locator;
	struct arena *arena;
	unsigned word_size;
	struct budget {
		int steps, nodes;
		const char *problem;
	} * budget; /* shared with the machines that follow its branches */
	bool reads_entry; /* inside an entry value */
	unsigned turns; /* jumps backwards */
	struct operand stack[STACK_MAX];
	unsigned depth;
};

/* Work goes on with the stand-in that this gives, and the outcome is thrown away. */
struct node *machine_fail(const struct machine *machine, const char *problem);

struct node *machine_number(const struct machine *machine, uint64_t value);
struct node *machine_choose(const struct machine *machine, struct node *condition,
			    struct node *then, struct node *otherwise);
struct node *machine_as_unsigned(const struct machine *machine, struct operand operand);

/* A call to runtime/lib/location.h. */
struct node *machine_call(const struct machine *machine, const char *name, unsigned flags,
			  struct node_list arguments);

/* The type that a conversion names, with no node. */
struct operand machine_operand_type(const struct machine *machine,
				    const struct dwarf_operation *operation);

/* Every copy is paid for, since a copy of a copy doubles a tree. */
struct node *machine_copy_node(const struct machine *machine, struct node *node);
struct operand machine_copy(struct machine *machine, struct operand operand);
void machine_push_as(struct machine *machine, struct node *node, struct operand like);
void machine_push(struct machine *machine, struct node *node);
struct operand machine_pop(struct machine *machine);

/* Copies or moves the operand at @position from the top, to the top. */
void machine_lift(struct machine *machine, uint64_t position, bool keep);

void machine_apply_unary(struct machine *machine, const struct dwarf_operation *operation);
void machine_apply_conversion(struct machine *machine, const struct dwarf_operation *operation);

/* Returns false if the operation is of another kind. */
bool machine_apply_binary(struct machine *machine, const struct dwarf_operation *operation);

#endif
