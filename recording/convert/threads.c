// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/threads.h"

struct threads *threads_open(struct arena *arena)
{
	struct threads *threads = arena_alloc(arena, sizeof(*threads));

	threads->arena = arena;
	return threads;
}

struct thread *thread_with_id(struct threads *threads, uint64_t id, int cpu)
{
	unsigned key = id ? id % THREAD_IDLE_BASE : THREAD_IDLE_BASE + MAX(cpu, 0);
	struct thread ***page = &threads->pages[key / THREAD_PAGE], **slot;

	if (!*page)
		*page = arena_alloc(threads->arena, THREAD_PAGE * sizeof(struct thread *));
	slot = &(*page)[key % THREAD_PAGE];
	if (!*slot) {
		*slot = arena_new(threads->arena, struct thread, key);
		vec_push(threads->arena, &threads->all, *slot);
	}
	return *slot;
}

struct thread *thread_of(struct threads *threads, const struct event *event)
{
	struct thread *thread = thread_with_id(threads, event->thread, event->cpu);

	thread->process = event->process;
	if (*event->thread_name && !streq(thread->name, event->thread_name)) {
		memcpy(thread->name, event->thread_name, sizeof(thread->name));
		thread->renamed = true;
	}
	return thread;
}
