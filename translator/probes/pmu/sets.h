/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Named sets of generic events, from which tapsets/pmc_report.stp derives its figures. */
#ifndef TW_PROBES_PMU_SETS_H
#define TW_PROBES_PMU_SETS_H

#include "common/vec.h"

/* The events of a set, each with the set's :u or :k; none if @name is no set. */
struct strings event_set(struct arena *arena, const char *name);

#endif
