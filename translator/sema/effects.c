// SPDX-License-Identifier: GPL-2.0-or-later
/* What each body may do, with all that it calls; and from that, the locks that it needs. */
#include "runtime/shared/format.h"
#include "sema/passes.h"

#define STATEMENTS_MANY 1000000U
/* Passed down a tree with an enum access. */
#define ONLY_ADDS 0x100U

struct finder {
	struct arena *arena;
	struct effects *effects;
	const struct function *function; /* NULL in a handler */
	bool changed;
};

static bool is_visible_itself(const struct node *node)
{
	switch (node->kind) {
	case NODE_PRINT:
		return !(node->flags & PRINT_TO_STRING);
	case NODE_OPERATOR:
		return streq(node->text, "@record");
	case NODE_EMBEDDED:
		return !embedded_has_tag(node, "pure");
	case NODE_INTRINSIC:
		return node->flags & INTRINSIC_HAS_EFFECT;
	case NODE_BINARY:
		return op_is_match(node->op);
	case NODE_ASSIGN:
		return node_needs_lowering(node->left);
	default:
		return false;
	}
}

bool acts_itself(const struct node *node)
{
	struct node *target = node->kind == NODE_ASSIGN || node->kind == NODE_DELETE ?
				      node_base(node->child[0]) :
				      NULL;

	if (target)
		return target->variable && target->variable->storage == STORAGE_GLOBAL;
	return (node->kind == NODE_EMBEDDED || node->kind == NODE_INTRINSIC) &&
	       is_visible_itself(node);
}

bool has_own_effect(const struct node *node)
{
	if (is_visible_itself(node) || node->kind == NODE_ASSIGN)
		return true;
	if (node->kind == NODE_CALL && node->overloads) {
		vec_for_each(function, node->overloads)
			if (function->body.effects.visible || function->may_defer)
				return true;
	}
	return false;
}

bool has_effect(const struct node *node)
{
	if (has_own_effect(node))
		return true;
	node_for_each_slot(slot, (struct node *)node)
		if (has_effect(*slot))
			return true;
	return false;
}

static void raise_flag(struct finder *finder, bool *flag, bool value)
{
	finder->changed |= value && !*flag;
	*flag |= value;
}

static void add_access(struct finder *finder, struct global_access added)
{
	struct effects *effects = finder->effects;

	if (added.variable->storage != STORAGE_GLOBAL)
		return;
	raise_flag(finder, &effects->visible, added.access & (ACCESS_WRITE | ACCESS_AGGREGATE));
	vec_for_each(use, &effects->globals) {
		struct global_access *known = &effects->globals.items[use_at];

		if (use.variable != added.variable)
			continue;
		finder->changed |= added.access & ~use.access;
		known->access |= added.access;
		raise_flag(finder, &known->needs_total, added.needs_total);
		raise_flag(finder, &known->adds_by_call, added.adds_by_call);
		return;
	}
	vec_push(finder->arena, &effects->globals, added);
	finder->changed = true;
}

static void add_callee(struct finder *finder, const struct function *callee)
{
	struct effects *effects = finder->effects;
	const struct effects *added = &callee->body.effects;

	/* Callees are numbered first, so only a cycle leads to one that is not. */
	raise_flag(finder, &effects->recurses,
		   added->recurses ||
			   (finder->function && callee->number >= finder->function->number));
	raise_flag(finder, &effects->visible, added->visible);
	raise_flag(finder, &effects->loops, added->loops);
	raise_flag(finder, &effects->uses_run_state, added->uses_run_state);
	raise_flag(finder, &effects->aborts, added->aborts);
	raise_flag(finder, &effects->full_regs, added->full_regs);
	raise_flag(finder, &effects->uses_site, added->uses_site);
	raise_flag(finder, &effects->uses_file, added->uses_file);
	raise_flag(finder, &effects->uses_arguments, added->uses_arguments);
	raise_flag(finder, &effects->sets_arguments, added->sets_arguments);
	raise_flag(finder, &effects->uses_fields, added->uses_fields);
	raise_flag(finder, &effects->uses_event, added->uses_event);
	if (added != effects)
		vec_for_each(use, &added->globals) {
			use.adds_by_call |= !use.needs_total;
			add_access(finder, use);
		}
	if (finder->function && callee->number >= finder->function->number)
		return;
	if (callee->unit->source->kind != SOURCE_STANDARD)
		effects->statements =
			MIN(effects->statements + MAX(added->statements, 1), STATEMENTS_MANY);
	effects->call_depth = MAX(effects->call_depth, added->call_depth + 1);
}

static bool depends_on_site(const struct node *node)
{
	return node->kind == NODE_CONTEXT ||
	       (node->kind == NODE_OPERATOR && !streq(node->text, "@cast") &&
		!streq(node->text, "@defined") && !streq(node->text, "@choose_defined"));
}

static bool is_tagged(const struct node *node, const char *tag)
{
	return node->kind == NODE_EMBEDDED && embedded_has_tag(node, tag);
}

static bool depends_on_file(const struct node *node)
{
	return node->kind == NODE_OPERATOR && streq(node->text, "@cast") && node->list.count == 2 &&
	       node->token->source->kind != SOURCE_STANDARD;
}

static bool reads_user_itself(const struct node *node)
{
	if (node->kind == NODE_PRINT && (node->flags & PRINT_FORMATTED)) {
		char types[TW_FORMAT_ARGS_MAX + 1] = "";

		tw_format_signature(node->text, types);
		return strchr(types, 'm');
	}
	return is_tagged(node, "user_memory") ||
	       (node->kind == NODE_INTRINSIC && (node->flags & INTRINSIC_READS_USER));
}

static void add_step(struct finder *finder, struct effects step)
{
	struct effects *effects = finder->effects;

	raise_flag(finder, &effects->reads_user_late,
		   step.reads_user_late || (step.reads_user && effects->acts));
	raise_flag(finder, &effects->reads_user, step.reads_user);
	raise_flag(finder, &effects->acts, step.acts);
}

/* After the node's operands, so in the order of running. */
static void add_steps(struct finder *finder, const struct node *node)
{
	struct effects *effects = finder->effects;

	add_step(finder, (struct effects){ .reads_user = reads_user_itself(node),
					   .acts = acts_itself(node) });
	if (node->kind == NODE_CALL && node->overloads)
		vec_for_each(function, node->overloads)
			add_step(finder, function->body.effects);
	if (node->kind == NODE_FOR || node->kind == NODE_FOREACH)
		add_step(finder, (struct effects){ .reads_user = effects->reads_user });
}

bool is_plain_addition(const struct node *statement)
{
	return statement->kind == NODE_EVALUATE && statement->operand->kind == NODE_ASSIGN &&
	       (statement->operand->op == OP_ADD || statement->operand->op == OP_SUBTRACT);
}

static bool may_use_event(const struct node *node)
{
	if (node->kind == NODE_EMBEDDED)
		return node->token->source->kind != SOURCE_STANDARD ||
		       !embedded_has_tag(node, "plain");
	return node->kind == NODE_INTRINSIC && !(node->flags & INTRINSIC_LASTING);
}

static void find_in(struct finder *finder, struct node *node, unsigned access)
{
	struct effects *effects = finder->effects;

	raise_flag(finder, &effects->visible, is_visible_itself(node));
	raise_flag(finder, &effects->loops, node->kind == NODE_FOR || node->kind == NODE_FOREACH);
	raise_flag(finder, &effects->uses_site, depends_on_site(node));
	raise_flag(finder, &effects->uses_file, depends_on_file(node));
	raise_flag(finder, &effects->uses_arguments, is_tagged(node, "arguments"));
	raise_flag(finder, &effects->sets_arguments,
		   is_tagged(node, "arguments") && is_tagged(node, "guru"));
	raise_flag(finder, &effects->uses_fields, node->flags & INTRINSIC_FIELDS);
	raise_flag(finder, &effects->uses_event, may_use_event(node));
	raise_flag(finder, &effects->uses_run_state,
		   op_is_match(node->op) || is_tagged(node, "run_state"));
	raise_flag(finder, &effects->aborts, is_tagged(node, "aborts"));
	raise_flag(finder, &effects->full_regs,
		   node->kind == NODE_EMBEDDED ? node->token->source->kind != SOURCE_STANDARD ||
							 embedded_has_tag(node, "registers") :
						 node->flags & INTRINSIC_FULL_REGS);
	effects->statements += node->kind == NODE_EVALUATE || node->kind == NODE_DELETE ||
			       node->kind == NODE_RETURN;
	if (node->kind == NODE_VARIABLE)
		add_access(finder,
			   (struct global_access){
				   .variable = node->variable,
				   .access = node->flags & PRAGMA_WRITES ? ACCESS_WRITE :
									   access & ~ONLY_ADDS,
				   .needs_total = !(access & (ONLY_ADDS | ACCESS_AGGREGATE)) });
	if (node->kind == NODE_CALL && node->overloads)
		vec_for_each(function, node->overloads)
			add_callee(finder, function);
	node_for_each_slot(slot, node) {
		bool first = slot == node->child;
		unsigned inner = first && node->kind == NODE_INDEX ? access : ACCESS_READ;

		if (first && (node->kind == NODE_ASSIGN || node->kind == NODE_DELETE))
			inner = node->op == OP_AGGREGATE ? ACCESS_AGGREGATE :
							   ACCESS_WRITE | (access & ONLY_ADDS);
		else if (is_plain_addition(node))
			inner = ONLY_ADDS;
		else if (node->kind == NODE_FOREACH && first)
			inner = node->flags ? ACCESS_SORT | ACCESS_READ : ACCESS_READ;
		else if ((node->kind == NODE_FOREACH && slot != &node->limit) ||
			 node->kind == NODE_TRY)
			inner = ACCESS_WRITE;
		find_in(finder, *slot, inner);
	}
	add_steps(finder, node);
}

static bool update(struct program *program, struct body *body, const struct function *function)
{
	struct finder finder = { program->arena, &body->effects, function };

	body->effects.statements = 0;
	find_in(&finder, body->code, ACCESS_READ);
	return finder.changed;
}

static void note_concurrent_access(const struct body *body)
{
	vec_for_each(use, &body->effects.globals)
		use.variable->concurrent_access |= use.access;
}

void find_effects(struct program *program)
{
	bool again;

	vec_for_each(body, &program->bodies)
		body->effects =
			(struct effects){ .globals = { .items = body->effects.globals.items,
						       .count = 0,
						       .room = body->effects.globals.room } };
	do {
		again = false;
		vec_for_each(function, &program->functions)
			again |= update(program, &function->body, function) &&
				 function->body.effects.recurses;
	} while (again);
	vec_for_each(global, &program->globals)
		global->concurrent_access = 0;
	vec_for_each(handler, &program->handlers) {
		update(program, &handler->body, NULL);
		if (handler->entry.code)
			update(program, &handler->entry, NULL);
		if (handler_is_exclusive(handler))
			continue;
		note_concurrent_access(&handler->body);
		note_concurrent_access(&handler->entry);
	}
}

static bool is_for_traced_events(const struct handler *handler)
{
	return !handler_is_exclusive(handler) &&
	       !handler->attachments.items[0].site->hook->is_scripts_own;
}

static bool can_be_spread(const struct variable *global)
{
	return !global->wraps &&
	       (global->type == TYPE_LONG || (global->type == TYPE_STATS && global->arity == 1));
}

/* A function cannot know whether its caller has settled the totals, and will read them again. */
static void rule_out_spreading(const struct handler *handler, const struct body *body)
{
	vec_for_each(use, &body->effects.globals) {
		if (use.needs_total && (is_for_traced_events(handler) || use.adds_by_call))
			use.variable->is_spread = false;
		use.variable->is_totalled_concurrently |=
			use.needs_total && !handler_is_exclusive(handler);
	}
}

void find_spread_globals(struct program *program)
{
	vec_for_each(global, &program->globals)
		global->is_spread = false;
	vec_for_each(handler, &program->handlers)
		if (is_for_traced_events(handler))
			vec_for_each(use, &handler->body.effects.globals)
				use.variable->is_spread = can_be_spread(use.variable);
	vec_for_each(handler, &program->handlers) {
		rule_out_spreading(handler, &handler->body);
		rule_out_spreading(handler, &handler->entry);
	}
}

enum lock_mode lock_mode_for(const struct global_access *use)
{
	const struct variable *global = use->variable;

	if (!(global->concurrent_access & ~ACCESS_READ))
		return LOCKS_NONE;
	if (global->type != TYPE_STATS && !global->is_spread)
		return use->access == ACCESS_READ ? LOCKS_READ : LOCKS_WRITE;
	/* Adding to a wrapping array can remove from it. */
	if (global->wraps || use->needs_total)
		return LOCKS_ALL_CPUS;
	return global->is_totalled_concurrently ? LOCKS_OWN_CPU : LOCKS_NONE;
}
