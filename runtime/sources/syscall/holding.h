/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry of a system call whose handlers read user memory. Where the hook cannot wait for a page,
 * the handlers are held back until the call's own code has faulted it in, or else until it returns.
 * It runs in the calling task. Only syscall.c includes this.
 */
#ifndef TW_SOURCES_SYSCALL_HOLDING_H
#define TW_SOURCES_SYSCALL_HOLDING_H

#include <linux/perf_event.h>

#include "compat/tracepoints.h"
#include "core/perf_events.h"
#include "core/source.h"
#include "core/task_notes.h"
#include "core/tracepoint_hook.h"
#include "syscall.h"

#define TW_HELD_MAX 512

/* The entry's probes, or those that compute @entry values. */
struct tw_entry_step {
	const struct tw_probe *probes; /* NULL: there are none, or they have run */
	void *saved;
	struct tw_task_note *note; /* has the saved values, and is freed if the step is skipped */
	ulong args[TW_SYSCALL_WORDS];
};

struct tw_entering {
	struct tw_entry_step steps[2];
	struct tw_attempt attempt;
};

/* A task takes a place with cmpxchg, and then only that task touches it. */
static struct tw_holding {
	struct task_struct *tasks[TW_HELD_MAX];
	struct tw_entering held[TW_HELD_MAX];
	u64 programs[TW_HELD_MAX]; /* how often each had called exec */
	struct perf_event *faults[]; /* a minor and a major one for each CPU */
} * tw_holding;
static atomic_t tw_held_count;

static void tw_step_skip(struct tw_entry_step *step)
{
	if (step->probes && step->note)
		tw_task_note_free(step->note);
	step->probes = NULL;
}

/* Returns the step that wants a page; NULL once all have run. */
static struct tw_entry_step *tw_entering_go_on(struct tw_entering *entering)
{
	struct tw_attempt *attempt = &entering->attempt;

	for (struct tw_entry_step *step = entering->steps; step < entering->steps + 2; step++) {
		if (!step->probes)
			continue;
		attempt->wanted = 0;
		if (!tw_gate_fire_event(step->probes, &(struct tw_event){ .args = step->args,
									  .saved = step->saved,
									  .attempt = attempt }))
			tw_step_skip(step);
		step->probes = attempt->wanted ? attempt->probes : NULL;
		if (step->probes)
			return step;
	}
	return NULL;
}

/* Whether the address is in an argument that the call reads before it can block. */
static bool tw_call_will_read(const struct tw_entry_step *step, unsigned long address)
{
	const struct tw_syscall_site *site = (const void *)step->args[TW_SYSCALL_SITE];

	for (int i = 0; i < TW_SYSCALL_ARGS; i++) {
		enum tw_syscall_kind kind = tw_syscall_kind(site, i);

		if (kind == TW_KIND_argv)
			return true;
		if (kind >= TW_KIND_buffer && tw_kind_storage(kind) == TW_AS_POINTER &&
		    address - round_down(untagged_addr(step->args[i]), 64) < PATH_MAX)
			return true;
	}
	return false;
}

/* Runs what it can. Returns whether the rest is worth holding back; if not, that has run too. */
static bool tw_entering_must_wait(struct tw_entering *entering, bool may_lock)
{
	struct tw_attempt *attempt = &entering->attempt;
	struct tw_entry_step *step;

	while ((step = tw_entering_go_on(entering))) {
		bool is_valid = true;

		if (may_lock && mmap_read_trylock(current->mm)) {
			is_valid = tw_attempt_area(attempt);
			mmap_read_unlock(current->mm);
		}
		if (is_valid && tw_call_will_read(step, attempt->wanted))
			return true;
		attempt->is_last |= is_valid;
	}
	return false;
}

static void tw_entering_finish(struct tw_entering *entering)
{
	entering->attempt.is_last = true;
	tw_entering_go_on(entering);
}

static void tw_entering_begin(struct tw_entering *entering)
{
	if (TW_SYSCALL_HOOKS_SLEEP) {
		while (tw_entering_go_on(entering))
			tw_attempt_fetch(&entering->attempt);
		return;
	}
	if (!tw_entering_must_wait(entering, true))
		return;
	for (int i = 0; i < TW_HELD_MAX; i++) {
		if (READ_ONCE(tw_holding->tasks[i]) ||
		    cmpxchg(&tw_holding->tasks[i], NULL, current))
			continue;
		tw_holding->held[i] = *entering;
		tw_holding->programs[i] = current->self_exec_id;
		atomic_inc(&tw_held_count);
		return;
	}
	tw_entering_finish(entering);
}

static noinline void tw_held_resume(bool is_returning)
{
	for (int i = 0; i < TW_HELD_MAX; i++) {
		struct tw_entering *entering = &tw_holding->held[i];

		if (READ_ONCE(tw_holding->tasks[i]) != current)
			continue;
		if (tw_holding->programs[i] != current->self_exec_id) {
			/* Its addresses mean nothing in the new program. */
			tw_step_skip(&entering->steps[0]);
			tw_step_skip(&entering->steps[1]);
			atomic_long_inc(&tw_state.missed);
		} else if (is_returning) {
			tw_entering_finish(entering);
		} else if (tw_entering_must_wait(entering, false)) {
			return;
		}
		atomic_dec(&tw_held_count);
		smp_store_release(&tw_holding->tasks[i], NULL);
		return;
	}
}

/* In a page fault that has succeeded. */
static void tw_holding_faulted(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	if (unlikely(atomic_read(&tw_held_count)) && !user_mode(regs))
		tw_held_resume(false);
}

static void tw_holding_left(void *unused, struct pt_regs *regs, long result)
{
	if (unlikely(atomic_read(&tw_held_count)))
		tw_held_resume(true);
}

TW_CHECK_CALLBACK(sys_exit, tw_holding_left)

static struct tw_tracepoint_hook tw_holding_hook = { .name = "sys_exit",
						     .callback = tw_holding_left };

/* Before the return's own hook. On a CPU that has no events, handlers wait for the call's return. */
static int tw_holding_attach(void)
{
	unsigned int cpu;

	if (TW_SYSCALL_HOOKS_SLEEP)
		return 0;
	tw_holding = tw_alloc(1, struct_size(tw_holding, faults, 2 * nr_cpu_ids),
			      "system calls that wait for a page");
	if (!tw_holding)
		return -ENOMEM;
	for_each_online_cpu(cpu) {
		for (int is_major = 0; is_major < 2; is_major++) {
			struct perf_event_attr attr = {
				.type = PERF_TYPE_SOFTWARE,
				.size = sizeof(attr),
				.config = is_major ? PERF_COUNT_SW_PAGE_FAULTS_MAJ :
						     PERF_COUNT_SW_PAGE_FAULTS_MIN,
				.sample_period = 1,
				.exclude_user = 1,
				.pinned = 1,
			};

			tw_holding->faults[2 * cpu + is_major] =
				tw_perf_event_create(&attr, cpu, NULL, tw_holding_faulted, NULL);
		}
	}
	return tw_tracepoint_hook_require(&tw_holding_hook);
}

/* After the other hooks are detached. It waits for their callbacks too. */
static void tw_holding_detach(void)
{
	tw_tracepoint_hook_detach(&tw_holding_hook);
	for (unsigned int i = 0; tw_holding && i < 2 * nr_cpu_ids; i++)
		if (!IS_ERR_OR_NULL(tw_holding->faults[i]))
			perf_event_release_kernel(tw_holding->faults[i]);
	tracepoint_synchronize_unregister();
	atomic_long_add(atomic_read(&tw_held_count), &tw_state.missed);
}

#endif
