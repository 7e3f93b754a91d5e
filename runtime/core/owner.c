// SPDX-License-Identifier: GPL-2.0-or-later
/* It is a module parameter, since opening the control file would get in its owner's way. */
#include "owner.h"

#include <linux/module.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "shared/abi.h"

static DEFINE_MUTEX(tw_owner_mutex);
static struct pid *tw_owner; /* under the mutex */
static bool tw_is_detached;

static void tw_owner_replace(struct pid *process)
{
	mutex_lock(&tw_owner_mutex);
	put_pid(tw_owner);
	tw_owner = process;
	mutex_unlock(&tw_owner_mutex);
}

void tw_owner_take(void)
{
	tw_owner_replace(get_task_pid(current, PIDTYPE_TGID));
}

void tw_owner_release(void)
{
	tw_owner_replace(NULL);
}

void tw_owner_set_detached(bool detached)
{
	WRITE_ONCE(tw_is_detached, detached);
}

static bool tw_owner_has_ended(void)
{
	const struct task_struct *task;
	bool ended;

	mutex_lock(&tw_owner_mutex);
	rcu_read_lock();
	task = pid_task(tw_owner, PIDTYPE_TGID);
	ended = tw_owner && (!task || task->flags & PF_EXITING);
	rcu_read_unlock();
	mutex_unlock(&tw_owner_mutex);
	return ended;
}

static int tw_owner_show(char *text, const struct kernel_param *parameter)
{
	if (READ_ONCE(tw_is_detached))
		return sprintf(text, "%d\n", TW_DETACHED);
	return sprintf(text, "%d\n", tw_owner_has_ended() ? TW_ORPHANED : TW_OWNED_BY_STAPRUN);
}

static int tw_owner_refuse(const char *text, const struct kernel_param *parameter)
{
	return -EPERM;
}

static const struct kernel_param_ops tw_owner_operations = { .get = tw_owner_show,
							     .set = tw_owner_refuse };
module_param_cb(tw_custody, &tw_owner_operations, NULL, 0444);
