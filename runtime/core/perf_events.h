/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf asks for root's rights, which a member of stapusr has given up by the start. Process context. */
#ifndef TW_CORE_PERF_EVENTS_H
#define TW_CORE_PERF_EVENTS_H

#include <linux/perf_event.h>

/* As perf_event_create_kernel_counter(), by a kernel worker if need be. @task is NULL for a CPU's event. */
struct perf_event *tw_perf_event_create(struct perf_event_attr *attr, int cpu,
					struct task_struct *task, perf_overflow_handler_t overflow,
					void *data);

#endif
