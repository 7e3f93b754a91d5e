// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/record.h"

#include <ctype.h>

#include "lower/place.h"

/* The letters are those of the metadata; '?' is a number or a string, as the value turns out, and 'K' a number or a stack. */
static const struct {
	const char *suffix;
	char kind;
} annotations[] = { { ":stack", 'k' }, { ":counter", 'c' }, { ":hex", 'x' }, { ":unsigned", 'u' } };

static void add_field(struct arena *arena, struct node *record, int kind, const char *name,
		      struct node *value)
{
	record->text = arena_printf(arena, "%s\t%c %s", record->text, kind, name);
	vec_push(arena, &record->list, value);
}

static bool check_name(struct diagnostics *diag, const struct node *name, const char *whose)
{
	if (name->kind != NODE_STRING)
		return diag_error(
			diag, name->token,
			"%s name must be a string literal; put what varies in a field's value",
			whose);
	for (const char *at = name->text; *at; at++)
		if (iscntrl((unsigned char)*at))
			return diag_error(diag, name->token,
					  "%s name cannot have control characters", whose);
	return *name->text || diag_error(diag, name->token, "%s name cannot be empty", whose);
}

static int guess_kind(const char *name, const struct node *value)
{
	if (value->kind == NODE_OPERATOR && streq(value->text, "@perf"))
		return 'c';
	if (value->kind == NODE_CALL &&
	    (ends_with(value->text, "backtrace") || starts_with(value->text, "whole_")))
		return 'k';
	return streq(name, "stack") || streq(name, "kstack") || streq(name, "ustack") ? 'K' : '?';
}

static void add_named_field(struct probe_context *context, struct node *record,
			    struct strings *seen, const struct node *label, struct node *value)
{
	const char *name = label->text;
	int kind = guess_kind(name, value);

	for (size_t i = 0; i < ARRAY_SIZE(annotations); i++) {
		if (!ends_with(label->text, annotations[i].suffix) ||
		    streq(name, annotations[i].suffix))
			continue;
		kind = (unsigned char)annotations[i].kind;
		name = arena_strndup(context->arena, name, strrchr(name, ':') - name);
	}
	if (strings_contain(seen, name))
		diag_error(context->diag, label->token, "this event already has a field '%s'",
			   name);
	if (value->kind == NODE_HISTOGRAM)
		diag_error(context->diag, value->token, "a field is a number or a string");
	vec_push(context->arena, seen, name);
	add_field(context->arena, record, kind, name, value);
}

void record_rewrite_call(struct probe_context *context, struct node *call)
{
	struct node_list arguments = call->list;
	struct strings seen = {};

	*call = (struct node){ .kind = arguments.count ? NODE_PRINT : NODE_OPERATOR,
			       .flags = arguments.count ? PRINT_RECORD : 0,
			       .token = call->token,
			       .text = "@record" };
	if (!arguments.count || !check_name(context->diag, arguments.items[0], "an event's"))
		return;
	call->text = arguments.items[0]->text;
	if (arguments.count % 2 == 0)
		diag_error(
			context->diag, vec_last(&arguments)->token,
			"record takes an event's name, and then a name and a value for each field");
	else if (arguments.count / 2 > RECORD_FIELDS_MAX)
		diag_error(context->diag, call->token, "an event has at most %d fields",
			   RECORD_FIELDS_MAX);
	for (unsigned i = 1; i + 1 < arguments.count; i += 2)
		if (check_name(context->diag, arguments.items[i], "a field's"))
			add_named_field(context, call, &seen, arguments.items[i],
					arguments.items[i + 1]);
}

/* NULL, with no error, if it cannot be read at this site. */
static struct node *try_lowering(struct lowering *lowering, struct node *node)
{
	bool skipping = lowering->skip_bad_variables;
	unsigned mark = diag_mark(lowering->context->diag);

	lowering->skip_bad_variables = false;
	node = lowering->lower(lowering, node);
	lowering->skip_bad_variables = skipping;
	if (!node)
		diag_drop_since(lowering->context->diag, mark);
	return node;
}

unsigned record_add_event(struct probe_context *context, const char *name,
			  const struct strings *fields)
{
	struct arena *arena = context->arena;
	STRBUF(format);
	STRBUF(event);

	strbuf_puts(&event, name);
	strbuf_puts(&format, replace_all(arena, name, "%", "%%"));
	vec_for_each(field, fields) {
		strbuf_printf(&event, "\t%s", field);
		strbuf_printf(&format, " %s=%%%c", replace_all(arena, field + 2, "%", "%%"),
			      strchr("sk", *field) ? 's' :
			      *field == 'x'	   ? 'p' :
			      *field == 'u'	   ? 'u' :
						     'd');
	}
	strbuf_putc(&format, '\n');
	return probe_add_format(context, strbuf_finish(&format, arena), event.data);
}

const char *record_name_of(struct arena *arena, const struct site *site)
{
	return replace_all(arena, replace_all(arena, site->point, "\t", " "), "\n", " ");
}

char record_kind_of(const struct ctype *type)
{
	if (type->kind == CTYPE_POINTER)
		return 'x';
	return type->is_signed ? 'd' : 'u';
}

struct node *record_lower_point(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	const struct site *site = lowering->site;
	struct arena *arena = context->arena;
	struct site_variables variables;
	struct node *record;

	if (!site) {
		diag_error(context->diag, node->token, "record() with no arguments needs a probe");
		return NULL;
	}
	record = node_new(arena, NODE_PRINT, node->token, .flags = PRINT_RECORD,
			  .text = record_name_of(arena, site));
	site_list_variables(context, site, &variables);
	vec_for_each(variable, &variables) {
		struct node name = { .kind = NODE_CONTEXT,
				     .token = node->token,
				     .text = variable.name };
		struct ctype *type = variable.type;
		struct node *value;

		if (!(variable.role & (ROLE_PARAMETER | ROLE_RETURN)) || variable.from_entry ||
		    !type || (type->kind != CTYPE_INTEGER && type->kind != CTYPE_POINTER) ||
		    record->list.count == RECORD_FIELDS_MAX ||
		    !(value = try_lowering(lowering, node_clone(arena, &name))))
			continue;
		add_field(arena, record, record_kind_of(type), variable.name, value);
	}
	return record;
}
