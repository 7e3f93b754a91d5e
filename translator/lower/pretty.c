// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/pretty.h"

#include "lower/operators.h"
#include "lower/place.h"

/* More would not fit in a string anyway. */
#define PRETTY_VALUES_MAX 96

struct printer {
	struct probe_context *context;
	const struct token *at;
	bool deep;
	struct strbuf format;
	struct node_list values;
};

static void print_place(struct printer *printer, struct place place, bool top);

static void print_value(struct printer *printer, const char *conversion, struct node *value)
{
	strbuf_puts(&printer->format, value ? conversion : "?");
	if (value)
		vec_push(printer->context->arena, &printer->values, value);
}

static void print_string(struct printer *printer, const struct place *place)
{
	struct arena *arena = printer->context->arena;
	bool is_array = place->type->kind == CTYPE_ARRAY;
	bool is_user = is_array ? place->in_user_space : place->type->in_user_space;
	struct node *address = place_read(printer->context, printer->at, place), *text;

	text = intrinsic(
		arena, printer->at, "tw_show_string", INTRINSIC_READS_USER,
		nodes(arena, address,
		      node_number(arena, printer->at, is_array ? (int64_t)place->type->count : 0),
		      node_number(arena, printer->at, is_user)));
	text->type = TYPE_STRING;
	print_value(printer, "%s", address ? text : NULL);
}

static void print_record(struct printer *printer, const struct place *place)
{
	strbuf_putc(&printer->format, '{');
	vec_for_each(member, ctype_members(place->type)) {
		struct place part = *place;

		strbuf_puts(&printer->format, member_at ? ", " : "");
		if (printer->values.count >= PRETTY_VALUES_MAX) {
			strbuf_puts(&printer->format, "...");
			break;
		}
		if (*member.name)
			strbuf_printf(&printer->format, ".%s=", member.name);
		else
			strbuf_puts(&printer->format,
				    member.type->kind == CTYPE_UNION ? "<union>=" : "<class>=");
		place_enter(printer->context->arena, &part, &member);
		print_place(printer, part, false);
	}
	strbuf_putc(&printer->format, '}');
}

static void print_array(struct printer *printer, struct place place)
{
	struct probe_context *context = printer->context;
	uint64_t count = place.type->count;

	strbuf_putc(&printer->format, '[');
	if (place_element(context, printer->at, &place,
			  node_number(context->arena, printer->at, 0)))
		print_place(printer, place, false);
	strbuf_puts(&printer->format, count == 1 ? "]" : ", ...]");
}

static void print_place(struct printer *printer, struct place place, bool top)
{
	struct ctype *type = place.type;
	bool is_array = type->kind == CTYPE_ARRAY, is_pointer = type->kind == CTYPE_POINTER;
	struct ctype *target = is_array || is_pointer ? ctype_target(type) : NULL;

	place.node = node_clone(printer->context->arena, place.node);
	if ((is_array || ctype_is_record(type)) && !top && !printer->deep) {
		strbuf_puts(&printer->format, is_array ? "[...]" : "{...}");
	} else if (target && target->is_char && (is_pointer || place.kind == PLACE_MEMORY)) {
		print_string(printer, &place);
	} else if (is_pointer && top && target->size && target->kind != CTYPE_FUNCTION &&
		   place_follow(printer->context, printer->at, &place)) {
		print_place(printer, place, ctype_is_record(target) || target->kind == CTYPE_ARRAY);
	} else if (is_array) {
		print_array(printer, place);
	} else if (ctype_is_record(type)) {
		print_record(printer, &place);
	} else {
		print_value(printer,
			    is_pointer ? "%p" :
			    type->is_char && streq(type->name, "char") && !place.bit_size ?
					 "'%#c'" :
			    type->is_signed ? "%d" :
					      "%u",
			    type->kind == CTYPE_FLOAT ?
				    NULL :
				    place_read(printer->context, printer->at, &place));
	}
}

/* Lets the reads in @node run on after a fault. Returns whether there are any. */
static bool defer_faults(struct node *node)
{
	bool any = node->kind == NODE_INTRINSIC && node->flags & INTRINSIC_MAY_FAIL;

	if (any)
		node->flags &= ~INTRINSIC_MAY_FAIL;
	node_for_each_slot(slot, node)
		any |= defer_faults(*slot);
	return any;
}

/* The text so far, computed after @first; or @fallback, if a read in it faults. */
static struct node *finish(struct printer *printer, struct node *first, const char *fallback)
{
	struct arena *arena = printer->context->arena;
	struct node *text =
		node_new(arena, NODE_PRINT, printer->at, .flags = PRINT_TO_STRING | PRINT_FORMATTED,
			 .text = strbuf_finish(&printer->format, arena), .list = printer->values);

	if (!defer_faults(text) && !first)
		return text;
	text = intrinsic(arena, printer->at, "tw_text_or", 0,
			 nodes(arena, first ?: node_number(arena, printer->at, 0), text,
			       node_string(arena, printer->at, fallback)));
	text->type = TYPE_STRING;
	return text;
}

struct node *lower_pretty(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	struct printer printer = { .context = context,
				   .at = node->token,
				   .deep = node->number > 1 };
	struct node *first = NULL;
	struct place place;
	unsigned mark;

	if (!lower_place(lowering, node->operand, &place))
		return NULL;
	if (place.text)
		return place.text;
	if (place.node)
		first = evaluate_once(context->arena, &place.node);
	mark = diag_mark(context->diag);
	print_place(&printer, place, true);
	diag_drop_since(context->diag, mark);
	return finish(&printer, first, "ERROR");
}

unsigned variable_group_roles(const struct node *node)
{
	static const struct {
		const char *name;
		unsigned roles;
	} groups[] = {
		{ "$vars", ROLE_PARAMETER | ROLE_LOCAL },
		{ "$parms", ROLE_PARAMETER },
		{ "$locals", ROLE_LOCAL },
		{ "$return", ROLE_RETURN },
	};

	if (node->kind == NODE_PRETTY)
		node = node->operand;
	for (size_t i = 0; node->kind == NODE_CONTEXT && i < ARRAY_SIZE(groups); i++)
		if (streq(node->text, groups[i].name))
			return groups[i].roles;
	return 0;
}

static struct node *show_variable(struct lowering *lowering, const struct node *group,
				  const struct site_variable *variable)
{
	struct probe_context *context = lowering->context;
	bool is_pretty = group->kind == NODE_PRETTY;
	struct printer printer = { .context = context,
				   .at = group->token,
				   .deep = is_pretty && group->number > 1 };
	unsigned mark = diag_mark(context->diag);
	struct place place;

	if (!lowering->site->ops->locate(context, lowering->site, variable, group->token, &place))
		strbuf_putc(&printer.format, '?');
	else if (is_pretty || ctype_is_record(place.type) || place.type->kind == CTYPE_ARRAY)
		print_place(&printer, place, is_pretty);
	else
		print_value(&printer, "%#x", place_read(context, group->token, &place));
	diag_drop_since(context->diag, mark);
	return finish(&printer, NULL, is_pretty ? "ERROR" : "?");
}

struct node *lower_variable_group(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	struct printer printer = { context, node->token };
	unsigned roles = variable_group_roles(node);
	struct site_variables variables;
	const char *why_not = site_list_variables(context, lowering->site, &variables);

	if (!lowering->site || !lowering->site->ops ||
	    (roles == ROLE_RETURN && !lowering->site->entry &&
	     !site_find_variable(&variables, "return"))) {
		diag_error(context->diag, node->token, "there is no %s here: %s", node->token->text,
			   why_not ?: "it is for .return probes");
		return NULL;
	}
	vec_for_each(variable, &variables) {
		struct node *text;

		if (!(variable.role & roles))
			continue;
		if (variable.from_entry)
			return lowering->save_at_entry(lowering, node);
		strbuf_puts(&printer.format, printer.format.length ? " " : "");
		if (printer.values.count >= PRETTY_VALUES_MAX) {
			strbuf_puts(&printer.format, "...");
			break;
		}
		strbuf_printf(&printer.format, "%s%s=", variable.shows_dollar ? "$" : "",
			      variable.name);
		text = show_variable(lowering, node, &variable);
		if (text->kind != NODE_PRINT) {
			print_value(&printer, "%s", text);
			continue;
		}
		strbuf_puts(&printer.format, text->text);
		vec_extend(context->arena, &printer.values, &text->list);
	}
	/* Nothing at all would say that there are no variables. */
	if (why_not && !printer.format.length)
		strbuf_putc(&printer.format, '?');
	return finish(&printer, NULL, "?");
}
