// SPDX-License-Identifier: GPL-2.0-or-later
#include "stand_ins.h"

#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/smpboot.h>

#include "compat/irq_work.h"
#include "state.h"

/* Only its own CPU writes one. The kernel makes and parks the threads as CPUs come and go. */
struct tw_stand_in {
	struct task_struct *thread;
	struct irq_work call;
	bool is_called;
};

static struct tw_stand_in __percpu *tw_stand_ins;
static void (*tw_stand_in_supply)(void);

static void tw_stand_in_set_up(unsigned int number)
{
	sched_set_fifo(current);
}

static int tw_stand_in_is_called(unsigned int number)
{
	return READ_ONCE(per_cpu_ptr(tw_stand_ins, number)->is_called);
}

static void tw_stand_in_run(unsigned int number)
{
	WRITE_ONCE(per_cpu_ptr(tw_stand_ins, number)->is_called, false);
	tw_stand_in_supply();
}

static struct smp_hotplug_thread tw_stand_in_threads = {
	.setup = tw_stand_in_set_up,
	.thread_should_run = tw_stand_in_is_called,
	.thread_fn = tw_stand_in_run,
	.thread_comm = "stap/memory/%u",
};

static void tw_stand_in_wake(struct irq_work *work)
{
	struct task_struct *thread = container_of(work, struct tw_stand_in, call)->thread;

	if (thread)
		wake_up_process(thread);
}

int tw_stand_ins_start(void (*supply)(void))
{
	struct tw_stand_in __percpu *all = alloc_percpu(struct tw_stand_in);
	unsigned int number;
	int error;

	if (!all)
		return tw_refuse(-ENOMEM, "no memory for the CPUs' threads");
	for_each_possible_cpu(number)
		tw_irq_work_init_hard(&per_cpu_ptr(all, number)->call, tw_stand_in_wake);
	tw_stand_in_supply = supply;
	tw_stand_in_threads.store = &all->thread;
	tw_stand_ins = all;
	error = smpboot_register_percpu_thread(&tw_stand_in_threads);
	if (!error)
		return 0;
	tw_stand_ins = NULL;
	free_percpu(all);
	return tw_refuse(error, "cannot start a kernel thread (error %d)", error);
}

void tw_stand_in_call(void)
{
	struct tw_stand_in *own;

	if (!tw_stand_ins)
		return;
	own = raw_cpu_ptr(tw_stand_ins);
	WRITE_ONCE(own->is_called, true);
	irq_work_queue(&own->call);
}

void tw_stand_ins_stop(void)
{
	unsigned int number;

	if (!tw_stand_ins)
		return;
	for_each_possible_cpu(number)
		irq_work_sync(&per_cpu_ptr(tw_stand_ins, number)->call);
	/* Some kernels warn when such a thread is stopped without having been parked. */
	cpu_hotplug_disable();
	for_each_online_cpu(number)
		kthread_park(per_cpu_ptr(tw_stand_ins, number)->thread);
	smpboot_unregister_percpu_thread(&tw_stand_in_threads);
	cpu_hotplug_enable();
	free_percpu(tw_stand_ins);
	tw_stand_ins = NULL;
}
