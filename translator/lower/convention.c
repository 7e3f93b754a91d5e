// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/convention.h"

#include "lower/place.h"
#include "lower/registers.h"

#define IN_REGISTERS_MAX 16 /* bytes of one value */

static bool has_own_rules(struct ctype *type)
{
	return ctype_is_record(type) && ctype_members(type) && type->has_own_rules;
}

/* Floating-point members and packing change how a structure is passed. */
static bool is_plain(struct ctype *type, int depth)
{
	if (type->kind == CTYPE_ARRAY)
		return is_plain(ctype_target(type), depth + 1);
	if (depth > IN_REGISTERS_MAX || has_own_rules(type))
		return false;
	if (ctype_is_record(type))
		vec_for_each(member, ctype_members(type))
			if (!is_plain(member.type, depth + 1) ||
			    (ctype_is_scalar(member.type) && !member.bit_size &&
			     member.type->size && member.bit_offset % (8 * member.type->size)))
				return false;
	return type->kind != CTYPE_FLOAT && (ctype_is_record(type) || type->size <= 8);
}

static struct place place_in_registers(struct probe_context *context, const struct token *at,
				       struct ctype *type, const unsigned *offsets)
{
	struct node *pieces = node_new(context->arena, NODE_BLOCK, at);

	if (type->size <= 8)
		return place_of_raw_value(context->arena, type,
					  event_register(context, at, offsets[0]));
	for (int i = 0; i < 2; i++)
		vec_push(context->arena, &pieces->list,
			 node_new(context->arena, NODE_EVALUATE, at, .number = 64,
				  .operand = event_register(context, at, offsets[i])));
	return (struct place){ PLACE_VALUE, type, pieces };
}

bool convention_locate(struct probe_context *context, struct ctype *prototype, const char *name,
		       const struct token *at, struct place *place)
{
	const struct convention *convention = &context->kernel->arch->convention;
	unsigned used = convention->large_result_is_argument &&
			ctype_target(prototype)->size > IN_REGISTERS_MAX;
	uint64_t stacked = convention->stack_arguments_offset;
	struct ctype *result = ctype_target(prototype);
	unsigned floats = 0;

	/* It may or may not be returned through a hidden first argument. */
	if (convention->large_result_is_argument && ctype_is_record(result) &&
	    result->size <= IN_REGISTERS_MAX && !is_plain(result, 0) && result->in_user_space)
		return false;
	vec_for_each(parameter, ctype_members(prototype)) {
		struct ctype *type = parameter.type;
		uint64_t words = (type->size + 7) / 8;
		bool fits = type->size <= IN_REGISTERS_MAX &&
			    used + words <= convention->argument_count;

		if (type->kind == CTYPE_FLOAT && type->size <= 8 && ++floats <= 8 &&
		    !streq(parameter.name, name))
			continue;
		if (!is_plain(type, 0) ||
		    (!convention->copies_records_to_stack && words > 1 && !fits))
			return false;
		if (streq(parameter.name, name) && fits)
			*place =
				place_in_registers(context, at, type, &convention->arguments[used]);
		else if (streq(parameter.name, name))
			*place = (struct place){
				.kind = PLACE_MEMORY,
				.type = type,
				.node = add_offset(context->arena,
						   event_register(context, at, convention->stack),
						   (int64_t)stacked),
				.in_user_space = type->in_user_space
			};
		if (streq(parameter.name, name))
			return true;
		used += fits ? words : 0;
		stacked += fits ? 0 : 8 * words;
	}
	return false;
}

bool convention_locate_result(struct probe_context *context, struct ctype *type,
			      const struct token *at, struct place *place)
{
	const struct arch *arch = context->kernel->arch;
	const unsigned *offsets = arch->convention.results;

	if (type->kind == CTYPE_FLOAT && type->size <= 8 && type->in_user_space &&
	    arch->native->float_register_count) {
		*place = place_of_raw_value(context->arena, type,
					    event_float_register(context, at, 0));
		return true;
	}
	if (type->size > IN_REGISTERS_MAX ?
		    !arch->convention.large_result_is_argument || !ctype_is_record(type) :
		    !is_plain(type, 0))
		return diag_error(context->diag, at,
				  "$return is a %s, which is not returned in general registers",
				  type->name);
	if (type->size > IN_REGISTERS_MAX)
		*place = (struct place){ .kind = PLACE_MEMORY,
					 .type = type,
					 .node = event_register(context, at, offsets[0]),
					 .in_user_space = type->in_user_space };
	else
		*place = place_in_registers(context, at, type, offsets);
	return true;
}

static struct ctype *prototype_of(struct probe_context *context, const struct site *site,
				  const char **why_not)
{
	const struct called_function *function = site->data;

	return debuginfo_module_prototype(context->debuginfo, function->module, function->name,
					  why_not);
}

static const char *list_parameters(struct probe_context *context, const struct site *site,
				   struct site_variables *variables)
{
	const char *why_not;
	struct ctype *prototype = prototype_of(context, site, &why_not);

	if (!prototype)
		return why_not;
	vec_for_each(parameter, ctype_members(prototype))
		if (*parameter.name)
			vec_push(context->arena, variables,
				 (struct site_variable){ .name = parameter.name,
							 .type = parameter.type,
							 .role = ROLE_PARAMETER,
							 .from_entry = site->entry,
							 .data = prototype });
	return NULL;
}

static bool locate_parameter(struct probe_context *context, const struct site *site UNUSED,
			     const struct site_variable *variable, const struct token *at,
			     struct place *place)
{
	return convention_locate(context, (struct ctype *)variable->data, variable->name, at,
				 place) ||
	       diag_error(
		       context->diag, at,
		       "$%s cannot be found without DWARF: the function passes an unusual type by value",
		       variable->name);
}

const struct site_ops function_entry_ops = { .list = list_parameters, .locate = locate_parameter };

static const char *list_at_return(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	const char *why_not;
	struct ctype *prototype = prototype_of(context, site, &why_not);

	if (prototype && ctype_target(prototype)->kind != CTYPE_VOID)
		vec_push(context->arena, variables,
			 (struct site_variable){ "return", ctype_target(prototype), ROLE_RETURN });
	return list_parameters(context, site, variables);
}

static bool locate_result(struct probe_context *context, const struct site *site UNUSED,
			  const struct site_variable *variable, const struct token *at,
			  struct place *place)
{
	return convention_locate_result(context, variable->type, at, place);
}

const struct site_ops function_return_ops = { .list = list_at_return, .locate = locate_result };
