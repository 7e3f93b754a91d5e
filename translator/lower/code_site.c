// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/code_site.h"

#include "flow/slots.h"
#include "lower/convention.h"
#include "lower/location.h"
#include "lower/place.h"
#include "lower/registers.h"

static const char *file_key(struct probe_context *context, const struct site *site)
{
	return arena_printf(context->arena, "file of %s", site->point);
}

void site_set_file(struct probe_context *context, const struct site *site,
		   const struct code_file *file)
{
	table_put(context->arena, &context->shared, file_key(context, site), file);
}

const struct code_site *site_code(const struct site *site)
{
	bool has_code = site && site->ops &&
			(site->ops->locate == code_site_ops.locate ||
			 site->ops->locate == code_return_ops.locate);

	return has_code ? site->data : NULL;
}

const struct code_file *site_file(struct probe_context *context, const struct site *site)
{
	if (site_code(site))
		return site_code(site)->file;
	return site ? table_get(&context->shared, file_key(context, site)) : NULL;
}

static bool is_at_entry(const struct code_site *code)
{
	return code->address == dwarf_outer_entry(code->point.function);
}

static bool keeps_convention(const struct code_site *code)
{
	return code->file->instructions->word_size == 8 &&
	       dwarf_keeps_convention(code->point.function);
}

static const char *locate_at(struct probe_context *context, const struct site *site,
			     const struct code_site *code, const struct dwarf_variable *variable,
			     const struct token *at, struct place *place)
{
	struct locator locator = { .context = context,
				   .file = code->file,
				   .site = site,
				   .at = at,
				   .at_entry = is_at_entry(code) };
	struct dwarf_expression expression = dwarf_location(variable, &code->point, code->address);
	const char *problem =
		slot_is_never_filled(code->file->instructions, variable, &expression) ?
			"the debuginfo names a place for it that the code never fills" :
			locate_expression(&locator, &expression, variable->type, place);

	if (code->thunk && streq(variable->name, "this")) {
		if (!problem && code->thunk->is_virtual)
			return "this copy of the function is entered with a pointer to a virtual base";
		if (!problem && place->kind == PLACE_VALUE)
			place->node =
				add_offset(context->arena, place->node, code->thunk->this_offset);
		return problem;
	}
	if (problem && variable->is_parameter && locator.at_entry && keeps_convention(code) &&
	    convention_locate(context, dwarf_prototype(code->point.function), variable->name, at,
			      place))
		return NULL;
	return problem;
}

/* Trying must not change the real site. */
static bool is_readable(struct probe_context *context, const struct site *site, uint64_t address,
			const struct dwarf_variable *variable)
{
	struct code_site code = *(const struct code_site *)site->data;
	unsigned mark = diag_mark(context->diag);
	struct site trial = *site;
	struct place place;
	bool readable;

	code.address = address;
	trial.data = &code;
	trial.fields = (typeof(trial.fields)){};
	readable = !locate_at(context, &trial, &code, variable, NULL, &place);
	diag_drop_since(context->diag, mark);
	return readable;
}

static void add_variables(struct probe_context *context, const struct site *site, bool from_entry,
			  struct site_variables *variables)
{
	const struct code_site *code = site->data;
	struct dwarf_variables found = dwarf_variables_at(code->point.function, code->address);

	vec_for_each(variable, &found)
		if ((variable->is_parameter || !from_entry) &&
		    (!context->listing || is_readable(context, site, code->address, variable)))
			vec_push(context->arena, variables,
				 (struct site_variable){ .name = variable->name,
							 .type = variable->type,
							 .role = variable->is_parameter ?
									 ROLE_PARAMETER :
									 ROLE_LOCAL,
							 .from_entry = from_entry,
							 .data = variable });
}

static const char *list_in_scope(struct probe_context *context, const struct site *site,
				 struct site_variables *variables)
{
	add_variables(context, site, false, variables);
	return NULL;
}

static void note_readable_lines(struct probe_context *context, const struct site *site,
				const char *name)
{
	const struct code_site *code = site->data;
	struct code_points lines = dwarf_function_lines(code->point.function);
	STRBUF(numbers);

	vec_for_each(line, &lines) {
		struct dwarf_variables visible = dwarf_variables_at(line.function, line.address);

		vec_for_each(variable, &visible)
			if (streq(variable->name, name) &&
			    is_readable(context, site, line.address, variable))
				strbuf_printf(&numbers, "%s%d", numbers.length ? ", " : "",
					      line.line);
	}
	if (numbers.length)
		diag_note(context->diag, NULL,
			  "a statement probe can read $%s at these lines of %s: %s", name,
			  code->point.source, numbers.data);
	else
		diag_note(context->diag, NULL, "it cannot be read at any line of this copy of %s",
			  code->point.name);
}

static bool locate_in_scope(struct probe_context *context, const struct site *site,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	const char *problem = locate_at(context, site, site->data, variable->data, at, place);

	if (!problem)
		return true;
	diag_error(context->diag, at, "$%s cannot be read at %s: %s", variable->name, site->point,
		   problem);
	/* $$vars and its kin drop the error, and the lines take time to find. */
	if (!starts_with(at->text, "$$"))
		note_readable_lines(context, site, variable->name);
	return false;
}

const struct site_ops code_site_ops = { .list = list_in_scope, .locate = locate_in_scope };

static const char *list_at_return(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	const struct code_site *code = site->data;
	struct ctype *result = ctype_target(dwarf_prototype(code->point.function));

	if (result && result->kind != CTYPE_VOID)
		vec_push(context->arena, variables,
			 (struct site_variable){ "return", result, ROLE_RETURN });
	if (site_code(site->entry))
		add_variables(context, site->entry, true, variables);
	return NULL;
}

static bool locate_result(struct probe_context *context, const struct site *site,
			  const struct site_variable *variable, const struct token *at,
			  struct place *place)
{
	const struct code_site *code = site->data;

	/* 32-bit code returns a structure of any size through a pointer. */
	if (code->file->instructions->word_size == 4 && ctype_is_record(variable->type) &&
	    dwarf_language_of(code->point.function) == LANGUAGE_C &&
	    !dwarf_may_drop_result(code->point.function)) {
		*place = (struct place){
			.kind = PLACE_MEMORY,
			.type = variable->type,
			.node = extract_bits(
				context->arena,
				event_register(context, at,
					       context->kernel->arch->convention.results[0]),
				0, 32, false),
			.in_user_space = true
		};
		return true;
	}
	if (code->file->instructions->word_size == 4 &&
	    (ctype_is_record(variable->type) || variable->type->size > 4 ||
	     variable->type->kind == CTYPE_FLOAT))
		return diag_error(context->diag, at,
				  "$return is a %s, which is not returned in one general register",
				  variable->type->name);
	if (dwarf_may_drop_result(code->point.function))
		return diag_error(
			context->diag, at,
			"$return cannot be read at %s: the compiler may have removed this copy's result; returnval() gives the register",
			site->point);
	return convention_locate_result(context, variable->type, at, place);
}

const struct site_ops code_return_ops = { .list = list_at_return, .locate = locate_result };
