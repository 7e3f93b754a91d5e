// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/names.h"

#include "lower/lookup.h"
#include "lower/operators.h"
#include "lower/place.h"

static struct node *look_up(struct arena *arena, const char *function,
			    const struct enumerators *names, struct node *value, struct node *last)
{
	struct node *table;
	STRBUF(rows);

	vec_for_each(name, names)
		strbuf_printf(&rows, "\t{ (long)%#lxUL, %s },\n", name.value,
			      quoted(arena, name.name));
	table = intrinsic(arena, value->token, strbuf_finish(&rows, arena), INTRINSIC_IS_NAMES,
			  (struct node_list){});
	return node_new(arena, NODE_INTRINSIC, value->token, .type = TYPE_STRING,
			.flags = INTRINSIC_MAY_FAIL, .text = function, .header = "lib/names.h",
			.list = nodes(arena, table, value, last));
}

struct node *name_of_value(struct arena *arena, const struct enumerators *names, struct node *value,
			   enum tw_unnamed unnamed)
{
	return look_up(arena, "tw_name_of", names, value,
		       node_number(arena, value->token, unnamed));
}

struct node *names_of_flags(struct arena *arena, const struct enumerators *names,
			    struct node *flags, const char *delimiter)
{
	return look_up(arena, "tw_names_of_flags", names, flags,
		       node_string(arena, flags->token, delimiter));
}

static struct node *name_by_type(struct lowering *lowering, const struct token *at,
				 struct ctype *type, struct node *value)
{
	if (!type || !value)
		return NULL;
	if (type->is_enum)
		return name_of_value(lowering->context->arena, ctype_enumerators(type), value,
				     type->size == sizeof(long) && !type->is_signed ?
					     TW_UNNAMED_UNSIGNED :
					     TW_UNNAMED_SIGNED);
	diag_error(lowering->context->diag, at,
		   "%s is not an enumeration; name one, as in @enumname(VALUE, \"enum TYPE\")",
		   type->name);
	return NULL;
}

struct node *evaluate_enumname(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	struct node **given = node->list.items;
	bool is_entry = given[0]->kind == NODE_OPERATOR && streq(given[0]->text, "@entry") &&
			given[0]->list.count == 1 && lowering->site && lowering->site->entry;
	struct place place;

	if (node->list.count > 1)
		return name_by_type(lowering, given[1]->token,
				    lookup_type(lowering, given[1],
						node->list.count > 2 ? given[2]->text : NULL),
				    lowering->lower(lowering, given[0]));
	/* What is saved at the entry has no type left. */
	if (is_entry)
		given[0] = given[0]->list.items[0];
	if (is_entry || is_from_entry(lowering, given[0]))
		return lowering->save_at_entry(lowering, node);
	if (!node_needs_lowering(given[0])) {
		diag_error(
			context->diag, given[0]->token,
			"this value has no C type; name one, as in @enumname(VALUE, \"enum TYPE\")");
		return NULL;
	}
	if (!lower_place(lowering, given[0], &place))
		return NULL;
	return name_by_type(lowering, given[0]->token, place.type,
			    place_read(context, given[0]->token, &place));
}
