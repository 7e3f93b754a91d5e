// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/pmu/sets.h"

static const struct {
	const char *name, *events;
} sets[] = {
	{ .name = "ipc", .events = "instructions cycles" },
	{ .name = "caches",
	  .events = "cache-references cache-misses L1-dcache-loads L1-dcache-load-misses" },
	{ .name = "branching", .events = "instructions branches branch-misses" },
	{ .name = "tlb", .events = "instructions dTLB-loads dTLB-load-misses iTLB-load-misses" },
	{ .name = "stalls", .events = "cycles stalled-cycles-frontend stalled-cycles-backend" },
	{ .name = "os", .events = "cpu-clock page-faults context-switches" },
};

struct strings event_set(struct arena *arena, const char *name)
{
	const char *modifiers = strchrnul(name, ':');
	struct strings events = {};

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		if (streq(sets[i].name, arena_strndup(arena, name, modifiers - name)))
			events = strings_split(arena, sets[i].events, " ");
	vec_for_each(event, &events)
		events.items[event_at] = arena_printf(arena, "%s%s", event, modifiers);
	return events;
}
