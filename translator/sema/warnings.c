// SPDX-License-Identifier: GPL-2.0-or-later
/* What is legal, and most likely a mistake. simplify.c warns of the code that it removes. */
#include <ctype.h>
#include <stdlib.h>

#include "sema/passes.h"

static bool is_never_assigned(const struct variable *variable)
{
	return variable->storage != STORAGE_PARAMETER && variable->reads && !variable->writes &&
	       !variable->initial && token_is_users(variable->token);
}

static void warn_unassigned(struct program *program, const struct variable_list *variables)
{
	vec_for_each(variable, variables) {
		struct strings names = {};

		if (!is_never_assigned(variable))
			continue;
		vec_for_each(other, variables)
			vec_push(program->arena, &names, other->name);
		vec_for_each(global, &program->globals)
			vec_push(program->arena, &names, global->name);
		diag_warning(program->diag, variable->token, "'%s' is read and never assigned",
			     variable->name);
		diag_suggest(program->diag, variable->name, &names);
	}
}

static void warn_unused(struct program *program, const struct unit *unit)
{
	vec_for_each(function, &unit->functions)
		if (!function->bound)
			diag_remark(program->diag, function->token, "function '%s' is never called",
				    function->name);
	vec_for_each(global, &unit->globals)
		if (!global->mentioned)
			diag_remark(program->diag, global->token, "global '%s' is never used",
				    global->name);
}

/* By the text, so that a use in a branch that the preprocessor dropped counts too. */
static void note_arguments(const char *text, bool *used, unsigned count)
{
	for (const char *at = text; (at = strpbrk(at, "$@")); at++) {
		unsigned long number =
			isdigit((unsigned char)at[1]) ? strtoul(at + 1, NULL, 10) : 0;

		if (number && number <= count)
			used[number - 1] = true;
	}
}

static void warn_unused_arguments(struct program *program)
{
	const struct strings *arguments = &program->library->settings->arguments;
	bool *used = arena_alloc(program->arena, arguments->count * sizeof(*used));

	if (program->library->macros_use_arguments)
		return;
	vec_for_each(unit, &program->units)
		note_arguments(unit->source->text, used, arguments->count);
	for (unsigned i = 0; i < arguments->count; i++)
		if (!used[i])
			diag_warning(program->diag, NULL,
				     "the script does not use its argument '%s' ($%u or @%u)",
				     arguments->items[i], i + 1, i + 1);
}

static bool is_idle(const struct handler *handler)
{
	const struct hook *hook = handler->attachments.items[0].site->hook;

	return node_is_empty(handler->body.code) && node_is_empty(handler->entry.code) &&
	       !(hook && hook->declares);
}

/* The handlers of one probe are together in the list. */
static void check_idle_probes(struct program *program)
{
	bool script_is_idle = true, probe_is_idle = true;

	vec_for_each(handler, &program->handlers) {
		const struct probe *probe = handler->probe;

		probe_is_idle &= is_idle(handler);
		if (handler_at + 1 < program->handlers.count &&
		    program->handlers.items[handler_at + 1]->probe == probe)
			continue;
		if (probe_is_idle && token_is_users(probe->token))
			diag_warning(program->diag, probe->token, "this probe does nothing");
		script_is_idle &= probe_is_idle;
		probe_is_idle = true;
	}
	if (script_is_idle)
		diag_error(
			program->diag, NULL,
			"no probe of the script does anything; -t would count their hits, and -u keeps them");
}

void warn_of_mistakes(struct program *program)
{
	warn_unused_arguments(program);
	if (program->unoptimised)
		return;
	vec_for_each(unit, &program->units)
		if (unit->source->kind == SOURCE_USER)
			warn_unused(program, unit);
	warn_unassigned(program, &program->globals);
	vec_for_each(body, &program->bodies)
		warn_unassigned(program, &body->locals);
	if (!program->may_be_idle)
		check_idle_probes(program);
}
