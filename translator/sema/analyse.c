// SPDX-License-Identifier: GPL-2.0-or-later
#include "sema/passes.h"

static bool failed(const struct program *program)
{
	return program->diag->errors;
}

static void use_scripts(struct program *program)
{
	vec_for_each(unit, &program->library->units)
		if (unit->source->kind == SOURCE_USER)
			use_unit(program, unit);
}

/* Binding can bring in more files, whose probes are then expanded in their turn. */
static void expand_new_units(struct program *program)
{
	while (program->units_expanded < program->units.count) {
		struct unit *unit = program->units.items[program->units_expanded++];
		unsigned first = program->handlers.count;

		vec_for_each(probe, &unit->probes)
			expand_probe(program, probe);
		for (unsigned i = first; i < program->handlers.count; i++)
			bind_body(program, &program->handlers.items[i]->body);
	}
}

static void resolve_new_units(struct program *program)
{
	do {
		expand_new_units(program);
		if (failed(program))
			return;
		find_usage(program);
		check_arities(program);
		/* As in SystemTap, types must agree in all code but what one round removes. */
		simplify_once(program);
		if (!failed(program))
			infer_early_types(program);
		if (!failed(program))
			simplify(program);
		if (failed(program))
			return;
		if (!program->unoptimised && fold_constants(program))
			simplify(program);
		instantiate_handlers(program);
		program->has_instances = true;
	} while (!failed(program) && program->units_expanded < program->units.count);
	if (!failed(program))
		simplify(program);
	if (!failed(program))
		infer_types(program, true);
}

/* The steps that can stand unknown names, and each other's errors. */
static void find_further_errors(struct program *program)
{
	find_usage(program);
	check_arities(program);
	infer_early_types(program);
	find_effects(program);
	instantiate_handlers(program);
}

static bool analyse_until_error(struct program *program)
{
	use_scripts(program);
	check_declarations(program);
	expand_new_units(program);
	if (failed(program))
		return false;
	if (!program->handlers.count)
		return diag_error(program->diag, NULL,
				  "the script has no probe that matches anything");
	resolve_new_units(program);
	if (!program->hides_unread_globals)
		mark_displayed_globals(program);
	if (!failed(program) && program->exports_globals && add_global_export(program))
		resolve_new_units(program);
	if (!failed(program) && add_global_probes(program))
		resolve_new_units(program);
	if (!failed(program))
		check_program(program);
	if (!failed(program) && program->unprivileged)
		check_privilege(program);
	if (!failed(program))
		warn_of_mistakes(program);
	return !failed(program);
}

bool analyse(struct program *program)
{
	if (analyse_until_error(program))
		return true;
	if (program->keeps_going && !program->has_instances)
		find_further_errors(program);
	return false;
}

bool analyse_for_listing(struct program *program, const struct unit *script, bool with_variables)
{
	unsigned mark;

	use_scripts(program);
	vec_for_each(probe, &script->probes)
		expand_probe(program, probe);
	if (failed(program) || !with_variables)
		return !failed(program);
	/* A variable that cannot be worked out is listed without its type. */
	mark = diag_mark(program->diag);
	program->unoptimised = true;
	program->skip_bad_variables = true;
	vec_for_each(handler, &program->handlers)
		bind_body(program, &handler->body);
	simplify(program);
	instantiate_handlers(program);
	find_usage(program);
	infer_types(program, false);
	diag_drop_since(program->diag, mark);
	return true;
}
