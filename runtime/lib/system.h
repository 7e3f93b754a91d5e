/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts about the running system, for tapsets. Any context. */
#ifndef TW_LIB_SYSTEM_H
#define TW_LIB_SYSTEM_H

long tw_jiffies(void);
long tw_hz(void);
long tw_cycles(void);
long tw_scheduler_clock(void);
_Bool tw_is_cpu(long cpu);
long tw_cpu_clock(long cpu);
long tw_page_size(void);
long tw_online_cpus(void);
long tw_possible_cpus(void);
long tw_thread_stack_size(void);
long tw_thread_stack_used(void);
const char *tw_own_module_name(void);
long tw_own_module(void);

/* In 2048ths. @index is 0, 1 or 2. */
long tw_load_average(long index);

/* No reference is taken, so the result is only for fault-safe reads. 0 if there is no such thread. */
long tw_find_task(long tid);

/* The address of one CPU's copy of a per-CPU variable. @cpu must pass tw_is_cpu(). */
long tw_per_cpu_address(long variable, long cpu);

/* -1 if the address is not in the kernel's map of all memory. */
long tw_node_of_address(long address);

void tw_spin_microseconds(long count);

#endif
