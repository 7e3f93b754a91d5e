// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/registers.h"

#include "lower/place.h"

struct node *event_float_register(struct probe_context *context, const struct token *at,
				  unsigned index)
{
	struct node *node =
		intrinsic(context->arena, at, "tw_float_register", 0,
			  nodes(context->arena, node_number(context->arena, at, index)));

	node->header = "lib/float_register.h";
	return node;
}

struct node *event_register(struct probe_context *context, const struct token *at, unsigned offset)
{
	const struct convention *convention = &context->kernel->arch->convention;
	bool is_cheap = offset == convention->stack || offset == convention->results[0];

	for (unsigned i = 0; i < convention->argument_count; i++)
		is_cheap |= offset == convention->arguments[i];
	return intrinsic(context->arena, at, "tw_event_register",
			 INTRINSIC_WRITABLE | (is_cheap ? 0 : INTRINSIC_FULL_REGS),
			 nodes(context->arena, node_number(context->arena, at, offset)));
}
