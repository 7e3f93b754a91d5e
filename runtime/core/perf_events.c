// SPDX-License-Identifier: GPL-2.0-or-later
#include "perf_events.h"

#include <linux/workqueue.h>

struct tw_perf_request {
	struct work_struct work;
	struct perf_event_attr *attr;
	int cpu;
	struct task_struct *task;
	perf_overflow_handler_t overflow;
	void *data;
	struct perf_event *event;
};

static void tw_perf_request_serve(struct work_struct *work)
{
	struct tw_perf_request *request = container_of(work, struct tw_perf_request, work);

	request->event = perf_event_create_kernel_counter(
		request->attr, request->cpu, request->task, request->overflow, request->data);
}

struct perf_event *tw_perf_event_create(struct perf_event_attr *attr, int cpu,
					struct task_struct *task, perf_overflow_handler_t overflow,
					void *data)
{
	struct tw_perf_request request = {
		.attr = attr, .cpu = cpu, .task = task, .overflow = overflow, .data = data
	};

	if (perfmon_capable()) {
		tw_perf_request_serve(&request.work);
		return request.event;
	}
	INIT_WORK_ONSTACK(&request.work, tw_perf_request_serve);
	queue_work(system_highpri_wq, &request.work);
	flush_work(&request.work);
	destroy_work_on_stack(&request.work);
	return request.event;
}
