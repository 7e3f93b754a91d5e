// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/record.h"

#include "lower/record.h"
#include "probes/tracepoint/event.h"

struct plan {
	struct arena *arena;
	struct strings fields; /* "KIND NAME" */
	struct strings names;
	struct strbuf steps;
};

static void add_step(struct plan *plan, char kind, const char *name, struct tw_record_step step)
{
	vec_push(plan->arena, &plan->names, name);
	vec_push(plan->arena, &plan->fields, arena_printf(plan->arena, "%c %s", kind, name));
	strbuf_printf(&plan->steps, "{ %u, %u, %u, %d, %u, %ld }, ", step.kind, step.storage,
		      step.element_size, step.is_signed, step.size, step.offset);
}

static void add_unless_taken(struct plan *plan, char kind, const char *name,
			     struct tw_record_step step)
{
	if (!strings_contain(&plan->names, name) && plan->names.count < RECORD_FIELDS_MAX)
		add_step(plan, kind, name, step);
}

static char kind_of(const struct event_field *field)
{
	if (field->step.kind == TW_STEP_GLOBAL ||
	    (field->step.kind == TW_STEP_NUMBER && strchr(field->type_name, '*')))
		return 'x';
	if (field->step.kind != TW_STEP_NUMBER)
		return 's';
	return field->step.is_signed ? 'd' : 'u';
}

static void add_arguments(struct plan *plan, const struct tracepoint *tracepoint)
{
	bool is_schedulers = starts_with(tracepoint->name, "sched_");

	vec_for_each(argument, &tracepoint->arguments) {
		struct ctype *type = argument.type;
		struct tw_record_step step = { .kind = TW_STEP_ARGUMENT,
					       .is_signed = type->is_signed,
					       .size = type->size,
					       .offset = argument_at };

		if (type->size > sizeof(long) || argument_at == TRACEPOINT_ARGUMENTS_MAX)
			break;
		if (type->kind == CTYPE_INTEGER || type->kind == CTYPE_POINTER)
			add_unless_taken(plan, record_kind_of(type), argument.name, step);
		/* A task's address says nothing to whoever reads the recording. */
		step.kind = TW_STEP_THREAD_OF_ARGUMENT;
		if (is_schedulers && type->kind == CTYPE_POINTER &&
		    ends_with(ctype_target(type)->name, " task_struct"))
			add_unless_taken(plan, 'd',
					 arena_printf(plan->arena, "%s_pid", argument.name), step);
	}
	if (starts_with(tracepoint->name, "sched_wak"))
		add_unless_taken(
			plan, 'd', "in_interrupt",
			(struct tw_record_step){ .kind = TW_STEP_IN_INTERRUPT, .size = 1 });
}

static void describe_text(struct probe_context *context, const struct event *event,
			  const char *name, unsigned number)
{
	struct arena *arena = context->arena;
	STRBUF(text);

	vec_for_each(field, &event->fields) {
		if (!field.shown)
			continue;
		strbuf_printf(&text, "%u\t%u\t", number, field_at);
		expression_write(&text, field.shown);
		probe_add_metadata(context, "shown", strbuf_finish(&text, arena));
	}
	if (!event->format)
		return;
	strbuf_printf(&text, "%u\t", number);
	expression_write(&text, &(struct event_expression){
					.op = EXPR_TEXT,
					.text = arena_printf(arena, "%s %s\n",
							     replace_all(arena, name, "%", "%%"),
							     event->format) });
	vec_for_each(argument, &event->arguments) {
		strbuf_putc(&text, '\t');
		expression_write(&text, argument);
	}
	probe_add_metadata(context, "line", strbuf_finish(&text, arena));
}

struct node *tracepoint_lower_record(struct probe_context *context, const struct site *site,
				     const struct token *at)
{
	struct tracepoint *tracepoint = (struct tracepoint *)site->data;
	const struct event *event = tracepoint_event(context, tracepoint);
	struct arena *arena = context->arena;
	const char *name = record_name_of(arena, site);
	struct plan plan = { .arena = arena };
	unsigned number;

	if (!event)
		return NULL;
	vec_for_each(field, &event->fields)
		add_step(&plan, kind_of(&field), field.name, field.step);
	tracepoint_describe(context, tracepoint);
	add_arguments(&plan, tracepoint);
	number = record_add_event(context, name, &plan.fields);
	describe_text(context, event, name, number);
	((struct site *)site)->kind.record =
		arena_printf(arena, "{ .kind = TW_STEP_FORMAT, .offset = %u }, %s{}", number,
			     strbuf_finish(&plan.steps, arena));
	probe_add_header(context, "sources/event_record.h");
	return node_new(arena, NODE_INTRINSIC, at, .type = TYPE_LONG,
			.flags = INTRINSIC_HAS_EFFECT | INTRINSIC_MAY_FAIL | INTRINSIC_FIELDS,
			.text = "tw_record_event");
}
