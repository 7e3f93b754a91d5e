/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory of the script's globals. Process context, before any handler runs. */
#ifndef TW_CORE_GLOBALS_H
#define TW_CORE_GLOBALS_H

#include "state/state.h"

int tw_globals_allocate(void);
int tw_globals_add_context(const struct tw_cpu *cpu);
int tw_globals_assign(const struct tw_assignment *assignment);

/* While no handler runs. */
unsigned long tw_globals_count_rows(void);
void tw_globals_report(void);

#endif
