// SPDX-License-Identifier: GPL-2.0-or-later
/* Globals that traced events only add to, as in runtime/script/spread.h. */
#include "emit/emitter.h"
#include "sema/passes.h"

const char *shares_of(struct arena *arena, const struct variable *global)
{
	return arena_printf(arena, "&%s%s", global_name(arena, global),
			    global->arity	       ? ".stats" :
			    global->type == TYPE_STATS ? "" :
							 "_shares");
}

static bool adds_by_key(const struct variable *global)
{
	return global->arity == 1 && !keeps_fine_counts(global);
}

void define_spread(struct emitter *emitter, const struct variable *global, struct strbuf *out)
{
	struct arena *arena = emitter->arena;

	if (!global->arity)
		strbuf_printf(out, "static struct tw_stats %s_shares;\n",
			      global_name(arena, global));
	else if (adds_by_key(global))
		strbuf_printf(out, "TW_DEFINE_ADD(%s, %s, %s)\n", global_name(arena, global),
			      map_shape(arena, global), kept_statistics(arena, global));
}

void emit_settling(struct coder *coder)
{
	vec_for_each(use, &coder->body->effects.globals) {
		if (!use.variable->is_spread || !use.needs_total)
			continue;
		if (use.variable->arity)
			line(coder, "tw_settle_rows(%s);", shares_of(coder->arena, use.variable));
		else
			line(coder, "tw_settle_number(%s, &%s);",
			     shares_of(coder->arena, use.variable),
			     global_name(coder->arena, use.variable));
	}
}

static bool only_adds_to(const struct coder *coder, const struct variable *variable)
{
	if (!variable->is_spread)
		return false;
	vec_for_each(use, &coder->body->effects.globals)
		if (use.variable == variable)
			return !use.needs_total;
	return false;
}

static const char *emit_amount(struct coder *coder, struct node *assignment)
{
	const char *value = emit_expression(coder, assignment->right);

	return assignment->op == OP_SUBTRACT ? new_number(coder, "-%s", value) : value;
}

static void add_by_key(struct coder *coder, struct node *assignment, const struct variable *global)
{
	const char *key = new_number(coder, "(long)%s",
				     emit_expression(coder, assignment->left->list.items[0]));
	const char *amount = emit_amount(coder, assignment);

	open_action(coder, true);
	line(coder, "if (!%s_add(c, %s, %s, %s)) goto %s;", global_name(coder->arena, global), key,
	     amount, place_of(coder, assignment->left->token), coder->on_error);
	close_action(coder, true);
	coder->may_fail = true;
}

static void add_to_tally(struct coder *coder, struct node *assignment,
			 const struct variable *global)
{
	const char *keys = global->arity ? emit_value_array(coder, &assignment->left->list,
							    has_effect(assignment->right)) :
					   NULL;
	const char *amount = emit_amount(coder, assignment);

	open_action(coder, true);
	if (keys)
		line(coder, "tw_tally_entry(c, &%s, %s, %s);", global_name(coder->arena, global),
		     emit_place_entry(coder, assignment->left, keys), amount);
	else
		line(coder, "tw_tally_number(c, %s, %s);", shares_of(coder->arena, global), amount);
	close_action(coder, true);
}

bool emit_spread_addition(struct coder *coder, struct node *statement)
{
	struct node *assignment = statement->operand;
	const struct variable *global;

	if (assignment->kind != NODE_ASSIGN ||
	    (assignment->op != OP_AGGREGATE && !is_plain_addition(statement)))
		return false;
	global = node_base(assignment->left)->variable;
	if (!only_adds_to(coder, global))
		return false;
	if (adds_by_key(global) && (global->key_types[0] == TYPE_LONG ||
				    is_lasting(coder, assignment->left->list.items[0])))
		add_by_key(coder, assignment, global);
	else if (global->type == TYPE_LONG)
		add_to_tally(coder, assignment, global);
	else
		return false;
	return true;
}
