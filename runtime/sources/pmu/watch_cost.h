/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a watch counts when there is nothing between its start and its stop. */
#ifndef TW_SOURCES_PMU_WATCH_COST_H
#define TW_SOURCES_PMU_WATCH_COST_H

/* Process context, with the gate closed. Returns 0, or tw_refuse()'s error. */
int tw_watch_measure_costs(void);

#endif
