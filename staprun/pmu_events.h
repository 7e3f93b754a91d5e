/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Encoding a module's events for the PMU that it finds itself on. */
#ifndef TW_STAPRUN_PMU_EVENTS_H
#define TW_STAPRUN_PMU_EVENTS_H

#include "staprun/load/loader.h"

/* After loading, and before the start. Says why, if an event cannot be counted here. */
bool pmu_events_encode(const struct module *module);

#endif
