// SPDX-License-Identifier: GPL-2.0-or-later
#include "namespace.h"

#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/user_namespace.h>

#include "core/user_requests.h"
#include "script/script.h"

/* Set once, before any handler runs. They keep the namespaces alive. */
static struct pid *tw_namespace_member;
static const struct cred *tw_namespace_credentials;

long tw_namespaces_choose(long number)
{
	struct task_struct *task;
	long error = -ESRCH;

	rcu_read_lock();
	task = number ? pid_task(find_vpid((int)number), PIDTYPE_PID) : current;
	if (task) {
		struct pid *pid = get_task_pid(task, PIDTYPE_PID);

		if (pid && !cmpxchg(&tw_namespace_member, NULL, pid)) {
			tw_namespace_credentials = get_task_cred(task);
			error = 0;
		} else {
			put_pid(pid);
		}
	}
	rcu_read_unlock();
	return error;
}

void tw_namespaces_release(void)
{
	put_pid(tw_namespace_member);
	if (tw_namespace_credentials)
		put_cred(tw_namespace_credentials);
}

long tw_namespace_pid(struct tw_context *c, long address)
{
	const struct pid_namespace *wanted = ns_of_pid(tw_namespace_member) ?: &init_pid_ns;
	const struct pid *pid = (const struct pid *)address;
	const struct upid *id = pid->numbers + wanted->level;

	if (!pid || tw_read_kernel(c, (long)&pid->level, sizeof(pid->level)) < wanted->level ||
	    tw_read_kernel(c, (long)&id->ns, sizeof(long)) != (long)wanted)
		return 0;
	return tw_read_kernel(c, (long)&id->nr, sizeof(id->nr));
}

static struct user_namespace *tw_user_namespace(void)
{
	return tw_namespace_credentials ? tw_namespace_credentials->user_ns : &init_user_ns;
}

long tw_namespace_uid(long id)
{
	return from_kuid_munged(tw_user_namespace(), KUIDT_INIT(id));
}

long tw_namespace_gid(long id)
{
	return from_kgid_munged(tw_user_namespace(), KGIDT_INIT(id));
}
