// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The scheduler's fork tracepoint runs in the parent, and its exit tracepoint once the memory is
 * gone. Kprobes are used in their place, so that each handler runs in the thread that it is about.
 */
#include "process.h"

#include <asm/syscall.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>

#include "compat/tracepoints.h"
#include "core/source.h"
#include "core/tracepoint_hook.h"
#include "user/scope.h"

#define TW_BEGINS (BIT(TW_PROCESS_BEGIN) | BIT(TW_THREAD_BEGIN))
#define TW_ENDS (BIT(TW_PROCESS_END) | BIT(TW_THREAD_END))
#define TW_NOT_USER (PF_KTHREAD | PF_IO_WORKER)

struct tw_process_hook {
	const struct tw_process_site *site;
	struct tw_task_filter filter;
};

/* Written before anything is attached. */
static struct tw_process_hook *tw_process_hooks, *tw_process_hooks_end;
static unsigned long tw_process_events;
static pid_t tw_staprun_tgid;

/* The -c command is a copy of staprun until it calls exec. */
static bool tw_is_waiting_command(struct task_struct *task)
{
	bool waiting;

	rcu_read_lock();
	waiting = thread_group_leader(task) && (task->flags & PF_FORKNOEXEC) && pid_alive(task) &&
		  rcu_dereference(task->real_parent)->tgid == tw_staprun_tgid;
	rcu_read_unlock();
	return waiting;
}

/* Any context. */
static void tw_process_fire(enum tw_process_event event, const unsigned long *args)
{
	if (!current->mm || (current->flags & TW_NOT_USER))
		return;
	for (struct tw_process_hook *hook = tw_process_hooks; hook < tw_process_hooks_end; hook++) {
		if (hook->site->event != event ||
		    !tw_task_filter_has(&hook->filter, current, current->mm) ||
		    tw_is_waiting_command(current))
			continue;
		if (BIT(event) & (TW_BEGINS | TW_ENDS))
			tw_fire_early(hook->site->site.probes, task_pt_regs(current), args);
		else if (TW_SYSCALL_HOOKS_SLEEP)
			tw_fire_patiently(
				hook->site->site.probes,
				(struct tw_event){ .regs = task_pt_regs(current), .args = args });
		else
			tw_fire(hook->site->site.probes, task_pt_regs(current), args, NULL);
	}
}

static int tw_process_first_run(struct kprobe *probe, struct pt_regs *regs)
{
	tw_process_fire(thread_group_leader(current) ? TW_PROCESS_BEGIN : TW_THREAD_BEGIN, NULL);
	return 0;
}

static int tw_process_leaving(struct kprobe *probe, struct pt_regs *regs)
{
	tw_process_fire(thread_group_leader(current) ? TW_PROCESS_END : TW_THREAD_END, NULL);
	return 0;
}

static void tw_process_executed(void *data, struct task_struct *task, pid_t old_pid,
				struct linux_binprm *program)
{
	tw_process_fire(TW_PROCESS_BEGIN, NULL);
}

static void tw_process_call(void *data, struct pt_regs *regs, long number)
{
	unsigned long args[7] = { number };

	syscall_get_arguments(current, regs, args + 1);
	tw_process_fire(TW_PROCESS_SYSCALL, args);
}

static void tw_process_call_return(void *data, struct pt_regs *regs, long result)
{
	const unsigned long args[] = { syscall_get_nr(current, regs), result };

	tw_process_fire(TW_PROCESS_SYSCALL_RETURN, args);
}

static struct tw_process_kprobe {
	unsigned long events;
	struct kprobe probe;
	bool registered;
} tw_process_kprobes[] = {
	{ TW_BEGINS, { .symbol_name = "schedule_tail", .pre_handler = tw_process_first_run } },
	{ TW_ENDS, { .symbol_name = "do_exit", .pre_handler = tw_process_leaving } },
	{ TW_ENDS, { .symbol_name = "begin_new_exec", .pre_handler = tw_process_leaving } },
};

TW_CHECK_CALLBACK(sched_process_exec, tw_process_executed)
TW_CHECK_CALLBACK(sys_enter, tw_process_call)
TW_CHECK_CALLBACK(sys_exit, tw_process_call_return)

/* Those of the other events have no name. */
static struct tw_tracepoint_hook tw_process_tracepoints[] = {
	[TW_PROCESS_BEGIN] = { .name = "sched_process_exec", .callback = tw_process_executed },
	[TW_PROCESS_SYSCALL] = { .name = "sys_enter", .callback = tw_process_call },
	[TW_PROCESS_SYSCALL_RETURN] = { .name = "sys_exit", .callback = tw_process_call_return },
};

static int tw_process_register(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(tw_process_kprobes); i++) {
		struct tw_process_kprobe *wanted = &tw_process_kprobes[i];

		if (!(wanted->events & tw_process_events))
			continue;
		wanted->registered = !register_kprobe(&wanted->probe);
		if (!wanted->registered)
			return tw_refuse(
				-EINVAL,
				"the kernel refused the probe on %s that process probes need",
				wanted->probe.symbol_name);
	}
	for (size_t event = 0; event < ARRAY_SIZE(tw_process_tracepoints); event++) {
		int error = 0;

		if (tw_process_tracepoints[event].name && (BIT(event) & tw_process_events))
			error = tw_tracepoint_hook_require(&tw_process_tracepoints[event]);
		if (error)
			return error;
	}
	return 0;
}

static int tw_process_attach(const struct tw_binding *binding)
{
	const struct tw_process_site *site = binding->sites;

	tw_user_files_hold();
	tw_staprun_tgid = current->tgid;
	tw_process_hooks = tw_alloc(binding->count, sizeof(*tw_process_hooks), "process probes");
	tw_process_hooks_end = tw_process_hooks;
	if (!tw_process_hooks)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count; i++, site++) {
		if (!tw_task_filter_init(&tw_process_hooks_end->filter, &site->scope))
			continue;
		tw_process_hooks_end++->site = site;
		tw_process_events |= BIT(site->event);
	}
	return tw_process_events ? tw_process_register() :
				   tw_refuse(-EINVAL, "no process probe could be placed");
}

/* A handler that runs another, c->args[1], on behalf of the task in c->args[0]. */
static void tw_process_stand_in(struct tw_context *c)
{
	c->task = (void *)c->args[0];
	c->probe = (const struct tw_probe *)c->args[1];
	c->probe->handler(c);
}

/* In a kernel worker, which borrows the task's memory so that handlers can read it. */
static void tw_process_announce(struct task_struct *task)
{
	static const struct tw_probe stand_in = { .handler = tw_process_stand_in,
						  .flags = TW_PROBE_LAST,
						  .weight = 1 };
	long event = thread_group_leader(task) ? TW_PROCESS_BEGIN : TW_THREAD_BEGIN;
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;
	kthread_use_mm(mm);
	for (struct tw_process_hook *hook = tw_process_hooks; hook < tw_process_hooks_end; hook++) {
		const struct tw_probe *probe = hook->site->site.probes;

		if (hook->site->event != event || !tw_task_filter_has(&hook->filter, task, mm))
			continue;
		do
			tw_fire_early(&stand_in, NULL,
				      (unsigned long[]){ (ulong)task, (ulong)probe });
		while (!(probe++->flags & TW_PROBE_LAST));
	}
	kthread_unuse_mm(mm);
	mmput(mm);
}

static u64 tw_process_started_at;

static void tw_process_announce_all(struct work_struct *work)
{
	for (int number = 1;; number++) {
		struct task_struct *task;
		struct pid *pid;

		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &number);
		task = pid ? get_pid_task(pid, PIDTYPE_PID) : NULL;
		rcu_read_unlock();
		if (!pid)
			return;
		if (!task)
			continue;
		if (task->start_time < tw_process_started_at && !(task->flags & TW_NOT_USER) &&
		    !tw_is_waiting_command(task))
			tw_process_announce(task);
		put_task_struct(task);
		cond_resched();
	}
}

/* Processes that are already running begin now. */
static void tw_process_announce_running(void)
{
	static DECLARE_WORK(work, tw_process_announce_all);

	if (!(tw_process_events & TW_BEGINS))
		return;
	tw_process_started_at = ktime_get_ns();
	queue_work(system_unbound_wq, &work);
	flush_work(&work);
}

static void tw_process_detach(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(tw_process_kprobes); i++) {
		if (!tw_process_kprobes[i].registered)
			continue;
		unregister_kprobe(&tw_process_kprobes[i].probe);
		atomic_long_add((long)tw_process_kprobes[i].probe.nmissed, &tw_state.missed);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tw_process_tracepoints); i++)
		tw_tracepoint_hook_detach(&tw_process_tracepoints[i]);
	tracepoint_synchronize_unregister();
	tw_user_files_release();
}

const struct tw_source tw_process_source = { .attach = tw_process_attach,
					     .announce = tw_process_announce_running,
					     .detach = tw_process_detach };
