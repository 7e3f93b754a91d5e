/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel's own side of each kind of hook in kernel code counts. */
#ifndef TW_SOURCES_PMU_KERNEL_COSTS_H
#define TW_SOURCES_PMU_KERNEL_COSTS_H

/* In the measuring thread, before any hook of the script is attached. Only the kinds that it uses. */
void tw_kernel_costs_measure(void);

#endif
