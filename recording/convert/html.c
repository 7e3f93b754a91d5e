// SPDX-License-Identifier: GPL-2.0-or-later
/* One page that needs nothing else: summaries of bounded size as JSON, and the script that draws them. */
#include <stdlib.h>

#include "recording/convert/critical_path.h"
#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/slices.h"
#include "recording/convert/timeline.h"

/* The chosen thread's path, and those of the threads that were scheduled most often. */
#define PATHS_MAX 24

struct duration_field {
	const char *series;
	unsigned field;
	uint64_t unit; /* in nanoseconds */
};

struct event_kind {
	uint64_t count;
	struct VEC_OF(struct duration_field) durations;
};

struct page {
	struct conversion *conversion;
	struct rows *rows;
	struct threads *threads;
	struct span span;
	struct event_kind *kinds; /* for each type */
	uint64_t events[SPAN_COLUMNS], losses[SPAN_COLUMNS];
	struct latencies latencies;
	struct timeline timeline;
	struct schedule schedule;
};

static struct span measure(struct conversion *conversion)
{
	struct span span = { UINT64_MAX };
	struct event event;

	while (conversion_next(conversion, &event))
		span = (struct span){ .start = MIN(span.start, event.time),
				      .end = MAX(span.end, event.time) };
	conversion_rewind(conversion);
	return (struct span){ .start = MIN(span.start, span.end), .end = span.end };
}

/* The unit of a field whose name says that it is a duration; else 0. */
static uint64_t duration_unit(const char *name)
{
	const char *last_word = strrchr(name, '_') ? strrchr(name, '_') + 1 : name;

	if (streq(last_word, "us") || streq(last_word, "ms"))
		return last_word[0] == 'u' ? 1000 : 1000000;
	return streq(last_word, "ns") || streq(last_word, "latency") ||
	       streq(last_word, "duration");
}

static void find_durations(struct page *page)
{
	struct arena *arena = page->conversion->arena;

	page->kinds = arena_alloc(arena, page->rows->types.count * sizeof(*page->kinds));
	vec_for_each(type, &page->rows->types)
		vec_for_each(field, &type.fields)
			if (!field_is_text(field) && duration_unit(field.name))
				vec_push(arena, &page->kinds[type_at].durations,
					 (struct duration_field){
						 .series = arena_printf(
							 arena, "%s %s",
							 event_short_name(arena, type.name),
							 field.name),
						 .field = field_at,
						 .unit = duration_unit(field.name) });
}

static void add_slice(struct slices *slices, struct thread *thread, uint64_t end, bool by_exit)
{
	const struct open_slice *slice = &vec_last(&thread->slices);
	struct page *page = slices->data;

	if (!by_exit)
		return;
	latencies_add(&page->latencies, slice->label, end, end - slice->start);
	timeline_add(&page->timeline, (struct call){ .thread = thread,
						     .label = slice->label,
						     .start = slice->start,
						     .duration = end - slice->start,
						     .depth = thread->slices.count - 1 });
}

static void summarise(struct page *page)
{
	struct rows *rows = page->rows;
	struct slices slices = {
		.rows = rows, .threads = page->threads, .closing = add_slice, .data = page
	};

	slices_init(&slices);
	while (rows_next(rows)) {
		const struct event *event = &rows->event;
		struct thread *thread = thread_of(page->threads, event);
		struct event_kind *kind = &page->kinds[rows->type_number];

		if (event->record->code == TW_RECORD_LOST) {
			page->losses[span_column(page->span, event->time)] += event->record->size;
			continue;
		}
		page->events[span_column(page->span, event->time)]++;
		kind->count++;
		vec_for_each(duration, &kind->durations)
			if (rows->values[duration.field].number >= 0)
				latencies_add(&page->latencies, duration.series, event->time,
					      rows->values[duration.field].number * duration.unit);
		slices_take(&slices, thread);
		schedule_take(&page->schedule, thread);
		if (rows->type->has_stack) {
			frames_of_event(&rows->frames, &page->conversion->recording, event);
			timeline_add_sample(&page->timeline, thread, &rows->frames, event->time);
		}
	}
	timeline_finish(&page->timeline, page->threads, page->span.end);
}

static int busier_first(const void *left, const void *right)
{
	const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

	return (a->turns < b->turns) - (a->turns > b->turns) ?: (a->id > b->id) - (a->id < b->id);
}

/* Puts the threads in the order that their paths are shown. */
static bool choose_thread(struct page *page)
{
	const char *wanted = page->conversion->thread;
	int64_t id = wanted ? -1 : page->conversion->recording.target;
	struct thread **all = page->threads->all.items;

	if (wanted && !page->schedule.usable)
		return complain(
			"a critical path needs the scheduler's events: "
			"probe kernel.trace(\"sched_{switch,waking,wakeup_new}\") { record() }");
	if (wanted && !parse_number(wanted, &id))
		id = -1;
	if (all)
		qsort(all, page->threads->all.count, sizeof(struct thread *), busier_first);
	vec_for_each(thread, &page->threads->all) {
		if (thread->turns &&
		    (thread->id == id || (wanted && streq(thread->name, wanted)))) {
			memmove(all + 1, all, thread_at * sizeof(struct thread *));
			all[0] = thread;
			return true;
		}
	}
	return !wanted ||
	       complain("the recording has no scheduler events for a thread '%s'", wanted);
}

/* In the page's own text, so that a job can read it with no browser. */
static void write_verdict(struct page *page, FILE *out)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct critical_path path = {};
	const struct path_part *largest;

	if (page->threads->all.count && page->threads->all.items[0]->turns)
		path = critical_path_of(&arena, &page->schedule, page->threads->all.items[0],
					page->span);
	if (!path.parts.count) {
		fputs("No thread's switches and wake-ups were recorded. Add: "
		      "probe kernel.trace(\"sched_{switch,waking,wakeup_new}\") { record() }",
		      out);
		return;
	}
	largest = path.parts.items[0];
	fputs("The critical path of ", out);
	write_markup(out, path.thread->name);
	fprintf(out, " (%u) is %.0f%% in ", path.thread->id,
		100 * (double)largest->total / (double)path.total);
	write_markup(out, largest->thread ? largest->thread->name : "(all others)");
	fprintf(out, " (%u).", largest->thread ? largest->thread->id : 0);
}

static void write_columns(FILE *out, const char *key, const uint64_t *columns)
{
	fprintf(out, ",\n\"%s\":", key);
	for (int i = 0; i < SPAN_COLUMNS; i++)
		fprintf(out, "%c%" PRIu64, i ? ',' : '[', columns[i]);
	putc(']', out);
}

static void write_data(struct page *page, FILE *out)
{
	static const char *const keys[] = { "host", "release", "arch", "script" };
	const struct recording *recording = &page->conversion->recording;
	unsigned written = 0;

	fprintf(out,
		"{\"duration\":%" PRIu64 ",\"columnWidth\":%" PRIu64 ",\"started\":%" PRIu64
		",\"cpus\":%" PRId64 ",\"skipped\":%" PRIu64 ",\"whole\":%s",
		page->span.end - page->span.start, span_column_width(page->span),
		(page->span.start + recording->clock_offset) / 1000000, recording->cpus,
		recording->skipped, recording_is_whole(recording) ? "true" : "false");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		fprintf(out, ",\"%s\":", keys[i]);
		write_json_text(out, metadata_get(&recording->metadata, keys[i]) ?: "");
	}
	write_columns(out, "events", page->events);
	write_columns(out, "losses", page->losses);
	fputs(",\n\"kinds\":[", out);
	vec_for_each(type, &page->rows->types) {
		if (!page->kinds[type_at].count)
			continue;
		fprintf(out, "%s[%" PRIu64 ",", written++ ? "," : "", page->kinds[type_at].count);
		write_json_text(out, type.is_named ? type.name : type.text);
		putc(']', out);
	}
	fputs("],\n\"latencies\":", out);
	latencies_write_json(&page->latencies, out);
	fputs(",\n\"timeline\":", out);
	timeline_write_json(&page->timeline, page->span, out);
	fputs(",\n\"paths\":[", out);
	vec_for_each(thread, &page->threads->all) {
		struct arena arena CLEANUP(arena_deinit) = {};
		struct critical_path path;

		if (thread_at == PATHS_MAX || !thread->turns)
			break;
		path = critical_path_of(&arena, &page->schedule, thread, page->span);
		fputs(thread_at ? ",\n" : "", out);
		critical_path_write_json(&path, out);
	}
	fputs("]}", out);
}

static bool write_page(struct page *page, FILE *out)
{
	struct conversion *conversion = page->conversion;
	bool fine;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
	      out);
	write_markup(out, conversion->title ?: conversion->paths.items[0]);
	fputs("</title>\n<style>\n", out);
	fine = write_viewer_file(out, conversion->arena, "page.css");
	fputs("</style>\n<header><h1></h1><p id=\"summary\"></p><p id=\"problems\"></p></header>\n"
	      "<section id=\"path\"><h2>Critical path</h2>\n<p id=\"verdict\">",
	      out);
	write_verdict(page, out);
	fputs("</p>\n", out);
	fine = fine && write_viewer_file(out, conversion->arena, "page.html");
	fputs("<script type=\"application/json\" id=\"data\">", out);
	write_data(page, out);
	fputs("</script>\n<script>\n", out);
	fine = fine && write_viewer_file(out, conversion->arena, "page.js");
	fputs("</script>\n</html>\n", out);
	return fine;
}

bool convert_to_html(struct conversion *conversion)
{
	ROWS(rows, conversion);
	struct page page = { .conversion = conversion,
			     .rows = rows,
			     .threads = threads_open(conversion->arena),
			     .span = measure(conversion) };
	bool fine;

	rows->skips_symbols = true;
	page.latencies = (struct latencies){ conversion->arena, page.span };
	page.timeline = (struct timeline){ conversion->arena };
	page.schedule = (struct schedule){ rows, page.threads, &page.latencies };
	schedule_init(&page.schedule);
	find_durations(&page);
	summarise(&page);
	fine = !page.schedule.error && choose_thread(&page) && write_page(&page, conversion->out);
	return schedule_close(&page.schedule) && fine;
}
