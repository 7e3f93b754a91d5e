/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When a counter's interrupts are slow, as with a long handler, the kernel lowers the host's limit on
 * sampling for good. Process context, under the session's mutex.
 */
#ifndef TW_SOURCES_PMU_SAMPLE_RATE_H
#define TW_SOURCES_PMU_SAMPLE_RATE_H

void tw_sample_rate_remember(void);
void tw_sample_rate_restore(void);

#endif
