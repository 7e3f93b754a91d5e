/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which code counts an event on which of this machine's CPUs. */
#ifndef TW_COMMON_PMU_PLAN_H
#define TW_COMMON_PMU_PLAN_H

#include "common/pmu_host.h"

struct pmu_part {
	struct pmu_code code;
	const char *kind, *cpus; /* both NULL: all */
};

struct pmu_plan VEC_OF(struct pmu_part);

/*
 * @event may end in @KIND. @built_for is the model or the identity that a raw code is for; NULL: any.
 * Returns NULL, or why it cannot be counted.
 */
const char *pmu_plan_event(struct arena *arena, const char *event, const char *built_for,
			   struct pmu_plan *plan);

#endif
