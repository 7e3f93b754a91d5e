// SPDX-License-Identifier: GPL-2.0-or-later
/* A kind that the kernel refuses here is one that the script cannot use either. */
#include "kernel_costs.h"

#include <linux/delay.h>
#include <linux/fs.h>

#include "compat/ftrace.h"
#include "compat/kretprobes.h"
#include "core/source.h"
#include "gaps.h"
#include "sources/kernel/code.h"

#define TW_JUMP_PATIENCE_MS 2000

static u64 tw_unhooked[TW_COUNTERS_MAX];

static void tw_cost_run(void (*event)(void), unsigned int hook_count)
{
	tw_gaps_begin(hook_count + 2);
	for (int round = 0; round < TW_COST_ROUNDS; round++) {
		preempt_disable();
		event();
		tw_gaps_mark();
		preempt_enable();
	}
}

static void tw_cost_run_unhooked(void (*event)(void))
{
	tw_cost_run(event, 0);
	memcpy(tw_unhooked, tw_gaps[0], sizeof(tw_unhooked));
}

static void tw_cost_run_hooked(void (*event)(void), unsigned int hook_count, enum tw_hook_kind kind)
{
	tw_cost_run(event, hook_count);
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++) {
		tw_hook_costs[kind].before[i] = tw_gap_less(0, i, tw_unhooked[i] / 2);
		tw_hook_costs[kind].after[i] = tw_gap_less(hook_count, i, tw_unhooked[i] / 2);
	}
}

/* Each event begins with a mark. */
static void (*tw_cost_callback)(void *data, unsigned long first);

static void tw_cost_tracepoint_hit(void *data, unsigned long first)
{
	TW_MARK(data, first);
}

static noinline void tw_cost_pass_tracepoint(void)
{
	tw_gaps_mark();
	if (READ_ONCE(tw_cost_callback)) {
		preempt_disable_notrace();
		READ_ONCE(tw_cost_callback)(NULL, 0);
		preempt_enable_notrace();
	}
}

static void tw_cost_measure_tracepoint(void)
{
	tw_cost_run_unhooked(tw_cost_pass_tracepoint);
	WRITE_ONCE(tw_cost_callback, tw_cost_tracepoint_hit);
	tw_cost_run_hooked(tw_cost_pass_tracepoint, 1, TW_HOOK_TRACEPOINT);
}

/* Our own functions have no ftrace site, and this one of the kernel's does nothing. */
static noinline void tw_cost_enter_function(void)
{
	tw_gaps_mark();
	noop_fsync(NULL, 0, 0, 0);
	barrier();
}

static void tw_cost_ftrace_hit(unsigned long ip, unsigned long caller,
			       struct tw_ftrace_ops *operations, struct tw_ftrace_regs *saved)
{
	TW_MARK(ip, saved);
}

static void tw_cost_measure_ftrace(void)
{
	static struct tw_ftrace_ops operations;
	unsigned long address = (unsigned long)noop_fsync;

	operations.func = tw_cost_ftrace_hit;
	operations.flags = tw_ftrace_flags();
	tw_cost_run_unhooked(tw_cost_enter_function);
	if (!tw_ftrace_filter(&operations, &address, 1, false) &&
	    !tw_ftrace_set_registered(&operations, true)) {
		tw_cost_run_hooked(tw_cost_enter_function, 1, TW_HOOK_FTRACE);
		(void)tw_ftrace_set_registered(&operations, false);
	}
	tw_ftrace_filter_free(&operations);
}

static int tw_cost_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	TW_MARK(kp, regs);
	return 0;
}

static void tw_cost_measure_entry_kprobes(void)
{
	static struct kprobe first, second;
	struct kprobe *both[] = { &first, &second };
	bool has_both;

	first = (struct kprobe){ .addr = (kprobe_opcode_t *)noop_fsync,
				 .pre_handler = tw_cost_kprobe_hit };
	second = first;
	tw_cost_run_unhooked(tw_cost_enter_function);
	if (register_kprobe(&first))
		return;
	tw_cost_run_hooked(tw_cost_enter_function, 1, TW_HOOK_ENTRY_KPROBE);
	has_both = !register_kprobe(&second);
	if (has_both)
		tw_cost_run_hooked(tw_cost_enter_function, 2, TW_HOOK_SHARED_KPROBE);
	for (unsigned int i = 0; has_both && i < tw_thread_counts.counter_count; i++)
		tw_hook_costs[TW_HOOK_NEXT_KPROBE].after[i] = tw_gap_less(1, i, 0);
	unregister_kprobes(both, 1 + has_both);
}

static noinline void tw_cost_statement(void)
{
	static long stored;

	WRITE_ONCE(stored, 1);
}

static noinline void tw_cost_pass_statement(void)
{
	tw_gaps_mark();
	tw_cost_statement();
	barrier();
}

/* The kernel makes a jump of a breakpoint a little later, if it can. */
static void tw_cost_measure_statement_kprobes(void)
{
	static struct kprobe probe;

	probe = (struct kprobe){ .addr = (kprobe_opcode_t *)tw_cost_statement,
				 .pre_handler = tw_cost_kprobe_hit };
	tw_cost_run_unhooked(tw_cost_pass_statement);
	if (register_kprobe(&probe))
		return;
	tw_cost_run_hooked(tw_cost_pass_statement, 1, TW_HOOK_TRAP_KPROBE);
	for (int waited = 0; waited < TW_JUMP_PATIENCE_MS && tw_kprobe_awaits_its_jump(&probe);
	     waited += 20)
		msleep(20);
	tw_cost_run_hooked(tw_cost_pass_statement, 1, TW_HOOK_JUMP_KPROBE);
	unregister_kprobe(&probe);
}

static noinline void tw_cost_return(void)
{
	tw_gaps_mark();
	barrier();
}

static __always_inline void tw_cost_return_happened(struct kretprobe *kretprobe,
						    struct kretprobe_instance *instance,
						    struct pt_regs *regs)
{
	TW_MARK(instance, regs);
}

TW_DEFINE_RETURN_HANDLER(tw_cost_returned, tw_cost_return_happened)

static void tw_cost_measure_return(void)
{
	static struct kretprobe probe;

	probe = (struct kretprobe){ .kp.addr = (kprobe_opcode_t *)tw_cost_return, .maxactive = 2 };
	tw_cost_run_unhooked(tw_cost_return);
	if (tw_carrier_register(&probe, tw_cost_returned))
		return;
	tw_cost_run_hooked(tw_cost_return, 1, TW_HOOK_RETURN);
	unregister_kretprobe(&probe);
}

static void tw_cost_measure_for_code(const struct tw_code_site *sites, size_t count)
{
	bool has_returns = false, has_statements = false, has_entry_kprobes = false;

	for (const struct tw_code_site *site = sites; site < sites + count; site++) {
		has_returns |= site->is_return;
		has_statements |= site->offset;
		has_entry_kprobes |= !tw_code_suits_ftrace(site);
	}
	if (tw_ftrace_gives_arguments())
		tw_cost_measure_ftrace();
	if (has_returns)
		tw_cost_measure_return();
	if (has_entry_kprobes)
		tw_cost_measure_entry_kprobes();
	if (has_statements)
		tw_cost_measure_statement_kprobes();
}

void tw_kernel_costs_measure(void)
{
	tw_cost_measure_tracepoint();
	for (size_t i = 0; i < tw_script.binding_count; i++)
		if (tw_script.bindings[i].source == &tw_code_source)
			tw_cost_measure_for_code(tw_script.bindings[i].sites,
						 tw_script.bindings[i].count);
}
