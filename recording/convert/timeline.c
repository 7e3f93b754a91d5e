// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/timeline.h"

#include <inttypes.h>

#include "recording/convert/escape.h"

#define CALLS_MAX 20000
#define LABELS_MAX 65536
/* A sample stands for the time up to its thread's next, but for no more than this. */
#define SAMPLE_NS_MAX 20000000

struct thread_samples {
	struct VEC_OF(struct call) open;
	uint64_t last;
};

void timeline_add(struct timeline *timeline, struct call call)
{
	struct call *heap;
	unsigned at;

	timeline->seen++;
	if (timeline->calls.count < CALLS_MAX) {
		vec_push(timeline->arena, &timeline->calls, call);
		heap = timeline->calls.items;
		for (at = timeline->calls.count - 1;
		     at && heap[(at - 1) / 2].duration > call.duration; at = (at - 1) / 2)
			heap[at] = heap[(at - 1) / 2];
		heap[at] = call;
		return;
	}
	heap = timeline->calls.items;
	if (call.duration <= heap[0].duration)
		return;
	at = 0;
	for (unsigned child; (child = 2 * at + 1) < CALLS_MAX; at = child) {
		child += child + 1 < CALLS_MAX && heap[child + 1].duration < heap[child].duration;
		if (call.duration <= heap[child].duration)
			break;
		heap[at] = heap[child];
	}
	heap[at] = call;
}

static const char *intern(struct timeline *timeline, const char *name)
{
	const char *label = table_get(&timeline->labels, name);

	if (!label && timeline->labels.count < LABELS_MAX) {
		label = arena_strdup(timeline->arena, name);
		table_put(timeline->arena, &timeline->labels, label, label);
	}
	return label ?: "(other)";
}

static void close_samples(struct timeline *timeline, struct thread_samples *samples, unsigned kept,
			  uint64_t time)
{
	while (samples->open.count > kept) {
		struct call call = samples->open.items[--samples->open.count];

		call.duration = MIN(time, samples->last + SAMPLE_NS_MAX) - call.start;
		timeline_add(timeline, call);
	}
}

void timeline_add_sample(struct timeline *timeline, struct thread *thread,
			 const struct frames *frames, uint64_t time)
{
	struct thread_samples *samples =
		thread->samples ?: arena_alloc(timeline->arena, sizeof(*samples));
	unsigned depth = 0;

	thread->samples = samples;
	while (time - samples->last <= SAMPLE_NS_MAX &&
	       depth < MIN(frames->count, samples->open.count) &&
	       streq(samples->open.items[depth].label, frames_name(frames, depth)))
		depth++;
	close_samples(timeline, samples, depth, time);
	for (; depth < frames->count; depth++)
		vec_push(timeline->arena, &samples->open,
			 (struct call){ .thread = thread,
					.label = intern(timeline, frames_name(frames, depth)),
					.start = time,
					.depth = depth,
					.sampled = true });
	samples->last = time;
}

void timeline_finish(struct timeline *timeline, const struct threads *threads, uint64_t end)
{
	vec_for_each(thread, &threads->all)
		if (thread->samples)
			close_samples(timeline, thread->samples, 0, end);
}

/* A call is [thread, thread's name, sampled, depth, start, duration, label]. */
void timeline_write_json(const struct timeline *timeline, struct span span, FILE *out)
{
	fprintf(out, "{\"seen\":%" PRIu64 ",\"calls\":[", timeline->seen);
	vec_for_each(call, &timeline->calls) {
		fprintf(out, "%s\n[%u,", call_at ? "," : "", call.thread->id);
		write_json_text(out, call.thread->name);
		fprintf(out, ",%d,%u,%" PRIu64 ",%" PRIu64 ",", call.sampled, call.depth,
			call.start - span.start, call.duration);
		write_json_text(out, call.label);
		putc(']', out);
	}
	fputs("]}", out);
}
