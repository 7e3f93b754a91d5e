/* SPDX-License-Identifier: GPL-2.0-or-later */
/* @perf, which reads a perf.*.counter() probe's counter. */
#ifndef TW_PROBES_PMU_PERF_H
#define TW_PROBES_PMU_PERF_H

#include "lower/lower.h"

struct node *evaluate_perf(struct lowering *lowering, struct node *node);

#endif
