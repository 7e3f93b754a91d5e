// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/operators.h"

#include <ctype.h>

#include "debuginfo/module.h"
#include "lower/lookup.h"
#include "lower/names.h"
#include "lower/place.h"
#include "lower/record.h"
#include "lower/registers.h"

static const char *optional_text(const struct node *node, unsigned position)
{
	return position < node->list.count ? node->list.items[position]->text : NULL;
}

static bool locate_cast(struct lowering *lowering, struct node *node, struct place *place)
{
	struct node *address = lowering->lower(lowering, node->list.items[0]);
	struct ctype *type = lookup_type(lowering, node->list.items[1], optional_text(node, 2));

	if (!address || !type)
		return false;
	/* A typedef of a pointer names the pointer itself. */
	*place = (struct place){ .kind = type->kind == CTYPE_POINTER ? PLACE_VALUE : PLACE_MEMORY,
				 .type = type,
				 .node = add_offset(lowering->context->arena, address, 0),
				 .in_user_space = type->in_user_space };
	return true;
}

/* The parser took a member's name for a variable, and what follows it for an access. */
static bool follow_designator(struct lowering *lowering, struct node *node, struct place *place)
{
	struct probe_context *context = lowering->context;
	struct node *index = node->kind == NODE_ELEMENT ? node->right :
			     node->kind == NODE_INDEX && node->list.count == 1 ?
							  node->list.items[0] :
							  NULL;

	if (node->kind == NODE_VARIABLE || node->kind == NODE_STRING)
		return place_member(context, node->token, place, node->text);
	if (node->kind != NODE_MEMBER && !index)
		return diag_error(context->diag, node->token, "expected a member's name");
	if (!follow_designator(lowering, node->left, place))
		return false;
	if (place->type->kind == CTYPE_POINTER)
		return diag_error(context->diag, node->token,
				  "this follows a pointer, so it has no offset");
	if (!index)
		return place_member(context, node->token, place, node->text);
	index = lowering->lower(lowering, index);
	return index && place_element(context, node->token, place, index);
}

/* For arguments that end with a type and a member; in the @module_ forms a module comes before them. */
static struct node *find_offset(struct lowering *lowering, struct node *node, struct ctype **type)
{
	struct node **last = &vec_last(&node->list), *offset;
	bool has_module = starts_with(node->text, "@module_");
	struct place place;

	*type = lookup_type(lowering, last[-1], has_module ? last[-2]->text : NULL);
	place = (struct place){ PLACE_MEMORY, *type,
				node_number(lowering->context->arena, node->token, 0) };
	if (!*type || !follow_designator(lowering, *last, &place))
		return NULL;
	offset = place_address(lowering->context, (*last)->token, &place);
	if (offset)
		offset->ctype = NULL;
	return offset;
}

static struct node *evaluate_offsetof(struct lowering *lowering, struct node *node)
{
	struct ctype *type;

	return find_offset(lowering, node, &type);
}

static bool locate_container(struct lowering *lowering, struct node *node, struct place *place)
{
	struct node *address = lowering->lower(lowering, node->list.items[0]);
	struct ctype *type;
	struct node *offset = find_offset(lowering, node, &type);

	if (!address || !offset)
		return false;
	*place = (struct place){ .kind = PLACE_MEMORY,
				 .type = type,
				 .node = node_binary(lowering->context->arena, OP_SUBTRACT, address,
						     offset),
				 .in_user_space = type->in_user_space };
	return true;
}

static bool locate_var(struct lowering *lowering, struct node *node, struct place *place)
{
	const struct site_variable *variable;
	struct site_variables variables;

	site_list_variables(lowering->context, lowering->site, &variables);
	variable = site_find_variable(&variables, node->list.items[0]->text);
	if (variable && node->list.count == 1)
		return lowering->site->ops->locate(lowering->context, lowering->site, variable,
						   node->token, place);
	return lookup_global(lowering, node->list.items[0], optional_text(node, 1), true, place);
}

static struct node *evaluate_sizeof(struct lowering *lowering, struct node *node)
{
	bool has_module = node->list.count > 1 && starts_with(node->text, "@cast_module");
	struct ctype *type = lookup_type(lowering, node->list.items[has_module],
					 has_module ? node->list.items[0]->text : NULL);

	return type ? node_number(lowering->context->arena, node->token, (int64_t)type->size) :
		      NULL;
}

static struct node *evaluate_enum(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	const char *name = node->list.items[0]->text, *module = optional_text(node, 1);
	struct kernel_module *owner =
		module ? kernel_module_find(context->debuginfo, module) : NULL;
	int64_t value;

	if (debuginfo_module_enumerator(context->debuginfo, owner, name, &value))
		return node_number(context->arena, node->token, value);
	diag_error(context->diag, node->token, "cannot find enumerator '%s': %s", name,
		   debuginfo_problem(context->debuginfo, owner) ?:
								  "the kernel has none of that name");
	return NULL;
}

/* @kderef(size, address) and @uderef */
static bool locate_memory(struct lowering *lowering, struct node *node, struct place *place)
{
	struct node *size = node->list.items[0],
		    *address = lowering->lower(lowering, node->list.items[1]);
	struct arena *arena = lowering->context->arena;

	if (size->number < 1 || size->number > 8 || size->number & (size->number - 1))
		return diag_error(lowering->context->diag, size->token,
				  "the size must be 1, 2, 4 or 8");
	*place = (struct place){ .kind = PLACE_MEMORY,
				 .type = arena_new(arena, struct ctype, .kind = CTYPE_INTEGER,
						   .name = "unsigned", .size = size->number),
				 .node = address,
				 .in_user_space = node->text[1] == 'u' };
	return address;
}

/* @kregister(number) and @uregister */
static bool locate_register(struct lowering *lowering, struct node *node, struct place *place)
{
	struct probe_context *context = lowering->context;
	struct arena *arena = context->arena;
	int64_t number = node->list.items[0]->number;
	int offset = register_offset(context->kernel->arch->native, number);

	if (offset < 0)
		return diag_error(context->diag, node->token,
				  "%s has no general register with DWARF number %ld",
				  context->kernel->arch->name, number);
	*place = (struct place){
		PLACE_VALUE, ctype_long(arena),
		intrinsic(arena, node->token, "tw_saved_register",
			  INTRINSIC_MAY_FAIL | INTRINSIC_FULL_REGS | INTRINSIC_WRITABLE,
			  nodes(arena, node_number(arena, node->token, offset),
				node_number(arena, node->token, node->text[1] == 'u')))
	};
	return true;
}

static struct node *evaluate_entry(struct lowering *lowering, struct node *node)
{
	if (lowering->site && lowering->site->entry)
		return lowering->save_at_entry(lowering, node->list.items[0]);
	diag_error(lowering->context->diag, node->token, "@entry is for .return probes");
	return NULL;
}

/* NULL, with no error, if it is not defined. */
static struct node *lower_if_defined(struct lowering *lowering, const struct node *node)
{
	struct diagnostics *diag = lowering->context->diag;
	bool skipping = lowering->skip_bad_variables, hiding = lowering->hides_fields;
	unsigned mark = diag_mark(diag);
	struct node *defined;

	lowering->skip_bad_variables = false;
	lowering->hides_fields = true;
	defined = lowering->lower(lowering, node_clone(diag->arena, node));
	lowering->hides_fields = hiding;
	lowering->skip_bad_variables = skipping;
	diag_drop_since(diag, mark);
	return defined;
}

static struct node *evaluate_defined(struct lowering *lowering, struct node *node)
{
	return node_number(lowering->context->arena, node->token,
			   !!lower_if_defined(lowering, node->list.items[0]));
}

static struct node *evaluate_choose_defined(struct lowering *lowering, struct node *node)
{
	return lower_if_defined(lowering, node->list.items[0]) ?:
		       lowering->lower(lowering, node->list.items[1]);
}

static const struct at_operator operators[] = {
	{ .name = "@cast", .arguments = "esS", .locate = locate_cast },
	{ .name = "@choose_defined", .arguments = "ee", .evaluate = evaluate_choose_defined },
	{ .name = "@cast_module_sizeof", .arguments = "ss", .evaluate = evaluate_sizeof },
	{ .name = "@cast_sizeof", .arguments = "s", .evaluate = evaluate_sizeof },
	{ .name = "@container_of", .arguments = "ese", .locate = locate_container },
	{ .name = "@defined", .arguments = "e", .evaluate = evaluate_defined },
	{ .name = "@entry", .arguments = "e", .evaluate = evaluate_entry },
	{ .name = "@enum", .arguments = "sS", .evaluate = evaluate_enum },
	{ .name = "@enumname", .arguments = "eSS", .evaluate = evaluate_enumname },
	{ .name = "@kderef", .arguments = "ne", .locate = locate_memory },
	{ .name = "@kregister", .arguments = "n", .locate = locate_register },
	{ .name = "@module_container_of", .arguments = "esse", .locate = locate_container },
	{ .name = "@module_offsetof", .arguments = "sse", .evaluate = evaluate_offsetof },
	{ .name = "@offsetof", .arguments = "se", .evaluate = evaluate_offsetof },
	{ .name = "@record", .arguments = "", .evaluate = record_lower_point },
	{ .name = "@uderef", .arguments = "ne", .locate = locate_memory },
	{ .name = "@uregister", .arguments = "n", .locate = locate_register },
	{ .name = "@var", .arguments = "sS", .locate = locate_var },
};

/* NULL past the last. */
static const struct at_operator *operator_at(const struct probe_context *context, size_t index)
{
	if (index < ARRAY_SIZE(operators))
		return &operators[index];
	return context->families->operators[index - ARRAY_SIZE(operators)];
}

const struct at_operator *at_operator_find(const struct probe_context *context, const char *name)
{
	for (size_t i = 0; operator_at(context, i); i++)
		if (streq(operator_at(context, i)->name, name))
			return operator_at(context, i);
	return NULL;
}

bool at_operator_check(struct lowering *lowering, const struct at_operator *known,
		       const struct node *node)
{
	struct diagnostics *diag = lowering->context->diag;

	if (node->list.count > strlen(known->arguments))
		return diag_error(diag, node->token, "too many arguments for %s", known->name);
	if (islower((unsigned char)known->arguments[node->list.count]))
		return diag_error(diag, node->token, "too few arguments for %s", known->name);
	vec_for_each(argument, &node->list) {
		int kind = tolower(known->arguments[argument_at]);

		if (kind != 'e' && argument->kind != (kind == 's' ? NODE_STRING : NODE_NUMBER))
			return diag_error(diag, argument->token,
					  "this argument of %s must be a %s literal", known->name,
					  kind == 's' ? "string" : "number");
	}
	return true;
}

struct node *lower_at_operator(struct lowering *lowering, struct node *node)
{
	const struct at_operator *known = at_operator_find(lowering->context, node->text);
	struct probe_context *context = lowering->context;
	struct strings names = {};
	struct place place;

	if (!known) {
		for (size_t i = 0; operator_at(context, i); i++)
			vec_push(context->arena, &names, operator_at(context, i)->name);
		for (enum op op = OP_COUNT; op <= OP_HIST_LINEAR; op++)
			vec_push(context->arena, &names, op_text(op));
		diag_error(context->diag, node->token, "%s is not a macro or an operator",
			   node->text);
		diag_suggest(context->diag, node->text, &names);
		return NULL;
	}
	if (known->evaluate)
		return at_operator_check(lowering, known, node) ? known->evaluate(lowering, node) :
								  NULL;
	if (!lower_place(lowering, node, &place))
		return NULL;
	/* A bare @cast is its pointer, with the type. */
	if (place.kind == PLACE_MEMORY &&
	    (known->locate == locate_cast || known->locate == locate_container))
		return place_address(context, node->token, &place);
	return place_read(context, node->token, &place);
}
