/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Encoding a module's events for the PMU that it finds itself on, and helping it to measure its probes. */
#ifndef TW_STAPRUN_PMU_EVENTS_H
#define TW_STAPRUN_PMU_EVENTS_H

#include "staprun/load/loader.h"

/* After the set-up, and before the start. Says why, if an event cannot be counted here. */
bool pmu_events_prepare(struct module *module);

#endif
