// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/provider.h"

#include <fnmatch.h>

#include "syntax/printer.h"

struct site *site_add(struct probe_context *context, struct site_list *sites,
		      const struct hook *hook, const char *point)
{
	struct site *site = arena_new(context->arena, struct site, .hook = hook, .point = point);

	if (hook)
		site->kind = hook->kind;
	if (hook && hook->uses_kprobes)
		probe_add_metadata(context, "kprobes", "1");
	vec_push(context->arena, sites, site);
	return site;
}

void site_set_number(struct probe_context *context, struct site *site, const char *field,
		     int64_t number)
{
	vec_push(context->arena, &site->fields,
		 (struct site_field){ .name = field, .string = NULL, .number = number });
}

void site_set_string(struct probe_context *context, struct site *site, const char *field,
		     const char *string)
{
	vec_push(context->arena, &site->fields,
		 (struct site_field){ .name = field, .string = string, .number = 0 });
}

void probe_add_c(struct probe_context *context, const char *line)
{
	if (!strings_contain(&context->c_apart, line))
		vec_push(context->arena, &context->c_apart, line);
}

void site_set_function(struct probe_context *context, struct site *site, const char *field,
		       const char *function)
{
	vec_push(context->arena, &site->fields,
		 (struct site_field){ .name = field, .function = function });
}

void site_set_array(struct probe_context *context, struct site *site, const char *field,
		    const char *type, const char *rows)
{
	vec_push(context->arena, &site->fields,
		 (struct site_field){ .name = field, .rows = rows, .row_type = type });
}

bool site_has_field(const struct site *site, const char *field)
{
	vec_for_each(known, &site->fields)
		if (streq(known.name, field))
			return true;
	return false;
}

void site_make_return(struct probe_context *context, struct site *site)
{
	site->kind.type = site->hook->return_type;
	site->kind.is_return = true;
	site->kind.has_result = true;
	site->entry = arena_copy(context->arena, site, sizeof(*site));
	site_set_number(context, site, "is_return", true);
}

void probe_add_metadata(struct probe_context *context, const char *key, const char *value)
{
	table_put(context->arena, &context->metadata,
		  arena_printf(context->arena, "%s=%s", key, value), key);
}

void probe_add_header(struct probe_context *context, const char *header)
{
	table_put(context->arena, &context->headers, header, header);
}

unsigned probe_add_format(struct probe_context *context, const char *format, const char *event)
{
	struct arena *arena = context->arena;
	const char *key = arena_printf(arena, "%s\n%s", event ?: "", format);
	unsigned *number = table_get(&context->format_numbers, key);

	if (number)
		return *number;
	number = arena_copy(arena, &context->formats.count, sizeof(*number));
	vec_push(arena, &context->formats, format);
	table_put(arena, &context->format_numbers, key, number);
	if (event)
		probe_add_metadata(context, "event", arena_printf(arena, "%u\t%s", *number, event));
	return *number;
}

const struct component *point_find(const struct probe_point *point, const char *name)
{
	vec_for_each(component, &point->components)
		if (streq(component.name, name))
			return &point->components.items[component_at];
	return NULL;
}

int64_t point_number(const struct probe_point *point, const char *name, int64_t otherwise)
{
	const struct component *component = point_find(point, name);

	return component && component->argument && component->argument->kind == NODE_NUMBER ?
		       component->argument->number :
		       otherwise;
}

const char *point_string(const struct probe_point *point, const char *name)
{
	const struct component *component = point_find(point, name);

	return component && component->argument ? component->argument->text : NULL;
}

const char *point_text_with(struct arena *arena, const struct probe_point *point, const char *name,
			    const char *value)
{
	struct probe_point copy = { point->token };

	vec_for_each(component, &point->components) {
		if (streq(component.name, name))
			component.argument = node_string(arena, point->token, value);
		vec_push(arena, &copy.components, component);
	}
	return point_text(arena, &copy);
}

bool is_pattern(const char *text)
{
	return strpbrk(text, "*?[{");
}

struct strings expand_braces(struct arena *arena, const char *pattern)
{
	const char *open = strchr(pattern, '{'), *choice, *at;
	struct strings choices = {}, expanded = {};
	int depth = 0;

	for (at = choice = open ? open + 1 : ""; *at && depth >= 0; at++) {
		depth += (*at == '{') - (*at == '}');
		if (depth < 0 || (!depth && *at == ',')) {
			vec_push(arena, &choices, arena_strndup(arena, choice, at - choice));
			choice = at + 1;
		}
	}
	if (depth >= 0) {
		vec_push(arena, &expanded, pattern);
		return expanded;
	}
	vec_for_each(middle, &choices) {
		struct strings rest =
			expand_braces(arena, arena_printf(arena, "%.*s%s%s", (int)(open - pattern),
							  pattern, middle, at));

		vec_extend(arena, &expanded, &rest);
	}
	return expanded;
}

bool pattern_matches(const char *pattern, const char *text)
{
	STRBUF(extended);
	int depth = 0;

	if (!strchr(pattern, '{'))
		return fnmatch(pattern, text, 0) == 0;
	for (const char *at = pattern; *at; at++) {
		depth += *at == '{';
		if (depth && strchr("{,}", *at))
			strbuf_puts(&extended, *at == '{' ? "@(" : *at == ',' ? "|" : ")");
		else
			strbuf_putc(&extended, *at);
		depth -= depth && *at == '}';
	}
	return fnmatch(strbuf_text(&extended), text, FNM_EXTMATCH) == 0;
}
