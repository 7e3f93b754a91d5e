// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One ftrace_ops with no filter sees every function, modules' too. A thread's bit is changed only by
 * the thread itself. The rest is set before the hook is attached.
 */
#include "followed.h"

#include <linux/threads.h>

#include "compat/ftrace.h"
#include "compat/kretprobes.h"
#include "core/source.h"
#include "followed_site.h"
#include "returns.h"

/* A function's ftrace site may follow a landing pad. */
#define TW_SITE_DISTANCE_MAX 4

static struct {
	const struct tw_code_site *site;
	unsigned long *threads;
	const struct tw_return_hook *returns;
	struct tw_ftrace_ops operations;
	bool is_registered;
} tw_followed;

static enum tw_result_kind tw_result_kind_at(unsigned long address)
{
	const struct tw_function_result *results = tw_followed.site->results;
	long distance = address - (unsigned long)schedule, low = 0,
	     high = tw_followed.site->result_count;

	while (low < high) {
		long middle = (low + high) / 2;

		if (results[middle].from_anchor <= distance)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || distance - results[low - 1].from_anchor > TW_SITE_DISTANCE_MAX)
		return TW_RESULT_UNKNOWN;
	return results[low - 1].kind;
}

/* Any context. It calls nothing that can be traced, until it has its guard. */
static void tw_followed_hit(unsigned long ip, unsigned long caller,
			    struct tw_ftrace_ops *operations, struct tw_ftrace_regs *saved)
{
	unsigned long thread = current->pid;
	const struct tw_cpu *cpu;

	if (likely(!(READ_ONCE(tw_followed.threads[BIT_WORD(thread)]) & BIT_MASK(thread))) ||
	    !in_task())
		return;
	/* What the tracer itself calls is no part of the thread's work. A CPU is busy only with interrupts off. */
	cpu = raw_cpu_ptr(tw_cpus);
	if (irqs_disabled() && (cpu->entering || cpu->busy == TW_CPU_BUSY))
		return;
	if (tw_result_kind_at(ip) != TW_RESULT_NO_ERROR)
		tw_return_follow(tw_followed.returns, tw_ftrace_registers(saved));
}

void tw_follow_thread(struct tw_context *c, long is_followed)
{
	if (tw_followed.threads && current->pid)
		assign_bit(current->pid, tw_followed.threads, is_followed);
}

long tw_followed_function(struct tw_context *c)
{
	return tw_ftrace_site_of_registers(c->regs);
}

long tw_followed_stale_result(struct tw_context *c)
{
	return regs_return_value(c->regs);
}

long tw_followed_error(struct tw_context *c, long function, long stale_result)
{
	enum tw_result_kind kind = tw_result_kind_at(function);
	long result = regs_return_value(c->regs);

	/* A function of no known type may have no result, and have left the register as it found it. */
	if (kind == TW_RESULT_UNKNOWN && result == stale_result)
		return 0;
	if (kind == TW_RESULT_INT || (kind == TW_RESULT_UNKNOWN && !upper_32_bits(result)))
		result = (int)result;
	return IS_ERR_VALUE(result) ? result : 0;
}

int tw_followed_prepare(const struct tw_code_site *site)
{
	if (!TW_FTRACE_FOLLOWS_RETURNS || !tw_ftrace_gives_arguments())
		return tw_refuse(-EOPNOTSUPP, "this kernel cannot follow every call to its return");
	if (tw_probes_have(site->site.entry_probes, TW_PROBE_FULL_REGS))
		return tw_refuse(-EOPNOTSUPP,
				 "a followed call's entry has only the arguments' registers");
	tw_followed.site = site;
	tw_followed.threads =
		tw_alloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), "followed threads");
	return tw_followed.threads ? 0 : -ENOMEM;
}

int tw_followed_attach(const struct tw_return_hook *returns)
{
	int error;

	tw_followed.returns = returns;
	tw_followed.operations.func = tw_followed_hit;
	tw_followed.operations.flags = tw_ftrace_flags();
	error = tw_ftrace_set_registered(&tw_followed.operations, true);
	if (error)
		return tw_refuse(error, "ftrace refused to follow calls (error %d)", error);
	tw_followed.is_registered = true;
	return 0;
}

void tw_followed_detach(void)
{
	if (tw_followed.is_registered)
		tw_ftrace_set_registered(&tw_followed.operations, false);
	tw_followed.is_registered = false;
}
