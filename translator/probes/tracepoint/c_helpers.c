// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/c_helpers.h"

#include <stdlib.h>

#define NS_PER_SECOND 1000000000

static struct c_value notation(struct arena *arena, struct event_expression *bytes,
			       const char *name)
{
	return c_text(expression(arena, EXPR_NOTATION, bytes, text_expression(arena, name)));
}

/* A row with no name ends it. One whose value is not known is left out, and so shows as a number. */
static struct event_expression *table_from(struct arena *arena, const struct c_values *arguments,
					   unsigned first)
{
	struct event_expression *table =
		arena_new(arena, struct event_expression, .op = EXPR_TABLE);

	for (unsigned i = first; i < arguments->count; i++) {
		const struct event_expression *row = arguments->items[i].node;

		if (!row || row->op != EXPR_TABLE)
			continue;
		if (row->operands.count != 2 || row->operands.items[1]->op != EXPR_TEXT)
			break;
		if (row->operands.items[0]->op == EXPR_NUMBER)
			vec_extend(arena, &table->operands, &row->operands);
	}
	return table;
}

static struct c_value print_array(struct arena *arena, struct c_value bytes,
				  struct event_expression *size, struct c_value element_size)
{
	if (!c_is_constant(element_size))
		return (struct c_value){};
	return notation(arena, expression(arena, EXPR_FIRST, bytes.node, size),
			arena_printf(arena, NOTATION_ARRAY "%d", (int)element_size.node->number));
}

static struct c_value swap_bytes(struct arena *arena, struct c_value value, unsigned size)
{
	struct c_value swapped = c_convert(arena, c_int(arena, 0), sizeof(uint64_t), false);

	for (unsigned i = 0; i < size; i++)
		swapped = c_binary(arena, "|", c_binary(arena, "<<", swapped, c_int(arena, 8)),
				   c_convert(arena,
					     c_binary(arena, ">>", value, c_int(arena, 8L * i)), 1,
					     false));
	return c_convert(arena, swapped, size, false);
}

static struct c_value call_printer(struct arena *arena, const char *name,
				   const struct c_values *arguments, const struct c_value *given)
{
	if (starts_with(name, "symbolic"))
		return c_text(expression(arena, EXPR_NAME, given[0].node,
					 table_from(arena, arguments, 1)));
	if (starts_with(name, "flags"))
		return c_text(expression(arena, EXPR_FLAGS, given[0].node,
					 table_from(arena, arguments, 2), given[1].node));
	if (streq(name, "hex") || streq(name, "hex_str"))
		return notation(arena,
				expression(arena, EXPR_FIRST,
					   given[0].is_bytes ? given[0].node : NULL, given[1].node),
				streq(name, "hex") ? NOTATION_HEX : NOTATION_HEX_RUN);
	if (streq(name, "array") && given[0].is_bytes)
		return print_array(arena, given[0],
				   expression(arena, EXPR_MULTIPLY, given[1].node, given[2].node),
				   given[2]);
	if (streq(name, "dynamic_array"))
		return print_array(arena, given[0], expression(arena, EXPR_LENGTH, given[0].node),
				   given[1]);
	if (starts_with(name, "ns_"))
		return c_binary(arena, streq(name, "ns_to_secs") ? "/" : "%", given[0],
				c_int(arena, NS_PER_SECOND));
	return (struct c_value){};
}

static struct c_value call_getter(struct arena *arena, const char *name, struct c_value field)
{
	if (ends_with(name, "_len"))
		return (struct c_value){ .node = expression(arena, EXPR_LENGTH, field.node),
					 .size = sizeof(int) };
	if (ends_with(name, "mask"))
		return notation(arena, field.node, "b");
	return c_text(field.node);
}

struct c_value c_call(const struct event *event, const char *name, const struct c_values *arguments)
{
	const char *hz = table_get(&event->context->kernel->config, "CONFIG_HZ");
	struct arena *arena = event->context->arena;
	struct c_value given[3] = {};

	for (unsigned i = 0; i < MIN(arguments->count, ARRAY_SIZE(given)); i++)
		given[i] = arguments->items[i];
	if (starts_with(name, "__print_"))
		return call_printer(arena, name + strlen("__print_"), arguments, given);
	if (pattern_matches(
		    "__get_{,rel_}{str,dynamic_array,dynamic_array_len,bitmask,cpumask,sockaddr}",
		    name))
		return call_getter(arena, name, given[0]);
	if (pattern_matches("__{fswab,builtin_bswap}{16,32,64}", name))
		return swap_bytes(arena, given[0], strtoul(strpbrk(name, "136"), NULL, 10) / 8);
	if (streq(name, "__builtin_expect"))
		return given[0];
	if (streq(name, "__builtin_constant_p"))
		return c_int(arena, c_is_constant(given[0]));
	if (streq(name, "__builtin_choose_expr"))
		return c_choose(arena, given[0], given[1], given[2]);
	if (hz && pattern_matches("jiffies_to_{m,u}secs", name))
		return c_convert(
			arena,
			c_binary(arena, "/",
				 c_binary(arena, "*",
					  c_convert(arena, given[0], sizeof(long), false),
					  c_int(arena, strchr(name, 'm') ? 1000 : 1000000)),
				 c_int(arena, strtol(hz, NULL, 10))),
			sizeof(int), false);
	return (struct c_value){};
}
