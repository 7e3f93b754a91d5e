// SPDX-License-Identifier: GPL-2.0-or-later
#include "target.h"

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat/tracepoints.h"
#include "core/source.h"
#include "core/tracepoint_hook.h"
#include "core/user_requests.h"

static_assert(PID_MAX_LIMIT <= TW_PID_LIMIT);

unsigned long *tw_target_set;

/* So that the late end of an id's last process does not clear the bit of its next. */
static DEFINE_RAW_SPINLOCK(tw_target_lock);

/* In the parent, before the child runs. */
static void tw_target_forked(void *data, struct task_struct *parent, struct task_struct *child)
{
	bool is_member = thread_group_leader(child) && tw_target_has(parent->tgid);
	unsigned long flags;

	if (!is_member && !tw_target_has(child->pid))
		return;
	raw_spin_lock_irqsave(&tw_target_lock, flags);
	assign_bit(child->pid, tw_target_set, is_member);
	raw_spin_unlock_irqrestore(&tw_target_lock, flags);
}

/* From RCU, so a process is a member through its last events. */
static void tw_target_freed(void *data, struct task_struct *task)
{
	unsigned long flags;

	if (!tw_target_has(task->pid))
		return;
	raw_spin_lock_irqsave(&tw_target_lock, flags);
	if (!tw_target_parent(task->pid))
		clear_bit(task->pid, tw_target_set);
	raw_spin_unlock_irqrestore(&tw_target_lock, flags);
}

TW_CHECK_CALLBACK(sched_process_fork, tw_target_forked)
TW_CHECK_CALLBACK(sched_process_free, tw_target_freed)

static struct tw_tracepoint_hook tw_target_hooks[] = {
	{ .name = "sched_process_free", .callback = tw_target_freed },
	{ .name = "sched_process_fork", .callback = tw_target_forked },
};

long tw_target_next(long pid)
{
	if (!tw_target_set || pid < 0)
		return 0;
	return find_next_bit(tw_target_set, TW_PID_LIMIT, pid + 1) % TW_PID_LIMIT;
}

long tw_target_parent(long pid)
{
	struct task_struct *task;
	long parent;

	rcu_read_lock();
	task = pid_task(find_pid_ns((int)pid, &init_pid_ns), PIDTYPE_TGID);
	parent = task ? rcu_dereference(task->real_parent)->tgid ?: -1 : 0;
	rcu_read_unlock();
	return parent;
}

/* Under RCU. staprun may have been started by the target, and is no part of it. */
static bool tw_target_is_ancestor_of(struct task_struct *task)
{
	while (task->pid && !same_thread_group(task, current) && pid_alive(task)) {
		if (tw_target_has(task->tgid))
			return true;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

/* Returns whether it found any. Those may have forked meanwhile. */
static bool tw_target_add_descendants(void)
{
	struct task_struct *task;
	bool found = false;

	rcu_read_lock();
	for_each_process(task)
		if (tw_target_is_ancestor_of(task))
			found |= !test_and_set_bit(task->tgid, tw_target_set);
	rcu_read_unlock();
	return found;
}

int tw_target_attach(void)
{
	struct task_struct *target;
	int error = 0;

	if (!tw_environment.target)
		return 0;
	tw_target_set = tw_alloc(1, TW_PID_LIMIT / BITS_PER_BYTE, "the target's descendants");
	if (!tw_target_set)
		return -ENOMEM;
	for (size_t i = 0; !error && i < ARRAY_SIZE(tw_target_hooks); i++)
		error = tw_tracepoint_hook_require(&tw_target_hooks[i]);
	rcu_read_lock();
	target = pid_task(find_vpid((int)tw_environment.target), PIDTYPE_PID);
	if (target)
		set_bit(target->tgid, tw_target_set);
	rcu_read_unlock();
	while (tw_target_add_descendants())
		cond_resched();
	return error;
}

void tw_target_detach(void)
{
	if (!tw_target_set)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tw_target_hooks); i++)
		tw_tracepoint_hook_detach(&tw_target_hooks[i]);
	tracepoint_synchronize_unregister();
}
