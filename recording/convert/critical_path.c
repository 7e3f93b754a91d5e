// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/critical_path.h"

#include <stdlib.h>

#include "recording/convert/escape.h"

/* A longer chain of wake-ups ends at a thread that is counted as blocked. */
#define CHAIN_MAX 64

struct walk {
	struct arena *arena;
	struct schedule *schedule;
	struct span span;
	struct critical_path path;
};

static struct path_part *part_for(struct walk *walk, const struct thread *thread)
{
	vec_for_each(part, &walk->path.parts)
		if (part->thread == thread || !part->thread)
			return part;
	vec_push(walk->arena, &walk->path.parts,
		 arena_alloc(walk->arena, sizeof(struct path_part)));
	vec_last(&walk->path.parts)->thread =
		walk->path.parts.count < PATH_PARTS_MAX ? thread : NULL;
	return vec_last(&walk->path.parts);
}

static void charge(struct walk *walk, unsigned thread, enum thread_state state, uint64_t from,
		   uint64_t to)
{
	uint64_t width = span_column_width(walk->span);
	struct path_part *part;

	if (from >= to)
		return;
	part = part_for(walk, thread_with_id(walk->schedule->threads, thread, 0));
	walk->path.total += to - from;
	part->total += to - from;
	part->in_state[state] += to - from;
	for (unsigned column = span_column(walk->span, from); from < to && column < SPAN_COLUMNS;
	     column++) {
		uint64_t end = MIN(to, walk->span.start + (column + 1) * width);

		part->columns[column][state] += end - from;
		from = end;
	}
}

/* Accounts for the time from @from to @to, at whose end a thread was in turn @number. */
static void follow(struct walk *walk, uint64_t number, uint64_t from, uint64_t to, unsigned depth)
{
	struct turn turn = {};

	for (; to > from && (number || depth); number = turn.previous) {
		uint64_t waker = turn.waker, start = from;

		/* Before its first turn, a thread was doing what that turn ends. */
		if (number) {
			turn = schedule_turn(walk->schedule, number);
			start = MAX(from, turn.time);
		} else if (turn.state == THREAD_RUNNABLE) {
			turn.state = THREAD_BLOCKED;
		}
		if (turn.state == THREAD_BLOCKED && waker && depth < CHAIN_MAX)
			follow(walk, waker, start, to, depth + 1);
		else
			charge(walk, turn.thread, turn.state, start, to);
		to = start;
	}
}

static int larger_first(const void *left, const void *right)
{
	const struct path_part *a = *(struct path_part *const *)left,
			       *b = *(struct path_part *const *)right;

	return (a->total < b->total) - (a->total > b->total);
}

struct critical_path critical_path_of(struct arena *arena, struct schedule *schedule,
				      const struct thread *thread, struct span span)
{
	struct walk walk = {
		.arena = arena, .schedule = schedule, .span = span, .path = { thread }
	};

	/* A last sleep has no end to follow: the thread may have exited. */
	follow(&walk, thread->last_turn, span.start,
	       thread->state == THREAD_BLOCKED ? thread->state_since : span.end, 0);
	if (walk.path.parts.count)
		qsort(walk.path.parts.items, walk.path.parts.count, sizeof(struct path_part *),
		      larger_first);
	return walk.path;
}

static void write_thread(FILE *out, const struct thread *thread)
{
	fprintf(out, "{\"tid\":%u,\"name\":", thread ? thread->id : 0);
	write_json_text(out, thread ? thread->name : "(all others)");
}

/* Times are by state: running, runnable, blocked. A cell is a column and then those times. */
void critical_path_write_json(const struct critical_path *path, FILE *out)
{
	write_thread(out, path->thread);
	fprintf(out, ",\"total\":%" PRIu64 ",\"parts\":[", path->total);
	vec_for_each(part, &path->parts) {
		unsigned written = 0;

		fputs(part_at ? ",\n" : "\n", out);
		write_thread(out, part->thread);
		fprintf(out, ",\"times\":[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "],\"cells\":[",
			part->in_state[0], part->in_state[1], part->in_state[2]);
		for (int column = 0; column < SPAN_COLUMNS; column++) {
			const uint64_t *cell = part->columns[column];

			if (cell[0] || cell[1] || cell[2])
				fprintf(out, "%s[%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]",
					written++ ? "," : "", column, cell[0], cell[1], cell[2]);
		}
		fputs("]}", out);
	}
	fputs("]}", out);
}
