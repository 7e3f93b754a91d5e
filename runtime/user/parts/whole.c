// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole stacks, which a script holds only as a token and staprun names. Inside a handler. */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

#include "core/budget.h"
#include "core/gate_scope.h"
#include "lib/kernel_stack.h"
#include "user/private.h"

static bool tw_token_fits(struct tw_context *c)
{
	if (MAXSTRINGLEN <= TW_TOKEN_LENGTH)
		tw_error(c, "a whole stack needs a MAXSTRINGLEN of at least %d",
			 TW_TOKEN_LENGTH + 1);
	return MAXSTRINGLEN > TW_TOKEN_LENGTH;
}

static bool tw_whole_begin(struct tw_gathering *gathering, struct tw_context *c, char *to)
{
	to[0] = '\0';
	return tw_token_fits(c) &&
	       tw_gathering_begin(gathering, c, tw_limits.max_whole_stack, true);
}

/* @task is NULL for the event's own. */
static void tw_whole_add_kernel(struct tw_gathering *gathering, struct tw_context *c,
				struct task_struct *task)
{
	gathering->count = tw_kernel_frames(c, task, gathering->frames, gathering->limit + 1);
	if (gathering->count <= gathering->limit)
		return;
	gathering->count--;
	tw_gathering_cut(gathering, &tw_user_counts.cut_stacks);
	gathering->limit = 0;
}

static void tw_whole_finish(struct tw_gathering *gathering, struct tw_context *c, char *to)
{
	if ((gathering->count || gathering->stored) &&
	    !tw_gathering_token(gathering, c, to, TW_STYLE_WHOLE, 0))
		tw_string_set(to, "[no room for the stack]");
}

void tw_whole_stack(struct tw_context *c, char *to, bool with_kernel)
{
	struct tw_gathering gathering;

	if (!tw_whole_begin(&gathering, c, to))
		return;
	if (with_kernel)
		tw_whole_add_kernel(&gathering, c, NULL);
	tw_gather_current(&gathering, c, 0, 0, 0);
	tw_whole_finish(&gathering, c, to);
}

static bool tw_is_in_session(struct tw_context *c)
{
	if (!tw_may_wait(tw_cpu_of(c)))
		tw_error(c, "this function works only in begin, end and error probes");
	return !c->last_error;
}

static struct task_struct *tw_task_of_id(long tid)
{
	return pid_task(find_pid_ns((pid_t)tid, &init_pid_ns), PIDTYPE_PID);
}

/* Returns its task with a reference, and its user registers; or NULL. Under RCU its stack stays. */
static struct task_struct *tw_whole_meet_thread(struct tw_gathering *gathering,
						struct tw_context *c, long tid, bool with_kernel,
						struct pt_regs *regs)
{
	struct task_struct *task;

	rcu_read_lock();
	task = tid == (pid_t)tid ? tw_task_of_id(tid) : NULL;
	if (task && (READ_ONCE(task->exit_state) || task == current ||
		     !tw_copy_kernel(regs, (long)task_pt_regs(task), sizeof(*regs))))
		task = NULL;
	if (task && with_kernel) {
		preempt_disable();
		tw_whole_add_kernel(gathering, c, task);
		preempt_enable();
	}
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

static void tw_whole_add_thread(struct tw_gathering *gathering, const struct tw_subject *subject,
				struct pt_regs *regs, struct mm_struct *mm)
{
	struct tw_snapshot *snapshot;
	struct tw_survey survey = {};
	struct tw_user_walk walk;

	tw_walk_begin(&walk, regs, NULL, 0, 0, 0);
	snapshot = tw_snapshot_begin(subject, &walk);
	if (snapshot && !mmap_read_lock_killable(mm)) {
		tw_snapshot_list_code(subject->context, snapshot, mm, LONG_MAX);
		survey = tw_snapshot_survey(snapshot, mm);
		mmap_read_unlock(mm);
	}
	if (snapshot)
		tw_snapshot_finish(subject, snapshot, gathering, survey);
	if (gathering->stored)
		gathering->stored = tw_stack_finished(gathering->stored, true) ?: gathering->stored;
	else
		tw_gathering_cut(gathering, &tw_user_counts.early_stacks);
}

void tw_whole_stack_of(struct tw_context *c, char *to, long tid, bool with_kernel)
{
	struct tw_subject subject = { .context = c };
	struct tw_gathering gathering;
	struct mm_struct *mm;
	struct pt_regs regs;

	if (!tw_whole_begin(&gathering, c, to) || !tw_is_in_session(c))
		return;
	subject.task = tw_whole_meet_thread(&gathering, c, tid, with_kernel, &regs);
	if (!subject.task)
		return;
	mm = subject.task->flags & PF_IO_WORKER ? NULL : get_task_mm(subject.task);
	if (mm && gathering.limit)
		tw_whole_add_thread(&gathering, &subject, &regs, mm);
	if (mm)
		mmput(mm);
	put_task_struct(subject.task);
	tw_whole_finish(&gathering, c, to);
}

long tw_next_thread(struct tw_context *c, long tid)
{
	int id = (int)clamp(tid, 0L, (long)PID_MAX_LIMIT) + 1;
	struct task_struct *task = NULL;
	struct pid *pid;

	if (!tw_is_in_session(c))
		return 0;
	rcu_read_lock();
	for (; (pid = idr_get_next(&init_pid_ns.idr, &id)); id++) {
		task = pid_task(pid, PIDTYPE_PID);
		if (task && !READ_ONCE(task->exit_state) && tw_gate_scope_includes_task(task))
			break;
	}
	rcu_read_unlock();
	if (!pid)
		return 0;
	tw_budget_reach_thread(id);
	return id;
}

void tw_settled_stack(struct tw_context *c, char *to, const char *token)
{
	char *end;
	unsigned long word = simple_strtoul(token, &end, 16);
	struct tw_stored *stack =
		*end || TW_TOKEN_STYLE(word) != TW_STYLE_WHOLE ? NULL : tw_stack_of_token(word);

	stack = stack && tw_is_in_session(c) ? tw_stack_finished(stack, true) : NULL;
	if (stack)
		tw_write_token(to, stack, TW_STYLE_WHOLE, 0);
	else
		tw_string_set(to, token);
}
