/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The machine that this runs on: its kinds of core, and the events that the kernel lists for each.
 * $TAPWRIGHT_MACHINE names a folder with a sys/ and a proc/ to read in its place.
 */
#ifndef TW_COMMON_PMU_HOST_H
#define TW_COMMON_PMU_HOST_H

#include "common/pmu.h"

#define PMU_SYSFS_PREFIX "sysfs::"

struct pmu_kind {
	const char *name, *folder;
	const char *cpus; /* a list; NULL if it is the only kind */
	uint32_t type;
};

struct pmu_kinds VEC_OF(struct pmu_kind);

struct pmu_kinds pmu_host_kinds(struct arena *arena);

/* Such as "GenuineIntel-6-151" or "0x41-0xd05+0x41-0xd0b"; or NULL. */
const char *pmu_host_identity(struct arena *arena);
bool pmu_is_identity(const char *text);

/* A listed name, with :u or :k. Returns NULL, or why not. */
const char *pmu_encode_listed(struct arena *arena, const struct pmu_kind *kind, const char *event,
			      struct pmu_code *code);
void pmu_add_listed_events(struct arena *arena, struct pmu_events *events);

#endif
