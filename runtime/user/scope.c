// SPDX-License-Identifier: GPL-2.0-or-later
#include "scope.h"

#include <linux/sched/signal.h>

#include "compat/tasks.h"
#include "core/source.h"

// NOLINTBEGIN(bugprone-suspicious-include)
/* In one unit, since the kernel's headers take longer to compile than they do. */
#include "user/parts/files.c"

#include "user/parts/upgrades.c"
// NOLINTEND(bugprone-suspicious-include)

static pid_t tw_global_pid(long number)
{
	struct task_struct *task;
	pid_t pid;

	rcu_read_lock();
	task = pid_task(find_vpid((int)number), PIDTYPE_PID);
	pid = task ? task->tgid : -1;
	rcu_read_unlock();
	return pid;
}

bool tw_task_filter_init(struct tw_task_filter *filter, const struct tw_user_scope *scope)
{
	*filter = (struct tw_task_filter){ .is_for_target = !scope->pid && tw_environment.target };
	if (scope->pid)
		filter->pid = tw_global_pid(scope->pid);
	if (filter->pid < 0) {
		tw_warn("process %ld is not probed: it is not running", scope->pid);
		return false;
	}
	if (!scope->program)
		return true;
	filter->program =
		tw_user_file_open(&(struct tw_user_file){ scope->program }, TW_FILE_BY_NAME);
	return filter->program;
}

int tw_task_filter_require(struct tw_task_filter *filter, const struct tw_user_scope *scope)
{
	if (!tw_scope_is_named(scope) || tw_task_filter_init(filter, scope))
		return 0;
	return scope->program ? tw_refuse(-ENOENT, "cannot find the program %s", scope->program) :
				tw_refuse(-ESRCH, "process %ld is not running", scope->pid);
}

/* exec sets the program before it maps anything. */
bool tw_runs_program(const struct tw_open_file *version, struct mm_struct *mm)
{
	struct file *program;

	rcu_read_lock();
	program = mm ? rcu_dereference(mm->exe_file) : NULL;
	while (version && (!program || file_inode(program) != version->inode))
		version = smp_load_acquire(&version->newer);
	rcu_read_unlock();
	return version;
}

bool tw_task_filter_has_memory(const struct tw_task_filter *filter, struct mm_struct *mm)
{
	struct task_struct *owner;
	bool wanted;

	if (filter->program && !tw_runs_program(filter->program, mm))
		return false;
	/* After vfork, the memory is the parent's. */
	if (mm == current->mm && !current->vfork_done)
		return tw_task_filter_has_process(filter, current);
	rcu_read_lock();
	owner = tw_memory_owner(mm);
	/* With no owner known the breakpoint goes in, and each hit is checked. */
	wanted = !owner || tw_task_filter_has_process(filter, owner);
	rcu_read_unlock();
	return wanted;
}
