/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of performance events, and their codes. libpfm4 knows those of each PMU model. */
#ifndef TW_COMMON_PMU_H
#define TW_COMMON_PMU_H

#include "common/vec.h"

struct pmu_code {
	uint32_t type;
	unsigned long long config, config1, config2;
	unsigned flags; /* TW_COUNTER_ */
	const char
		*model; /* the PMU that it was encoded for; NULL for a generic name or a raw code */
};

struct pmu_event {
	const char *name; /* as a script writes it */
	const char *description;
};

struct pmu_events VEC_OF(struct pmu_event);

/* perf's generic names, and raw codes, with :u and :k. They need no model. */
bool pmu_encode_portable(const char *event, struct pmu_code *code);
bool pmu_add_modes(const char *modifiers,
		   struct pmu_code *code); /* false unless they are only those */
bool pmu_code_is_raw(const struct pmu_code *code);

/* A name of libpfm4's, for @model unless it names its own; NULL: this machine. Returns NULL, or why not. */
const char *pmu_encode_named(struct arena *arena, const char *event, const char *model,
			     struct pmu_code *code);

/* As runtime/shared/counter_code.h describes. */
const char *pmu_code_text(struct arena *arena, const struct pmu_code *code);

/* The models of CPU that libpfm4 has for this architecture, or those that this machine is. */
struct strings pmu_models(struct arena *arena, bool only_present);

/* This machine's model, or NULL. */
const char *pmu_host_model(struct arena *arena);

void pmu_add_generic_events(struct arena *arena, struct pmu_events *events);

/* Each EVENT and EVENT:UMASK. */
void pmu_add_model_events(struct arena *arena, const char *model, struct pmu_events *events);

#endif
