// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/convention.h"

#include "probes/place.h"
#include "probes/registers.h"

static const char *list_parameters(struct probe_context *context, const struct site *site,
				   struct site_variables *variables)
{
	const struct called_function *function = site->data;
	const char *why_not;
	struct ctype *prototype = debuginfo_module_prototype(context->debuginfo, function->module,
							     function->name, &why_not);

	if (!prototype)
		return why_not;
	vec_for_each(parameter, ctype_members(prototype))
		if (*parameter.name)
			vec_push(context->arena, variables,
				 (struct site_variable){ parameter.name, parameter.type,
							 ROLE_PARAMETER, site->entry, prototype });
	return NULL;
}

static bool takes_one_register(const struct ctype *type)
{
	return type->size && type->size <= 8 && type->kind != CTYPE_FLOAT;
}

static bool locate_parameter(struct probe_context *context, const struct site *site UNUSED,
			     const struct site_variable *variable, const struct token *at,
			     struct place *place)
{
	const struct arch *arch = context->kernel->arch;
	struct ctype *prototype = (struct ctype *)variable->data;
	bool plain = ctype_target(prototype)->size <= 16;
	unsigned position = 0;

	vec_for_each(parameter, ctype_members(prototype)) {
		plain &= takes_one_register(parameter.type);
		position = parameter_at;
		if (streq(parameter.name, variable->name))
			break;
	}
	if (!plain)
		return diag_error(
			context->diag, at,
			"$%s cannot be found from BTF alone: the function passes a large value by value",
			variable->name);
	if (position < arch->argument_register_count) {
		*place = place_of_raw_value(
			context->arena, variable->type,
			event_register(context, at, arch->argument_registers[position]));
		return true;
	}
	*place = (struct place){
		PLACE_MEMORY, variable->type,
		add_offset(context->arena, event_register(context, at, arch->stack_register),
			   arch->stack_arguments_offset +
				   8 * (position - arch->argument_register_count))
	};
	return true;
}

const struct site_ops function_entry_ops = { list_parameters, locate_parameter };

static const char *list_at_return(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	const struct called_function *function = site->data;
	const char *why_not;
	struct ctype *prototype = debuginfo_module_prototype(context->debuginfo, function->module,
							     function->name, &why_not);

	if (prototype && ctype_target(prototype)->kind != CTYPE_VOID)
		vec_push(context->arena, variables,
			 (struct site_variable){ "return", ctype_target(prototype), ROLE_RETURN });
	return list_parameters(context, site, variables);
}

static bool locate_result(struct probe_context *context, const struct site *site UNUSED,
			  const struct site_variable *variable, const struct token *at,
			  struct place *place)
{
	if (!takes_one_register(variable->type))
		return diag_error(context->diag, at,
				  "$return is a %s, which does not fit in a register",
				  variable->type->name);
	*place = place_of_raw_value(
		context->arena, variable->type,
		event_register(context, at, context->kernel->arch->return_register));
	return true;
}

const struct site_ops function_return_ops = { list_at_return, locate_result };
