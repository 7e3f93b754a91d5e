// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall.h"

#include <linux/net.h>

#include "arguments.h"
#include "compat/tracepoints.h"
#include "core/source.h"
#include "core/tracepoint_hook.h"
#include "holding.h"

#define TW_NUMBERS 512
#define TW_NUMBER_OTHER TW_NUMBERS

struct tw_call_sites {
	const struct tw_syscall_site *entry, *exit;
	bool is_remembered; /* its return needs to know about its entry */
	bool entry_reads_user, exit_reads_user;
};

/* A call in progress that is remembered. */
struct tw_pending {
	struct tw_task_note note;
	const struct tw_call_sites *call;
	long number;
	char saved[]; /* its @entry values */
};

/* An entry whose handlers need no argument, so that none is fetched. */
struct tw_plain_call {
	ulong args[TW_SYSCALL_WORDS];
	const struct tw_probe *probes;
};

/* For 64-bit processes, then for 32-bit ones. Written only before the callbacks are registered. */
static struct tw_call_sites tw_calls[2][TW_NUMBERS + 1];
static struct tw_call_sites tw_socket_calls[SYS_SENDMMSG + 1];
static struct tw_call_sites tw_ipc_calls[SHMCTL + 1];
static const struct tw_plain_call *tw_plain_calls[TW_NUMBERS];
static struct tw_task_notes tw_pending_calls;
static size_t tw_pending_size;

/* All that follows, up to the hooks, runs in the calling task, which may be preempted. */
static __always_inline const struct tw_call_sites *tw_call_of(bool is_32_bit, unsigned int number,
							      struct pt_regs *regs)
{
	if (tw_is_socketcall(is_32_bit, number)) {
		u32 call = *tw_arch_syscall_argument(regs, 0, true);

		if (call < ARRAY_SIZE(tw_socket_calls))
			return &tw_socket_calls[call];
	}
	if (tw_is_ipc(is_32_bit, number)) {
		u16 call = *tw_arch_syscall_argument(regs, 0, true);

		if (call < ARRAY_SIZE(tw_ipc_calls))
			return &tw_ipc_calls[call];
	}
	/* x32's numbers are beyond the table. */
	if (unlikely(number >= TW_NUMBERS || (is_32_bit && !TW_ARCH_KNOWS_32_BIT)))
		number = TW_NUMBER_OTHER;
	return &tw_calls[is_32_bit][number];
}

static bool tw_call_ends_task(int number)
{
	if (tw_arch_syscall_is_32_bit())
		return number == TW_32_EXIT || number == TW_ARCH_32_EXIT_GROUP;
	number &= ~TW_ARCH_SYSCALL_FLAGS;
	return number == __NR_exit || number == __NR_exit_group;
}

/* NULL if there is nothing more to do for it at its entry. */
static __always_inline struct tw_pending *tw_pending_take(const struct tw_call_sites *call,
							  long number)
{
	struct tw_pending *pending;

	if (tw_call_ends_task(number))
		return NULL;
	pending = (struct tw_pending *)tw_task_note_take(&tw_pending_calls, current);
	if (unlikely(!pending)) {
		if (!(atomic_read(&tw_state.gate) & TW_GATE_CLOSED))
			atomic_long_inc(&tw_state.missed);
		return NULL;
	}
	pending->call = call;
	pending->number = number;
	return call->exit && call->exit->site.entry_probes ? pending : NULL;
}

static noinline void tw_remember_call(const struct tw_call_sites *call, struct pt_regs *regs,
				      long number)
{
	struct tw_pending *pending = tw_pending_take(call, number);
	ulong args[TW_SYSCALL_WORDS];

	if (pending &&
	    (!tw_describe_call(args, call->exit, regs, number, tw_arch_syscall_is_32_bit()) ||
	     !tw_fire(call->exit->site.entry_probes, NULL, args, pending->saved)))
		tw_task_note_free(&pending->note);
}

static noinline void tw_enter_patiently(const struct tw_call_sites *call, struct pt_regs *regs,
					long number)
{
	struct tw_pending *pending = call->is_remembered ? tw_pending_take(call, number) : NULL;
	bool is_32_bit = tw_arch_syscall_is_32_bit();
	struct tw_entering entering = {};
	struct tw_entry_step *step = entering.steps;

	if (call->entry && tw_describe_call(step->args, call->entry, regs, number, is_32_bit))
		step->probes = call->entry->site.probes;
	step++;
	if (pending && tw_describe_call(step->args, call->exit, regs, number, is_32_bit)) {
		step->probes = call->exit->site.entry_probes;
		step->saved = pending->saved;
		step->note = &pending->note;
	} else if (pending) {
		tw_task_note_free(&pending->note);
	}
	tw_entering_begin(&entering);
}

static noinline void tw_enter_with_arguments(void *unused, struct pt_regs *regs, long number)
{
	bool is_32_bit = tw_arch_syscall_is_32_bit();
	const struct tw_call_sites *call = tw_call_of(is_32_bit, number, regs);
	ulong args[TW_SYSCALL_WORDS];

	if (unlikely(call->entry_reads_user)) {
		tw_enter_patiently(call, regs, number);
		return;
	}
	if (call->entry && tw_describe_call(args, call->entry, regs, number, is_32_bit))
		tw_gate_fire(call->entry->site.probes, NULL, args, NULL);
	if (unlikely(call->is_remembered))
		tw_remember_call(call, regs, number);
}

static noinline void tw_syscall_entered(void *unused, struct pt_regs *regs, long number)
{
	const struct tw_plain_call *plain;

	if (unlikely((unsigned long)number >= TW_NUMBERS || tw_arch_syscall_is_32_bit()))
		return tw_enter_with_arguments(unused, regs, number);
	plain = tw_plain_calls[number];
	if (!plain)
		return tw_enter_with_arguments(unused, regs, number);
	tw_gate_fire(plain->probes, NULL, plain->args, NULL);
}

static noinline void tw_syscall_left(void *unused, struct pt_regs *regs, long result)
{
	bool is_32_bit = tw_arch_syscall_is_32_bit();
	long number = syscall_get_nr(current, regs);
	struct tw_pending *pending = NULL;
	const struct tw_syscall_site *site;
	const struct tw_call_sites *call;
	ulong args[TW_SYSCALL_WORDS];

	/* A return from a signal handler wipes its number. */
	if (unlikely(number == -1) && result != -ENOSYS)
		number = is_32_bit ? TW_32_RT_SIGRETURN : __NR_rt_sigreturn;
	call = tw_call_of(is_32_bit, number, regs);
	if (call->is_remembered)
		pending = (struct tw_pending *)tw_task_note_find(&tw_pending_calls, current);
	if (pending && unlikely(pending->call != call)) {
		call = pending->call;
		number = pending->number;
	}
	site = call->exit;
	if (site && (pending || !site->site.entry_probes) && (result || !site->forks) &&
	    tw_describe_call(args, site, regs, number, is_32_bit)) {
		struct tw_event event = { .args = args, .saved = pending ? pending->saved : NULL };

		args[TW_SYSCALL_RESULT] =
			syscall_get_error(current, regs) ?: syscall_get_return_value(current, regs);
		if (TW_SYSCALL_HOOKS_SLEEP && unlikely(call->exit_reads_user))
			tw_fire_patiently(site->site.probes, event);
		else
			tw_gate_fire(site->site.probes, NULL, args, event.saved);
	}
	if (pending)
		tw_task_note_free(&pending->note);
}

static void tw_syscall_entered_metered(void *unused, struct pt_regs *regs, long number)
{
	TW_METERED(TW_HOOK_SYSCALL_ENTRY, tw_syscall_entered(unused, regs, number));
}

static void tw_syscall_left_metered(void *unused, struct pt_regs *regs, long result)
{
	TW_METERED(TW_HOOK_SYSCALL_EXIT, tw_syscall_left(unused, regs, result));
}

TW_CHECK_CALLBACK(sys_enter, tw_syscall_entered)
TW_CHECK_CALLBACK(sys_exit, tw_syscall_left)

/* The return's hook is first in and last out, so that no call is remembered for good. */
static struct tw_tracepoint_hook tw_exit_hook = { .name = "sys_exit", .callback = tw_syscall_left };
static struct tw_tracepoint_hook tw_entry_hook = { .name = "sys_enter",
						   .callback = tw_syscall_entered };

static bool tw_site_reads_user_at_entry(const struct tw_syscall_site *site)
{
	return tw_probes_have(site->is_return ? site->site.entry_probes : site->site.probes,
			      TW_PROBE_READS_USER);
}

static void tw_call_set(struct tw_call_sites *call, const struct tw_syscall_site *site)
{
	*(site->is_return ? &call->exit : &call->entry) = site;
	call->is_remembered |= site->site.entry_probes != NULL;
	call->entry_reads_user |= tw_site_reads_user_at_entry(site);
	call->exit_reads_user |=
		site->is_return && tw_probes_have(site->site.probes, TW_PROBE_READS_USER);
}

static void tw_calls_add(const struct tw_syscall_site *site)
{
	tw_pending_size = max(tw_pending_size, site->site.saved_size);
	if (site->number >= 0)
		tw_call_set(&tw_calls[0][site->number], site);
	if (site->number32 >= 0)
		tw_call_set(&tw_calls[1][site->number32], site);
	if (site->socket_call)
		tw_call_set(&tw_socket_calls[site->socket_call], site);
	if (site->ipc_call)
		tw_call_set(&tw_ipc_calls[site->ipc_call], site);
}

static void tw_calls_fill_gaps(struct tw_call_sites *calls, size_t count,
			       const struct tw_syscall_site *site)
{
	for (struct tw_call_sites *call = calls; call < calls + count; call++)
		if (site->is_return ? !call->exit : !call->entry)
			tw_call_set(call, site);
}

/* The site for unknown calls, and socketcall()'s and ipc()'s own, stand in for those that have none. */
static void tw_calls_add_stand_in(const struct tw_syscall_site *site)
{
	if (site->number32 == TW_32_SOCKETCALL)
		tw_calls_fill_gaps(tw_socket_calls, ARRAY_SIZE(tw_socket_calls), site);
	if (site->number32 == TW_32_IPC)
		tw_calls_fill_gaps(tw_ipc_calls, ARRAY_SIZE(tw_ipc_calls), site);
	if (strcmp(site->name, TW_SYSCALL_UNKNOWN) != 0)
		return;
	tw_calls_fill_gaps(tw_calls[0], TW_NUMBERS + 1, site);
	tw_calls_fill_gaps(tw_calls[1], TW_NUMBERS + 1, site);
}

/* Each call of such a group can return with another's number. */
static void tw_calls_confusable(struct tw_call_sites *const *calls, int count)
{
	bool probed = false;

	for (int i = 0; i < count; i++)
		probed |= calls[i]->exit != NULL;
	for (int i = 0; i < count; i++)
		calls[i]->is_remembered = probed;
}

static void tw_calls_mark_confusable(void)
{
	/* An exec returns with its number in the old program or in the new, which may differ in size. */
	struct tw_call_sites *const execs[] = {
		&tw_calls[0][__NR_execve],
		&tw_calls[0][__NR_execveat],
		&tw_calls[TW_ARCH_EXEC_IS_RENUMBERED][TW_32_EXECVE],
		&tw_calls[TW_ARCH_EXEC_IS_RENUMBERED][TW_ARCH_32_EXECVEAT],
		&tw_calls[!TW_ARCH_EXEC_IS_RENUMBERED][TW_NUMBER_OTHER],
	};
	struct tw_call_sites *const sigreturns[] = { &tw_calls[1][TW_32_SIGRETURN],
						     &tw_calls[1][TW_32_RT_SIGRETURN] };

	tw_calls_confusable(execs, ARRAY_SIZE(execs));
	tw_calls_confusable(sigreturns, ARRAY_SIZE(sigreturns));
}

static bool tw_any_call_is_remembered(void)
{
	for (int number = 0; number <= TW_NUMBERS; number++)
		if (tw_calls[0][number].is_remembered || tw_calls[1][number].is_remembered)
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(tw_ipc_calls); i++)
		if (tw_ipc_calls[i].is_remembered)
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(tw_socket_calls); i++)
		if (tw_socket_calls[i].is_remembered)
			return true;
	return false;
}

static bool tw_call_is_plain(const struct tw_call_sites *call)
{
	const struct tw_probe *probe = call->entry ? call->entry->site.probes : NULL;

	return probe && !call->is_remembered && (probe->flags & TW_PROBE_PLAIN) &&
	       (probe->flags & TW_PROBE_LAST);
}

static int tw_calls_find_plain(void)
{
	struct tw_plain_call *plain;
	size_t count = 0;

	for (int number = 0; number < TW_NUMBERS; number++)
		count += tw_call_is_plain(&tw_calls[0][number]);
	plain = tw_alloc(count + 1, sizeof(*plain), "system call probes");
	for (int number = 0; plain && number < TW_NUMBERS; number++) {
		if (!tw_call_is_plain(&tw_calls[0][number]))
			continue;
		plain->probes = tw_calls[0][number].entry->site.probes;
		plain->args[TW_SYSCALL_NUMBER] = number;
		plain->args[TW_SYSCALL_SITE] = (ulong)tw_calls[0][number].entry;
		tw_plain_calls[number] = plain++;
	}
	return plain ? 0 : -ENOMEM;
}

static int tw_syscall_attach(const struct tw_binding *binding)
{
	const struct tw_syscall_site *sites = binding->sites;
	bool reads_user = false;
	size_t returns = 0;
	int error;

	for (size_t i = 0; i < binding->count; i++) {
		tw_calls_add(&sites[i]);
		returns += sites[i].is_return;
		reads_user |= tw_site_reads_user_at_entry(&sites[i]);
	}
	for (size_t i = 0; i < binding->count; i++)
		tw_calls_add_stand_in(&sites[i]);
	tw_calls_mark_confusable();
	if (tw_is_metered) {
		tw_entry_hook.callback = tw_syscall_entered_metered;
		tw_exit_hook.callback = tw_syscall_left_metered;
	}
	error = tw_calls_find_plain();
	if (!error && tw_any_call_is_remembered())
		error = tw_task_notes_init(&tw_pending_calls,
					   sizeof(struct tw_pending) + tw_pending_size,
					   "system calls' @entry values");
	if (!error && reads_user)
		error = tw_holding_attach();
	if (!error && returns)
		error = tw_tracepoint_hook_require(&tw_exit_hook);
	if (!error && (returns < binding->count || tw_pending_calls.buckets))
		error = tw_tracepoint_hook_require(&tw_entry_hook);
	return error;
}

static void tw_syscall_detach(void)
{
	tw_tracepoint_hook_detach(&tw_entry_hook);
	tw_tracepoint_hook_detach(&tw_exit_hook);
	tw_holding_detach();
}

const struct tw_source tw_syscall_source = { .attach = tw_syscall_attach,
					     .detach = tw_syscall_detach };
