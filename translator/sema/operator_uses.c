// SPDX-License-Identifier: GPL-2.0-or-later
/* The parser takes any @name(...). What is wrong with one is still a syntax error. */
#include "lower/operators.h"
#include "probes/registry.h"
#include "sema/library.h"

static void check_use(struct probe_context *context, struct node *node)
{
	const struct at_operator *known = at_operator_find(context, node->text);
	struct lowering lowering = { context };

	if (!known)
		lower_at_operator(&lowering, node);
	else if (!context->guru &&
		 (streq(node->text, "@kderef") || streq(node->text, "@kregister")))
		diag_error(context->diag, node->token, "%s needs guru mode (-g)", node->text);
	else
		at_operator_check(&lowering, known, node);
}

static void check_uses(struct probe_context *context, struct node *node)
{
	if (!node)
		return;
	if (node->kind == NODE_OPERATOR && !streq(node->text, "@probewrite") &&
	    node->token->source->kind == SOURCE_USER)
		check_use(context, node);
	node_for_each_slot(slot, node)
		check_uses(context, *slot);
}

void check_operator_uses(struct library *library, const struct unit *unit)
{
	struct probe_context context = { .arena = library->diag->arena,
					 .diag = library->diag,
					 .families = &family_services,
					 .guru = library->settings->conditions.guru };

	vec_for_each(function, &unit->functions)
		check_uses(&context, function->body.code);
	vec_for_each(probe, &unit->probes)
		check_uses(&context, probe->code);
	vec_for_each(alias, &unit->aliases) {
		check_uses(&context, alias->code);
		check_uses(&context, alias->epilogue);
	}
}
