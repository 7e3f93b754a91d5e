// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's generic event names, which the kernel maps to each PMU's codes. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <strings.h>

#include "common/pmu.h"
#include "runtime/shared/counter_code.h"

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define RAW_DIGITS_MAX 16

static const struct {
	const char *name, *alias;
	uint32_t type, config;
	const char *description;
} generic[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core clock cycles" },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired" },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES),
	  "Cache accesses, usually last-level" },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES), "Cache misses, usually last-level" },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired" },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Mispredicted branches" },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Bus cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "Cycles stalled before issue" },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "Cycles stalled after issue" },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at a fixed frequency" },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "Nanoseconds on the CPU (software)" },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK), "Nanoseconds of running time (software)" },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults (software)" },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Context switches (software)" },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
	  "Moves between CPUs (software)" },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults with no I/O (software)" },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults with I/O (software)" },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
	  "Unaligned accesses fixed up (software)" },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
	  "Instructions emulated (software)" },
};

/* In the order of the kernel's numbers. A cache event's name is one of each. */
static const char *const caches[] = { "L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
				      "iTLB-",	    "branch-",	  "node-" };
static const char *const accesses[] = { "loads",	"load-misses", "stores",
					"store-misses", "prefetches",  "prefetch-misses" };

static bool is_named(const char *text, size_t length, const char *name)
{
	return name && strlen(name) == length && strncasecmp(text, name, length) == 0;
}

static bool encode_name(const char *event, size_t length, struct pmu_code *code)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++) {
		*code = (struct pmu_code){ .type = generic[i].type, .config = generic[i].config };
		if (is_named(event, length, generic[i].name) ||
		    is_named(event, length, generic[i].alias))
			return true;
	}
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t prefix = strlen(caches[cache]);

		for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
			*code = (struct pmu_code){ .type = PERF_TYPE_HW_CACHE,
						   .config = cache | i / 2 << 8 | i % 2 << 16 };
			if (strncasecmp(event, caches[cache], prefix) == 0 &&
			    is_named(event + prefix, length - prefix, accesses[i]))
				return true;
		}
	}
	if (event[0] != 'r' || length < 2 || length > 1 + RAW_DIGITS_MAX ||
	    strspn(event + 1, "0123456789abcdefABCDEF") != length - 1)
		return false;
	*code = (struct pmu_code){ .type = PERF_TYPE_RAW, .config = strtoull(event + 1, NULL, 16) };
	return true;
}

bool pmu_add_modes(const char *modifiers, struct pmu_code *code)
{
	if (modifiers[strspn(modifiers, ":uk")])
		return false;
	if (*modifiers && !strchr(modifiers, 'u'))
		code->flags |= TW_COUNTER_NO_USER | TW_COUNTER_NO_HYPERVISOR;
	if (*modifiers && !strchr(modifiers, 'k'))
		code->flags |= TW_COUNTER_NO_KERNEL | TW_COUNTER_NO_HYPERVISOR;
	return !*modifiers || strpbrk(modifiers, "uk");
}

bool pmu_encode_portable(const char *event, struct pmu_code *code)
{
	const char *modifiers = strchrnul(event, ':');

	return encode_name(event, modifiers - event, code) && pmu_add_modes(modifiers, code);
}

bool pmu_code_is_raw(const struct pmu_code *code)
{
	return code->type == PERF_TYPE_RAW;
}

const char *pmu_code_text(struct arena *arena, const struct pmu_code *code)
{
	return arena_printf(arena, TW_COUNTER_FORMAT, code->type, code->config, code->config1,
			    code->config2, code->flags);
}

void pmu_add_generic_events(struct arena *arena, struct pmu_events *events)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
		vec_push(arena, events,
			 (struct pmu_event){ .name = generic[i].name,
					     .description = generic[i].description });
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++)
		for (size_t i = 0; i < ARRAY_SIZE(accesses); i++)
			vec_push(
				arena, events,
				(struct pmu_event){
					.name = arena_printf(arena, "%s%s", caches[cache],
							     accesses[i]),
					.description =
						"A generic cache event, which not every PMU has" });
}
