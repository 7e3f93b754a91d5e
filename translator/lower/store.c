// SPDX-License-Identifier: GPL-2.0-or-later
/* Guru mode's writes to the probed code's variables. */
#include "lower/operators.h"
#include "lower/place.h"
#include "lower/pretty.h"

/* Where a scalar is, in a word that can be read and written whole. */
struct slot {
	struct node *word; /* an intrinsic, whose setter takes the same arguments and the value */
	struct node *first; /* evaluated before it; or NULL */
	int64_t first_bit, bits;
};

static bool is_call_of(const struct node *node, const char *name)
{
	return node->kind == NODE_INTRINSIC && streq(node->text, name);
}

static bool find_slot(struct arena *arena, struct node *read, struct slot *slot)
{
	*slot = (struct slot){ .word = read, .first = NULL, .first_bit = 0, .bits = 64 };
	for (; is_call_of(slot->word, "tw_extract"); slot->word = slot->word->list.items[0]) {
		slot->first_bit += slot->word->list.items[1]->number;
		slot->bits = MIN(slot->bits, slot->word->list.items[2]->number);
	}
	if (slot->word->kind != NODE_INTRINSIC || !(slot->word->flags & INTRINSIC_WRITABLE))
		return false;
	if (slot->word->list.count)
		slot->first = evaluate_once(arena, &slot->word->list.items[0]);
	return true;
}

static struct node *write_slot(struct arena *arena, const struct slot *slot, struct node *value)
{
	struct node *write = node_clone(arena, slot->word);
	const struct token *at = write->token;

	if (slot->bits < 64)
		value = intrinsic(arena, at, "tw_insert", 0,
				  nodes(arena, node_clone(arena, slot->word), value,
					node_number(arena, at, slot->first_bit),
					node_number(arena, at, slot->bits)));
	write->text = starts_with(write->text, "tw_read_") ?
			      replace_all(arena, write->text, "_read_", "_write_") :
			      arena_printf(arena, "%s_set", write->text);
	write->flags |= INTRINSIC_HAS_EFFECT | INTRINSIC_MAY_FAIL;
	write->ctype = NULL;
	vec_push(arena, &write->list, value);
	return write;
}

static bool is_global(struct lowering *lowering, struct node *target)
{
	struct node *root = access_root(target);
	struct site_variables variables;

	if (root->kind != NODE_OPERATOR || !streq(root->text, "@var") || !root->list.count)
		return false;
	site_list_variables(lowering->context, lowering->site, &variables);
	return root->list.count > 1 ||
	       !site_find_variable(&variables, root->list.items[0]->text ?: "");
}

static bool locate_target(struct lowering *lowering, struct node *target, struct place *place)
{
	struct diagnostics *diag = lowering->context->diag;

	if (!lowering->context->guru && target->token->source->kind != SOURCE_STANDARD)
		return diag_error(diag, target->token,
				  "writing to the probed code's variables needs guru mode (-g)");
	if (target->kind == NODE_PRETTY || target->kind == NODE_ADDRESS ||
	    variable_group_roles(target) ||
	    (target->kind == NODE_OPERATOR && at_operator_find(lowering->context, target->text) &&
	     !at_operator_find(lowering->context, target->text)->locate))
		return diag_error(diag, target->token, "this cannot be assigned to");
	if (is_from_entry(lowering, target))
		return diag_error(
			diag, target->token,
			"a .return probe has only a copy of this, made at the function's entry, so it cannot be written");
	if (lowering->site && lowering->site->why_writes_miss && !is_global(lowering, target))
		return diag_error(diag, target->token, "%s", lowering->site->why_writes_miss);
	return lower_place(lowering, target, place) &&
	       (!place->is_copy ||
		diag_error(diag, target->token,
			   "a field is a copy, so writing to it would change nothing"));
}

struct node *lower_store(struct lowering *lowering, struct node *assignment)
{
	struct probe_context *context = lowering->context;
	const struct site *site = lowering->site;
	struct node *value, *old, *steps[3], *result;
	struct arena *arena = context->arena;
	struct place place;
	struct slot slot;

	if (assignment->left->kind == NODE_CONTEXT && site && site->ops && site->ops->store) {
		value = lowering->lower(lowering, assignment->right);
		return value ? site->ops->store(context, site, assignment, value) : NULL;
	}
	if (!locate_target(lowering, assignment->left, &place) ||
	    !(value = lowering->lower(lowering, assignment->right)) ||
	    !(old = place_read(context, assignment->left->token, &place)))
		return NULL;
	if (place.type->kind == CTYPE_ARRAY || !find_slot(arena, old, &slot)) {
		diag_error(context->diag, assignment->left->token, "this cannot be written: %s",
			   place.type->kind == CTYPE_ARRAY ?
				   "it is an array" :
				   "it is computed here, and not kept in a register or in memory");
		return NULL;
	}
	if (assignment->op == OP_CONCAT || assignment->op == OP_AGGREGATE) {
		diag_error(context->diag, assignment->token, "only a number can be written here");
		return NULL;
	}
	old = node_clone(arena, old);
	steps[0] = slot.first;
	steps[1] = assignment->op != OP_NONE ? evaluate_once(arena, &old) : NULL;
	if (assignment->op != OP_NONE)
		value = node_binary(arena, assignment->op, node_clone(arena, old), value);
	steps[2] = evaluate_once(arena, &value);
	result = evaluate_after(arena, write_slot(arena, &slot, node_clone(arena, value)),
				assignment->flags & ASSIGN_POSTFIX ? old : value);
	for (int i = 2; i >= 0; i--)
		result = evaluate_after(arena, steps[i], result);
	return result;
}
