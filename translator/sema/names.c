// SPDX-License-Identifier: GPL-2.0-or-later
/* What each name refers to. A tapset never sees the script's globals, so its locals stay its own. */
#include "lower/record.h"
#include "sema/passes.h"

struct binder {
	struct program *program;
	struct body *body;
	struct table locals;
};

void use_unit(struct program *program, struct unit *unit)
{
	if (!unit->used)
		vec_push(program->arena, &program->units, unit);
	unit->used = true;
}

static bool is_visible(const struct token *from, const struct unit *unit, bool is_private)
{
	return !is_private || token_origin(from)->source == unit->source;
}

static struct variable *find_global(struct program *program, const struct node *node)
{
	const struct source *source = token_origin(node->token)->source;
	struct variable *found = NULL;

	vec_for_each(global, library_globals(program->library, node->text)) {
		bool is_scripts = global->unit->source->kind == SOURCE_USER;

		if (global->unit->source == source)
			return global;
		if (!global->is_private && (is_scripts ? source->kind == SOURCE_USER : !found))
			found = global;
	}
	return found;
}

void report_not_global(struct program *program, const struct token *at, const char *name)
{
	struct strings names = library_global_names(program->library);

	diag_error(program->diag, at, "'%s' must be declared global to hold an array or statistics",
		   name);
	diag_suggest(program->diag, name, &names);
}

static void bind_variable(struct binder *binder, struct node *node, bool is_array)
{
	struct program *program = binder->program;
	struct variable *local, *global;

	if (node->variable && node->variable->storage >= STORAGE_GLOBAL)
		return;
	local = table_get(&binder->locals, node->text);
	global = local && local->storage == STORAGE_PARAMETER ? NULL : find_global(program, node);
	if (!global && !local) {
		local = arena_new(program->arena, struct variable, node->text, node->token,
				  STORAGE_LOCAL);
		table_put(program->arena, &binder->locals, local->name, local);
		vec_push(program->arena, &binder->body->locals, local);
	}
	node->variable = global ?: local;
	if (global) {
		global->mentioned = true;
		use_unit(program, global->unit);
	} else if (is_array) {
		report_not_global(program, node->token, node->text);
	}
}

static void report_unknown_function(struct program *program, const struct node *call)
{
	struct strings names = library_function_names(program->library);

	vec_for_each(function, library_functions(program->library, call->text)) {
		if (!is_visible(call->token, function->unit, function->is_private))
			continue;
		diag_error(program->diag, call->token, "no function '%s' takes %u argument(s)",
			   call->text, call->list.count);
		diag_note(program->diag, function->token, "this one takes %u",
			  function->parameter_count);
		return;
	}
	strings_add(program->arena, &names, "print", "printf", "println", "printd", "printdln",
		    "sprint", "sprintf", "sprintln");
	diag_error(program->diag, call->token, "there is no function '%s'", call->text);
	diag_suggest(program->diag, call->text, &names);
}

static bool has_guru_c(struct node *node)
{
	node_for_each_slot(slot, node)
		if (has_guru_c(*slot))
			return true;
	return node->kind == NODE_EMBEDDED && embedded_has_tag(node, "guru");
}

static void check_guru(struct program *program, const struct node *call,
		       const struct function *function)
{
	if (!program->context->guru && token_is_users(call->token) &&
	    has_guru_c(function->body.code))
		diag_error(program->diag, call->token, "%s() needs guru mode (-g)", function->name);
}

/* A file's private function hides all others of its name and arity. The rest go by priority. */
static struct function_list find_overloads(struct program *program, const struct node *call)
{
	struct function_list found = {};

	vec_for_each(function, library_functions(program->library, call->text)) {
		unsigned at;

		if (function->parameter_count != call->list.count ||
		    (call->flags & CALL_IS_STANDARD &&
		     function->unit->source->kind != SOURCE_STANDARD) ||
		    !is_visible(call->token, function->unit, function->is_private))
			continue;
		if (found.count && found.items[0]->is_private != function->is_private) {
			if (!function->is_private)
				continue;
			found.count = 0;
		}
		vec_push(program->arena, &found, function);
		for (at = found.count - 1; at && found.items[at - 1]->priority > function->priority;
		     at--)
			found.items[at] = found.items[at - 1];
		found.items[at] = function;
	}
	return found;
}

static bool says_next(struct node *node)
{
	if (node->kind == NODE_NEXT ||
	    (node->kind == NODE_EMBEDDED && strstr(node->text, "STAP_NEXT")))
		return true;
	node_for_each_slot(slot, node)
		if (says_next(*slot))
			return true;
	return false;
}

static void queue_function(struct program *program, struct function *function)
{
	if (function->bound)
		return;
	function->bound = true;
	function->may_defer = says_next(function->body.code);
	use_unit(program, function->unit);
	vec_push(program->arena, &program->unbound, function);
}

static void queue_call(struct program *program, struct node *call)
{
	struct function_list found;

	if (call->overloads)
		return;
	found = find_overloads(program, call);
	if (!found.count && streq(call->text, "record")) {
		record_rewrite_call(program->context, call);
		return;
	}
	if (!found.count)
		report_unknown_function(program, call);
	vec_for_each(function, &found) {
		check_guru(program, call, function);
		queue_function(program, function);
		/* Those after one that never says `next` cannot be reached; the script's are still checked. */
		if (!function->may_defer &&
		    (function_at + 1 == found.count ||
		     found.items[function_at + 1]->unit->source->kind != SOURCE_USER))
			found.count = function_at + 1;
	}
	call->overloads = arena_copy(program->arena, &found, sizeof(found));
}

static void check_pragmas(struct program *program, const struct node *embedded)
{
	vec_for_each(use, &embedded->list)
		if (use->variable->storage != STORAGE_GLOBAL)
			diag_error(program->diag, embedded->token,
				   "a pragma names '%s', which is not a global", use->text);
}

/* A local first seen in a delete is most likely a misspelt global. */
static void check_deleted(struct binder *binder, const struct node *target)
{
	struct program *program = binder->program;
	struct strings names;

	if (target->kind != NODE_VARIABLE || target->variable->storage != STORAGE_LOCAL ||
	    target->variable->token != target->token || binder->body->bound)
		return;
	names = library_global_names(program->library);
	diag_error(program->diag, target->token, "there is no variable '%s' to delete",
		   target->text);
	diag_suggest(program->diag, target->text, &names);
}

static void bind_node(struct binder *binder, struct node *node, bool is_array)
{
	bool first_is_array =
		node->kind == NODE_INDEX || node->kind == NODE_IN || node->kind == NODE_FOREACH;

	if (node->kind == NODE_VARIABLE)
		bind_variable(binder, node, is_array);
	else if (node->kind == NODE_CALL)
		queue_call(binder->program, node);
	node_for_each_slot(slot, node)
		bind_node(binder, *slot, first_is_array && slot == node->child);
	if (node->flags & IF_IS_PROBE_CONDITION)
		check_condition(binder->program->diag, node->condition);
	else if (node->kind == NODE_EMBEDDED)
		check_pragmas(binder->program, node);
	else if (node->kind == NODE_DELETE)
		check_deleted(binder, node->operand);
}

static void bind_one(struct program *program, struct body *body)
{
	struct binder binder = { program, body };

	vec_for_each(local, &body->locals)
		table_put(program->arena, &binder.locals, local->name, local);
	if (!body->bound && !check_forms(program->diag, body->code))
		body->code = node_new(program->arena, NODE_BLOCK, body->code->token);
	bind_node(&binder, body->code, false);
	body->bound = true;
}

static void bind_queued(struct program *program)
{
	while (program->unbound.count)
		bind_one(program, &program->unbound.items[--program->unbound.count]->body);
}

void bind_body(struct program *program, struct body *body)
{
	bind_one(program, body);
	bind_queued(program);
}

void bind_call(struct program *program, struct node *call)
{
	queue_call(program, call);
	bind_queued(program);
}

static void check_alias_names(struct program *program, const struct probe *alias)
{
	vec_for_each(name, &alias->names)
		vec_for_each(component, &name->components)
			if (component.argument)
				diag_error(program->diag, component.argument->token,
					   "an alias's name cannot have an argument");
}

void check_declarations(struct program *program)
{
	vec_for_each(unit, &program->units) {
		vec_for_each(alias, &unit->aliases)
			check_alias_names(program, alias);
		vec_for_each(global, &unit->globals) {
			vec_for_each(other, library_globals(program->library, global->name)) {
				if (other == global)
					break;
				if (other->unit->source->kind != SOURCE_USER || other->is_private ||
				    global->is_private)
					continue;
				diag_error(program->diag, global->token,
					   "global '%s' is already declared", global->name);
				diag_note(program->diag, other->token, "here");
			}
		}
	}
}
