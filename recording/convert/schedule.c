// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "recording/convert/slices.h"

#define PAGE_TURNS 128
#define PAGES_KEPT 64

struct schedule_type {
	bool switches;
	int thread_field; /* the next thread, or the woken one; -1 if it is another event */
	int state_field, preempt_field, interrupt_field;
};

struct turn_page {
	uint64_t number; /* plus 1 */
	struct turn turns[PAGE_TURNS];
};

void schedule_init(struct schedule *schedule)
{
	const struct record_formats *formats = &schedule->rows->types;
	struct arena *arena = schedule->threads->arena;
	bool has_waking = false, switches = false, wakes = false;

	schedule->types = arena_alloc(arena, formats->count * sizeof(*schedule->types));
	vec_for_each(format, formats)
		has_waking |= ends_with(event_short_name(arena, format.name), "waking");
	vec_for_each(format, formats) {
		const char *name = event_short_name(arena, format.name);
		struct schedule_type *type = &schedule->types[format_at];

		name += starts_with(name, "sched_") ? strlen("sched_") : 0;
		*type = (struct schedule_type){
			.switches = streq(name, "switch"),
			.thread_field = -1,
			.state_field = find_field(&format, "prev_state", false),
			.preempt_field = find_field(&format, "preempt", false),
			.interrupt_field = find_field(&format, "in_interrupt", false)
		};
		if (type->switches)
			type->thread_field = find_field(&format, "next_pid next_tid next", false);
		/* sched_wakeup may come on the woken thread's CPU, where the waker is not known. */
		else if (streq(name, has_waking ? "waking" : "wakeup") || streq(name, "wakeup_new"))
			type->thread_field = find_field(&format, "p_pid tid pid", false);
		switches |= type->switches && type->thread_field >= 0;
		wakes |= !type->switches && type->thread_field >= 0;
	}
	schedule->usable = switches && wakes;
	if (!schedule->usable)
		return;
	schedule->pages = arena_alloc(arena, PAGES_KEPT * sizeof(*schedule->pages));
	schedule->history = fdopen(
		open(secure_getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600),
		"w+");
	schedule->error = schedule->history ? 0 : errno;
}

static void add_turn(struct schedule *schedule, struct thread *thread, enum thread_state state,
		     uint64_t time, uint64_t waker)
{
	struct turn turn = { .time = time,
			     .previous = thread->last_turn,
			     .waker = waker,
			     .thread = thread->id,
			     .state = state };

	if (thread_is_idle(thread))
		return;
	if (state == THREAD_RUNNING && thread->last_turn && thread->state == THREAD_RUNNABLE)
		latencies_add(schedule->latencies, "waiting for a CPU", time,
			      time - thread->state_since);
	if (fwrite_unlocked(&turn, sizeof(turn), 1, schedule->history) != 1)
		schedule->error = errno;
	thread->last_turn = ++schedule->turn_count;
	thread->turns++;
	thread->state = state;
	thread->state_since = time;
}

static long value_of(const struct rows *rows, int field, long otherwise)
{
	return field >= 0 ? rows->values[field].number : otherwise;
}

void schedule_take(struct schedule *schedule, struct thread *current)
{
	const struct rows *rows = schedule->rows;
	const struct schedule_type *type = &schedule->types[rows->type_number];
	uint64_t time = rows->event.time;
	struct thread *other;

	if (!schedule->usable || schedule->error || type->thread_field < 0)
		return;
	other = thread_with_id(schedule->threads, rows->values[type->thread_field].number,
			       rows->event.cpu);
	/* It was running when the recording began, or the switch to it was lost. */
	if (!current->last_turn || current->state != THREAD_RUNNING)
		add_turn(schedule, current, THREAD_RUNNING, time, 0);
	if (type->switches) {
		bool preempted = value_of(rows, type->preempt_field, 0) ||
				 !value_of(rows, type->state_field, 1);

		add_turn(schedule, current, preempted ? THREAD_RUNNABLE : THREAD_BLOCKED, time, 0);
		add_turn(schedule, other, THREAD_RUNNING, time, 0);
	} else if (!other->last_turn || other->state == THREAD_BLOCKED) {
		add_turn(schedule, other, THREAD_RUNNABLE, time,
			 value_of(rows, type->interrupt_field, 0) ? 0 : current->last_turn);
	}
}

struct turn schedule_turn(struct schedule *schedule, uint64_t number)
{
	uint64_t page_number = (number - 1) / PAGE_TURNS;
	struct turn_page *page = &schedule->pages[page_number % PAGES_KEPT];

	if (page->number != page_number + 1) {
		*page = (struct turn_page){ page_number + 1 };
		if (fflush(schedule->history) ||
		    pread(fileno(schedule->history), page->turns, sizeof(page->turns),
			  (off_t)(page_number * sizeof(page->turns))) < 0)
			schedule->error = errno;
	}
	return page->turns[(number - 1) % PAGE_TURNS];
}

bool schedule_close(struct schedule *schedule)
{
	if (schedule->history)
		fclose(schedule->history);
	return !schedule->error ||
	       complain("cannot keep the threads' history in a temporary file: %s",
			strerror(schedule->error));
}
