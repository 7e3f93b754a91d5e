// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Lowers $variables. A handler that has any is copied for each of its sites, and so is each function
 * with any that it calls; for a @cast, once for each probed file. Pointers' C types follow
 * assignments and returns, in source order.
 */
#include "lower/code_site.h"
#include "lower/lower.h"
#include "sema/passes.h"

struct instance {
	struct lowering lowering;
	struct program *program;
	struct handler *handler; /* NULL in a function that is shared */
	struct function *function;
	struct function_list originals, copies; /* made for this site */
};

static struct node *lower_node(struct lowering *lowering, struct node *node);

static struct instance *instance_of(struct lowering *lowering)
{
	return container_of(lowering, struct instance, lowering);
}

static struct body copy_body(struct program *program, const struct body *body,
			     unsigned parameter_count)
{
	struct body copy = { node_clone(program->arena, body->code), .bound = true };

	for (unsigned i = 0; i < parameter_count; i++)
		vec_push(
			program->arena, &copy.locals,
			arena_copy(program->arena, body->locals.items[i], sizeof(struct variable)));
	bind_body(program, &copy);
	vec_for_each(local, &copy.locals)
		vec_for_each(original, &body->locals)
			if (streq(local->name, original->name))
				local->type = original->type;
	return copy;
}

static bool lower_body(struct instance *instance, struct body *body)
{
	struct node *code = lower_node(&instance->lowering, body->code);

	body->code = code ?: body->code;
	/* Lowering may have added calls. */
	bind_body(instance->program, body);
	return code;
}

static struct function *copy_for_site(struct instance *instance, struct function *original)
{
	struct program *program = instance->program;
	struct function *copy;

	vec_for_each(known, &instance->originals)
		if (known == original)
			return instance->copies.items[known_at];
	copy = arena_copy(program->arena, original, sizeof(*original));
	copy->body = copy_body(program, &original->body, original->parameter_count);
	vec_push(program->arena, &instance->originals, original);
	vec_push(program->arena, &instance->copies, copy);
	return copy;
}

static struct function *copy_for_file(struct instance *instance, struct function *original)
{
	struct program *program = instance->program;
	const char *key = arena_printf(program->arena, "%p %p", original,
				       site_file(program->context, instance->lowering.site));
	struct function *copy = table_get(&program->file_copies, key);

	if (!copy) {
		copy = copy_for_site(instance, original);
		table_put(program->arena, &program->file_copies, key, copy);
	}
	return copy;
}

static bool lower_call(struct instance *instance, struct node *call)
{
	struct function *caller = instance->function;
	struct function_list lowered = {};
	bool fine = true;

	bind_call(instance->program, call);
	vec_for_each(function, call->overloads) {
		if (function->body.effects.uses_site && !function->lowered)
			function = copy_for_site(instance, function);
		else if (function->body.effects.uses_file && !function->lowered)
			function = copy_for_file(instance, function);
		vec_push(instance->program->arena, &lowered, function);
		if (function->lowered)
			continue;
		function->lowered = true;
		instance->function = function;
		fine &= lower_body(instance, &function->body);
		instance->function = caller;
	}
	call->overloads = arena_copy(instance->program->arena, &lowered, sizeof(lowered));
	call->ctype = lowered.count == 1 ? lowered.items[0]->ctype : NULL;
	return fine;
}

static bool types_differ(struct ctype *a, struct ctype *b)
{
	return a && b && !streq(ctype_target(a)->name, ctype_target(b)->name) &&
	       ctype_target(a)->members.items != ctype_members(ctype_target(b))->items;
}

/* What is given pointers of two types has neither. */
static void merge_ctype(struct ctype **known, bool *conflicts, struct ctype *type)
{
	*conflicts |= types_differ(*known, type);
	if (*conflicts)
		*known = NULL;
	else if (type)
		*known = type;
}

static void follow_ctype(struct instance *instance, struct node *node)
{
	if (node->kind == NODE_VARIABLE && node->variable) {
		node->ctype = node->variable->ctype;
	} else if (node->kind == NODE_ASSIGN && node->op == OP_NONE) {
		node->ctype = node->right->ctype;
		if (node->left->kind == NODE_VARIABLE && node->left->variable)
			merge_ctype(&node->left->variable->ctype,
				    &node->left->variable->ctype_conflicts, node->ctype);
	} else if (node->kind == NODE_TERNARY &&
		   !types_differ(node->then->ctype, node->otherwise->ctype)) {
		node->ctype = node->then->ctype ?: node->otherwise->ctype;
	} else if (node->kind == NODE_RETURN && node->operand) {
		merge_ctype(&instance->function->ctype, &instance->function->ctype_conflicts,
			    node->operand->ctype);
	}
}

static struct node *lower_node(struct lowering *lowering, struct node *node)
{
	struct instance *instance = instance_of(lowering);
	/* A branch that @defined rules out may name what does not exist, so it goes even with -u. */
	bool may_fold = node->kind == NODE_IF || node->kind == NODE_TERNARY ||
			node->kind == NODE_FOR || node->op == OP_AND || node->op == OP_OR ||
			node->op == OP_NOT || op_is_comparison(node->op);
	bool fine = true;

	if (node_needs_lowering(node))
		return lower_access(lowering, node);
	if (node->kind == NODE_ASSIGN && node_needs_lowering(node->left))
		return lower_store(lowering, node);
	node_for_each_slot(slot, node) {
		struct node *lowered = lower_node(lowering, *slot);

		fine &= lowered != NULL;
		*slot = lowered ?: *slot;
		if (node->kind == NODE_BLOCK && never_completes(*slot)) {
			node->list.count = slot - node->list.items + 1;
			break;
		}
		lowered = may_fold && fine ? fold_constant(lowering->context->arena, node) : node;
		if (lowered != node)
			return lower_node(lowering, lowered);
	}
	if (node->kind == NODE_CALL)
		fine &= lower_call(instance, node);
	follow_ctype(instance, node);
	return fine ? node : NULL;
}

static struct node *save_at_entry(struct lowering *lowering, struct node *node)
{
	struct instance *instance = instance_of(lowering),
			at_entry = { *lowering, instance->program, instance->handler };
	struct handler *handler = instance->handler;
	struct arena *arena = lowering->context->arena;
	struct node *value, *saved;

	if (instance->function) {
		diag_error(
			lowering->context->diag, node->token,
			"a value from the probed function's entry can be used only in the probe itself");
		return NULL;
	}
	at_entry.lowering.site = lowering->site->entry;
	value = lower_node(&at_entry.lowering, node);
	if (!value)
		return NULL;
	saved = node_new(arena, NODE_VARIABLE, node->token,
			 .text = arena_printf(arena, "@entry%u", handler->saved.count),
			 .ctype = value->ctype);
	saved->variable =
		arena_new(arena, struct variable, .name = saved->text, .token = node->token,
			  .storage = STORAGE_SAVED, .ctype = value->ctype);
	vec_push(arena, &handler->saved, saved->variable);
	if (!handler->entry.code)
		handler->entry.code = node_new(arena, NODE_BLOCK, node->token);
	value = node_new(arena, NODE_ASSIGN, node->token, .left = node_clone(arena, saved),
			 .right = value);
	vec_push(arena, &handler->entry.code->list,
		 node_new(arena, NODE_EVALUATE, node->token, .operand = value));
	return saved;
}

static bool lower_handler(struct program *program, struct handler *handler)
{
	struct instance instance = { { .context = program->context,
				       .site = handler->attachments.items[0].site,
				       .skip_bad_variables = program->skip_bad_variables,
				       .lower = lower_node,
				       .save_at_entry = save_at_entry },
				     program,
				     handler };
	bool fine = lower_body(&instance, &handler->body);

	handler->lowered = true;
	if (handler->entry.code)
		bind_body(program, &handler->entry);
	if (!fine)
		note_alias_chain(program, handler);
	return fine;
}

/* How many attachments from @first on can share one copy of the handler. */
static unsigned count_alike(struct program *program, const struct handler *template, unsigned first)
{
	const struct effects *effects = &template->body.effects;
	const struct attachment *rest = template->attachments.items + first;
	unsigned count = 1, left = template->attachments.count - first;

	if (template->lowered || (!effects->uses_site && !effects->uses_file))
		return left;
	while (!effects->uses_site && count < left &&
	       site_file(program->context, rest[count].site) ==
		       site_file(program->context, rest->site))
		count++;
	return count;
}

void instantiate_handlers(struct program *program)
{
	struct handler_list templates = program->handlers;

	program->handlers = (struct handler_list){};
	vec_for_each(template, &templates) {
		if (count_alike(program, template, 0) == template->attachments.count) {
			if (!template->lowered)
				lower_handler(program, template);
			vec_push(program->arena, &program->handlers, template);
			continue;
		}
		for (unsigned next = 0; next < template->attachments.count;) {
			struct handler *handler =
				arena_new(program->arena, struct handler, .probe = template->probe,
					  .family = template->family, .chain = template->chain,
					  .body = copy_body(program, &template->body, 0));

			for (unsigned count = count_alike(program, template, next); count; count--)
				vec_push(program->arena, &handler->attachments,
					 template->attachments.items[next++]);
			vec_push(program->arena, &program->handlers, handler);
			if (!lower_handler(program, handler) && !program->context->listing)
				break;
		}
	}
}
