// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/operators.h"

#include <ctype.h>

#include "probes/place.h"

static struct ctype *find_type(struct lowering *lowering, const struct node *name)
{
	struct probe_context *context = lowering->context;
	struct ctype *type = debuginfo_type(context->debuginfo, name->text);

	if (!type)
		diag_error(context->diag, name->token, "cannot find type '%s': %s", name->text,
			   debuginfo_problem(context->debuginfo) ?:
				   "the kernel has none of that name");
	return type;
}

static bool locate_cast(struct lowering *lowering, struct node *node, struct place *place)
{
	struct node *address = lowering->lower(lowering, node->list.items[0]);
	struct ctype *type = find_type(lowering, node->list.items[1]);

	if (!address || !type)
		return false;
	/* A typedef of a pointer names the pointer itself. */
	*place = (struct place){ type->kind == CTYPE_POINTER ? PLACE_VALUE : PLACE_MEMORY, type,
				 add_offset(lowering->context->arena, address, 0) };
	return true;
}

static struct node *evaluate_entry(struct lowering *lowering, struct node *node)
{
	if (lowering->site && lowering->site->entry)
		return lowering->save_at_entry(lowering, node->list.items[0]);
	diag_error(lowering->context->diag, node->token, "@entry is for .return probes");
	return NULL;
}

static bool is_defined(struct lowering *lowering, const struct node *node)
{
	struct diagnostics *diag = lowering->context->diag;
	bool skipping = lowering->skip_bad_variables, defined;
	unsigned mark = diag_mark(diag);

	lowering->skip_bad_variables = false;
	defined = lowering->lower(lowering, node_clone(diag->arena, node));
	lowering->skip_bad_variables = skipping;
	diag_drop_since(diag, mark);
	return defined;
}

static struct node *evaluate_defined(struct lowering *lowering, struct node *node)
{
	return node_number(lowering->context->arena, node->token,
			   is_defined(lowering, node->list.items[0]));
}

static struct node *evaluate_choose_defined(struct lowering *lowering, struct node *node)
{
	return lowering->lower(lowering,
			       node->list.items[!is_defined(lowering, node->list.items[0])]);
}

static const struct at_operator operators[] = {
	{ "@cast", "esS", .locate = locate_cast },
	{ "@choose_defined", "ee", .evaluate = evaluate_choose_defined },
	{ "@defined", "e", .evaluate = evaluate_defined },
	{ "@entry", "e", .evaluate = evaluate_entry },
};

const struct at_operator *at_operator_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (streq(operators[i].name, name))
			return &operators[i];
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
	vec_for_each(argument, &node->list)
		if (tolower(known->arguments[argument_at]) == 's' && argument->kind != NODE_STRING)
			return diag_error(diag, argument->token,
					  "this argument of %s must be a string literal",
					  known->name);
	return true;
}

struct node *lower_at_operator(struct lowering *lowering, struct node *node)
{
	const struct at_operator *known = at_operator_find(node->text);
	struct probe_context *context = lowering->context;
	struct strings names = {};
	struct place place;

	if (!known) {
		for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
			vec_push(context->arena, &names, operators[i].name);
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
	return (place.kind == PLACE_MEMORY && known->locate == locate_cast ?
			place_address :
			place_read)(context, node->token, &place);
}
