// SPDX-License-Identifier: GPL-2.0-or-later
/* A probe's row in the table, and the kinds that rows share. */
#include "emit/emitter.h"

static void add_text(struct strbuf *fields, const char *name, const char *text)
{
	if (!text)
		return;
	strbuf_printf(fields, " .%s = ", name);
	strbuf_quote(fields, text);
	strbuf_putc(fields, ',');
}

static void add_name(struct emitter *emitter, struct strbuf *fields, const char *name,
		     const char *text)
{
	if (text && emitter->pads_names)
		strbuf_printf(fields, " .%s = %s,", name, string_literal(emitter, text));
	else
		add_text(fields, name, text);
}

static void add_truth(struct strbuf *fields, const char *name, bool is_true)
{
	if (is_true)
		strbuf_printf(fields, " .%s = 1,", name);
}

const char *define_kind(struct emitter *emitter, const struct probe_kind *kind, struct strbuf *out)
{
	struct arena *arena = emitter->arena;
	const char *name;
	STRBUF(fields);

	add_text(&fields, "type", kind->type);
	add_text(&fields, "module", kind->module);
	add_text(&fields, "label", kind->label);
	add_text(&fields, "system", kind->system);
	add_text(&fields, "event", kind->event);
	if (kind->record)
		strbuf_printf(&fields, " .record = (const struct tw_record_step[]){ %s },",
			      kind->record);
	add_truth(&fields, "in_kernel_code", kind->in_kernel_code);
	add_truth(&fields, "in_process", kind->in_process);
	add_truth(&fields, "is_syscall", kind->is_syscall);
	add_truth(&fields, "is_return", kind->is_return);
	add_truth(&fields, "has_result", kind->has_result);
	add_truth(&fields, "in_user_code", kind->in_user_code);
	add_truth(&fields, "is_go", kind->is_go);
	add_truth(&fields, "lacks_convention", kind->lacks_convention);
	name = table_get(&emitter->kind_names, fields.data);
	if (name)
		return name;
	name = arena_printf(arena, "tw_kind%zu", emitter->kind_names.count);
	strbuf_printf(out, "static const struct tw_probe_kind %s = {%s };\n", name, fields.data);
	table_put(arena, &emitter->kind_names, strbuf_finish(&fields, arena), name);
	return name;
}

static bool is_internal(const struct program *program, const struct handler *handler)
{
	vec_for_each(point, &handler->chain)
		if (point->token->source == program->timing_source)
			return true;
	return false;
}

void emit_probe_row(struct emitter *emitter, const struct probe_row *row, struct strbuf *out)
{
	const struct handler *handler = row->handler;
	const struct body *body = row->at_entry ? &handler->entry : &handler->body;
	const struct effects *effects = &body->effects;
	bool is_heavy = effects->loops || effects->recurses || effects->full_regs;

	strbuf_printf(out, "\t{ .handler = %s, .kind = &%s,",
		      emitter->settings->timing ? "tw_timing_run" : row->code, row->kind);
	add_name(emitter, out, "point", row->attachment.site->point);
	add_name(emitter, out, "name", row->attachment.name);
	add_name(emitter, out, "function", row->attachment.site->function ?: "");
	if (row->saved_offset.strings || row->saved_offset.numbers)
		strbuf_printf(out, " .saved_offset = TW_FRAME_SIZE(%u, %u),",
			      row->saved_offset.strings, row->saved_offset.numbers);
	strbuf_printf(out, " .weight = %s%s, .flags = 0", is_heavy ? "TW_WEIGHT_ALWAYS" : "1",
		      row->is_last ? "" : " + TW_WEIGHT_NOT_LAST");
	if (row->is_last)
		strbuf_puts(out, " | TW_PROBE_LAST");
	if (effects->full_regs)
		strbuf_puts(out, " | TW_PROBE_FULL_REGS");
	if (body_may_repeat(handler, body))
		strbuf_puts(out, " | TW_PROBE_READS_USER");
	if (body_may_repeat(handler, body) && effects->reads_user_late)
		strbuf_puts(out, " | TW_PROBE_REHEARSES");
	if (!effects->uses_event && !effects->reads_user)
		strbuf_puts(out, " | TW_PROBE_PLAIN");
	if (effects->uses_arguments)
		strbuf_puts(out, " | TW_PROBE_ARGUMENTS");
	if (effects->uses_fields)
		strbuf_puts(out, " | TW_PROBE_FIELDS");
	if (row->at_entry)
		strbuf_puts(out, " | TW_PROBE_AT_ENTRY");
	if (is_internal(emitter->program, handler))
		strbuf_puts(out, " | TW_PROBE_INTERNAL");
	strbuf_puts(out, " },\n");
}
