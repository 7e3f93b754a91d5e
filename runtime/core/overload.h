/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The overload guard. It times a sample of a CPU's runs, and all of them while any is slow.
 * Interrupts off; each CPU has its own.
 */
#ifndef TW_CORE_OVERLOAD_H
#define TW_CORE_OVERLOAD_H

#include "state/state.h"

void tw_overload_run_timed(struct tw_cpu *cpu, const struct tw_probe *probe);

/* The current run has turned out to be slow. */
void tw_overload_beware(struct tw_cpu *cpu);

#endif
