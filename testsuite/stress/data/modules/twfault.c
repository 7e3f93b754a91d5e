// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes the nth call from the module named "victim" to any of the listed kernel functions fail, or
 * kills the caller there. Only one thread at a time makes such calls.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#define FUNCTIONS_MAX 64
/* Of many calls in a row from one place, such as one for each page, only the first few count. */
#define REPEATS_MAX 2
/* Nor do more than these of one kernel thread, which fills a reserve block by block. */
#define THREAD_CALLS_MAX 8

static char *give_null[FUNCTIONS_MAX], *give_error[FUNCTIONS_MAX];
static int null_count, error_count, nth, calls;
static bool kill;
static char chosen[128];
module_param_array(give_null, charp, &null_count, 0);
module_param_array(give_error, charp, &error_count, 0);
module_param(nth, int, 0644);
module_param(calls, int, 0644);
module_param(kill, bool, 0);
module_param_string(chosen, chosen, sizeof(chosen), 0444);

static struct kprobe kprobes[2 * FUNCTIONS_MAX], *registered[2 * FUNCTIONS_MAX];
static struct module *victim;

static noinline notrace void just_return(void)
{
	barrier();
}

static void kill_current(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		send_sig(SIGKILL, current, 1);
		return;
	}
	/* There the signals' lock may sleep. */
	sigaddset(&current->pending.signal, SIGKILL);
	set_tsk_thread_flag(current, TIF_SIGPENDING);
}

static int before_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	static unsigned long last_caller, repeats, thread_calls;
	static pid_t last_thread;
	unsigned long caller = *(unsigned long *)kernel_stack_pointer(regs);

	if (!victim || !within_module(caller, victim))
		return 0;
	/* Such a call is not staprun's, so the signal would go astray. */
	if (kill && (!in_task() || (current->flags & PF_KTHREAD)))
		return 0;
	if (current->flags & PF_KTHREAD) {
		thread_calls = current->pid == last_thread && calls ? thread_calls + 1 : 0;
		last_thread = current->pid;
		if (thread_calls >= THREAD_CALLS_MAX)
			return 0;
	}
	repeats = caller == last_caller ? repeats + 1 : 0;
	last_caller = caller;
	if (repeats >= REPEATS_MAX || ++calls != nth)
		return 0;
	snprintf(chosen, sizeof(chosen), "%s from %ps", kprobe->symbol_name, (void *)caller);
	if (kill) {
		kill_current();
		return 0;
	}
	regs_set_return_value(regs, kprobe < kprobes + null_count ? 0 : -ENOMEM);
	instruction_pointer_set(regs, (unsigned long)just_return);
	return 1;
}

/* Only a kprobe that has one of these may change the instruction pointer. */
static void after_call(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (strcmp(module->name, "victim") == 0)
		victim = state == MODULE_STATE_GOING ? NULL : module;
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = module_changed };

static int __init fault_init(void)
{
	for (int i = 0; i < null_count + error_count; i++) {
		kprobes[i].symbol_name = i < null_count ? give_null[i] : give_error[i - null_count];
		kprobes[i].pre_handler = before_call;
		kprobes[i].post_handler = after_call;
		registered[i] = &kprobes[i];
	}
	return register_kprobes(registered, null_count + error_count) ?:
		       register_module_notifier(&notifier);
}

static void __exit fault_exit(void)
{
	unregister_module_notifier(&notifier);
	unregister_kprobes(registered, null_count + error_count);
}

module_init(fault_init);
module_exit(fault_exit);
MODULE_DESCRIPTION("Fails a module's allocations and registrations, for tests");
MODULE_LICENSE("GPL");
