// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/event.h"

#include <stdio.h>

#include "probes/tracepoint/c_type.h"
#include "probes/tracepoint/modules.h"
#include "probes/tracepoint/printing.h"
#include "target/trace_events.h"

#define FIELD_START "\tfield:"
#define PRINT_START "\nprint fmt: "
#define COMMON_FIELDS_SIZE 8

bool tracepoint_describe(struct probe_context *context, struct tracepoint *tracepoint)
{
	tracepoint->described = tracepoint->described ||
				debuginfo_tracepoint(context->debuginfo, tracepoint->module,
						     tracepoint->name, &tracepoint->arguments);
	return tracepoint->described;
}

static const char *find_format(struct probe_context *context, const struct tracepoint *tracepoint)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	struct arena *arena = context->arena;
	const char *key = arena_printf(arena, "events of %s",
				       tracepoint->module ? tracepoint->module->path : "");
	struct table *formats = table_get(&context->shared, key);

	if (!formats) {
		formats = arena_alloc(arena, sizeof(*formats));
		*formats = tracepoint->module ? module_event_formats(arena, tracepoint->module) :
						trace_events_index(arena, image->event_formats,
								   image->event_formats_size);
		table_put(arena, &context->shared, key, formats);
	}
	return table_get(formats, tracepoint->name);
}

static bool is_word_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Such as "char comm[16]" or "__data_loc u8[] bytes". Returns whether it is an array. */
static bool read_declaration(struct arena *arena, char *text, struct event_field *field)
{
	bool is_array = strchr(text, '[');
	char *space;

	if (starts_with(text, "__data_loc ") || starts_with(text, "__rel_loc ")) {
		field->step.storage = text[2] == 'd' ? TW_FIELD_DATA_LOC : TW_FIELD_REL_LOC;
		text = replace_all(arena, strchr(text, ' ') + 1, "[]", "");
		is_array = true;
	}
	*strchrnul(text, '[') = '\0';
	space = strrchr(text, ' ');
	field->name = space ? space + 1 : text;
	while (space && space > text && space[-1] == ' ')
		space--;
	field->type_name = arena_strndup(arena, text, space ? space - text : 0);
	return is_array;
}

static void add_field(struct event *event, const char *line)
{
	struct arena *arena = event->context->arena;
	struct event_field field = { .step.kind = TW_STEP_NUMBER };
	const char *numbers = strchrnul(line, ';');
	struct ctype *element;
	int is_signed;
	bool is_array;

	if (sscanf(numbers, ";\toffset:%ld;\tsize:%hu;\tsigned:%d", &field.step.offset,
		   &field.step.size, &is_signed) != 3 ||
	    field.step.offset < COMMON_FIELDS_SIZE)
		return;
	is_array = read_declaration(arena, arena_strndup(arena, line, numbers - line), &field);
	field.step.is_signed = is_signed;
	if (is_array || !is_word_size(field.step.size)) {
		element = is_array ? event_c_type(event, field.type_name) : NULL;
		field.step.kind = TW_STEP_ARRAY;
		field.step.element_size =
			element && is_word_size(element->size) ? element->size : 1;
	}
	vec_push(arena, &event->fields, field);
}

const struct event *tracepoint_event(struct probe_context *context, struct tracepoint *tracepoint)
{
	const char *format = tracepoint->event ? NULL : find_format(context, tracepoint);
	const char *printing = format ? strstr(format, PRINT_START) : NULL;
	struct event *event;

	if (!printing)
		return tracepoint->event;
	event = arena_new(context->arena, struct event, .context = context,
			  .module = tracepoint->module);
	for (const char *line = format; (line = strstr(line, FIELD_START)) && line < printing;
	     line++)
		add_field(event, line + strlen(FIELD_START));
	event_read_printing(event, printing + strlen(PRINT_START));
	return tracepoint->event = event;
}

const struct event_field *event_find_field(const struct event *event, const char *name)
{
	vec_for_each(field, &event->fields)
		if (streq(field.name, name) && field.step.kind != TW_STEP_GLOBAL)
			return &event->fields.items[field_at];
	return NULL;
}
