// SPDX-License-Identifier: GPL-2.0-or-later
/* Any context. Nothing here takes a lock. */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>
#include <linux/sched/loadavg.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "system.h"

long tw_jiffies(void)
{
	return (long)jiffies;
}

long tw_hz(void)
{
	return HZ;
}

long tw_cycles(void)
{
	return (long)get_cycles();
}

long tw_scheduler_clock(void)
{
	u64 now;

	preempt_disable_notrace();
	now = local_clock();
	preempt_enable_notrace();
	return (long)now;
}

bool tw_is_cpu(long cpu)
{
	return cpu >= 0 && cpu < nr_cpu_ids && cpu_possible(cpu);
}

long tw_cpu_clock(long cpu)
{
	u64 now;

	preempt_disable_notrace();
	now = cpu_clock((int)cpu);
	preempt_enable_notrace();
	return (long)now;
}

long tw_page_size(void)
{
	return PAGE_SIZE;
}

long tw_online_cpus(void)
{
	return num_online_cpus();
}

long tw_possible_cpus(void)
{
	return nr_cpu_ids;
}

long tw_thread_stack_size(void)
{
	return THREAD_SIZE;
}

/* Interrupt stacks are aligned too, so this describes whichever stack is in use. */
long tw_thread_stack_used(void)
{
	unsigned long here = (unsigned long)__builtin_frame_address(0);
	unsigned long depth = (unsigned long)current->stack + THREAD_SIZE - here;

	return (long)(depth < THREAD_SIZE ? depth : THREAD_SIZE - (here & (THREAD_SIZE - 1)));
}

const char *tw_own_module_name(void)
{
	return THIS_MODULE->name;
}

long tw_own_module(void)
{
	return (long)THIS_MODULE;
}

long tw_load_average(long index)
{
	return (long)READ_ONCE(avenrun[index]);
}

long tw_find_task(long tid)
{
	struct task_struct *task;

	if (tid != (pid_t)tid)
		return 0;
	rcu_read_lock();
	task = pid_task(find_pid_ns((pid_t)tid, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	return (long)task;
}

long tw_per_cpu_address(long variable, long cpu)
{
	return variable + (long)per_cpu_offset(cpu);
}

long tw_node_of_address(long address)
{
	return virt_addr_valid((void *)address) ? page_to_nid(virt_to_page((void *)address)) : -1;
}

/* udelay() is badly calibrated in guests, and a clock may stop while interrupts are off: use both. */
void tw_spin_microseconds(long count)
{
	u64 end = ktime_get_mono_fast_ns() + count * NSEC_PER_USEC;

	for (long left = 16 * count; left > 0 && ktime_get_mono_fast_ns() < end; left--)
		udelay(1);
}
