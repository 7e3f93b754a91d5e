// SPDX-License-Identifier: GPL-2.0-or-later
/* It is a module parameter, since opening the control file would get in its owner's way. */
#include "owner.h"

#include <linux/module.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "shared/abi.h"

static DEFINE_MUTEX(tw_custody_mutex);
static struct pid *tw_custodian; /* under the mutex */
static bool tw_is_detached;

static void tw_custody_replace(struct pid *process)
{
	mutex_lock(&tw_custody_mutex);
	put_pid(tw_custodian);
	tw_custodian = process;
	mutex_unlock(&tw_custody_mutex);
}

void tw_custody_take(void)
{
	tw_custody_replace(get_task_pid(current, PIDTYPE_TGID));
}

void tw_custody_release(void)
{
	tw_custody_replace(NULL);
}

void tw_custody_set_detached(bool detached)
{
	WRITE_ONCE(tw_is_detached, detached);
}

static bool tw_custodian_has_ended(void)
{
	const struct task_struct *task;
	bool ended;

	mutex_lock(&tw_custody_mutex);
	rcu_read_lock();
	task = pid_task(tw_custodian, PIDTYPE_TGID);
	ended = tw_custodian && (!task || task->flags & PF_EXITING);
	rcu_read_unlock();
	mutex_unlock(&tw_custody_mutex);
	return ended;
}

static int tw_custody_show(char *text, const struct kernel_param *parameter)
{
	if (READ_ONCE(tw_is_detached))
		return sprintf(text, "%d\n", TW_CUSTODY_DETACHED);
	return sprintf(text, "%d\n",
		       tw_custodian_has_ended() ? TW_CUSTODY_ORPHANED : TW_CUSTODY_STAPRUN);
}

static int tw_custody_refuse(const char *text, const struct kernel_param *parameter)
{
	return -EPERM;
}

static const struct kernel_param_ops tw_custody_operations = { .get = tw_custody_show,
							       .set = tw_custody_refuse };
module_param_cb(tw_custody, &tw_custody_operations, NULL, 0444);
