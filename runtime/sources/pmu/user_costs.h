/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel's own side of system call hooks and of uprobes counts. In staprun's requests. */
#ifndef TW_SOURCES_PMU_USER_COSTS_H
#define TW_SOURCES_PMU_USER_COSTS_H

/* What TW_WATCHES_OPEN gives. */
long tw_user_costs_wanted(void);

/* The other steps of enum tw_watch_step, and so their results. Finishing may come at any time. */
long tw_user_costs_step(unsigned long step);

#endif
