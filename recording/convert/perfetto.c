// SPDX-License-Identifier: GPL-2.0-or-later
/* Trace Event JSON, which Perfetto and chrome://tracing read. */
#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/slices.h"

/* Leaves the object open. Times are microseconds. */
static void start_event(FILE *out, char phase, const char *name, const struct thread *thread,
			uint64_t time)
{
	fprintf(out,
		",\n{\"ph\":\"%c\",\"ts\":%" PRIu64 ".%03u,\"pid\":%u,\"tid\":%u,\"name\":", phase,
		time / 1000, (unsigned)(time % 1000), thread->process, thread->id);
	write_json_text(out, name);
}

static void end_event(FILE *out, const struct rows *rows)
{
	if (rows) {
		fputs_unlocked(",\"args\":", out);
		write_json_fields(out, rows, true);
	}
	putc_unlocked('}', out);
}

static void write_name(FILE *out, const char *kind, const struct thread *thread)
{
	start_event(out, 'M', kind, thread, 0);
	fputs(",\"args\":{\"name\":", out);
	write_json_text(out, thread->name);
	fputs("}}", out);
}

static void write_end(struct slices *slices, struct thread *thread, uint64_t end, bool by_exit)
{
	start_event(slices->data, 'E', vec_last(&thread->slices).label, thread, end);
	end_event(slices->data, by_exit ? slices->rows : NULL);
}

static void write_counters(FILE *out, const struct rows *rows, const struct thread *thread)
{
	vec_for_each(field, &rows->type->fields) {
		if (field.kind != FIELD_COUNTER)
			continue;
		start_event(out, 'C', rows->type->name, thread, rows->event.time);
		fputs_unlocked(",\"args\":{", out);
		write_json_text(out, field.name);
		fprintf(out, ":%ld}}", rows->values[field_at].number);
	}
}

static void write_instant(FILE *out, const struct rows *rows, const struct thread *thread)
{
	bool is_loss = rows->event.record->code == TW_RECORD_LOST;
	STRBUF(text);

	/* A printf is best known by what it printed. */
	if (!rows->type->is_named && event_text(&rows->event, &text) && text.length)
		text.data[strcspn(text.data, "\n")] = '\0';
	start_event(out, 'i', *strbuf_text(&text) ? text.data : rows->type->name, thread,
		    rows->event.time);
	fprintf(out, ",\"s\":\"%c\",\"cat\":", is_loss ? 'g' : 't');
	write_json_text(out, rows->type->name);
	end_event(out, rows);
}

bool convert_to_perfetto(struct conversion *conversion)
{
	FILE *out = conversion->out;
	ROWS(rows, conversion);
	struct slices slices = { .rows = rows,
				 .threads = threads_open(conversion->arena),
				 .closing = write_end,
				 .data = out };

	slices_init(&slices);
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
	      "{\"ph\":\"M\",\"ts\":0,\"pid\":0,\"tid\":0,\"name\":\"process_name\",\"args\":{\"name\":\"idle\"}}",
	      out);
	while (rows_next(rows)) {
		struct thread *thread = thread_of(slices.threads, &rows->event);
		enum slice_role role;

		if (thread->renamed)
			write_name(out, "thread_name", thread);
		if (thread->renamed && thread->id == thread->process)
			write_name(out, "process_name", thread);
		thread->renamed = false;
		role = slices_take(&slices, thread);
		if (role == SLICE_ENTRY) {
			start_event(out, 'B', vec_last(&thread->slices).label, thread,
				    rows->event.time);
			end_event(out, rows);
		} else if (!role) {
			write_instant(out, rows, thread);
		}
		write_counters(out, rows, thread);
	}
	slices_finish(&slices, rows->event.time);
	fputs("\n]}\n", out);
	return true;
}
