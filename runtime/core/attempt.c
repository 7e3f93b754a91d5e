// SPDX-License-Identifier: GPL-2.0-or-later
#include "attempt.h"

#include <linux/uaccess.h>

#include "compat/tasks.h"
#include "gate.h"

#define TW_ROUNDS_MAX 256

/* Returns whether it read all that it wanted, or all that can be read. */
static bool tw_attempt_restrained(struct tw_cpu *cpu, enum tw_restraint restraint)
{
	struct tw_context *c = &cpu->context;

	c->restraint = restraint;
	tw_gate_run(cpu, c->probe);
	if (c->restraint == TW_ONLY_READS) {
		tw_catch(c, NULL);
		tw_output_discard(cpu);
	}
	c->restraint = TW_ACTS;
	return !cpu->attempt->wanted;
}

bool tw_attempt_run(struct tw_cpu *cpu, struct tw_attempt *attempt)
{
	const struct tw_probe *probe = cpu->context.probe;
	bool is_done = true;

	cpu->attempt = attempt;
	attempt->wanted = 0;
	attempt->probes = probe;
	if (!attempt->is_last && (probe->flags & TW_PROBE_REHEARSES)) {
		/* Interrupts stay off for both runs, so they have one budget. */
		cpu->budget = (struct tw_budget){ .carries_over = true };
		is_done = tw_attempt_restrained(cpu, TW_ONLY_READS);
	}
	if (is_done)
		is_done = tw_attempt_restrained(cpu, attempt->is_last ? TW_ACTS : TW_ACTS_IF_READ);
	cpu->budget.carries_over = false;
	cpu->attempt = NULL;
	if (!is_done && ++attempt->rounds == TW_ROUNDS_MAX)
		attempt->is_last = true;
	return is_done;
}

static bool tw_attempt_knows_invalid(const struct tw_attempt *attempt, unsigned long address)
{
	for (unsigned int i = 0; attempt && i < attempt->invalid_count; i++)
		if (attempt->invalid[i] == (address & PAGE_MASK))
			return true;
	return false;
}

void tw_attempt_note_failure(unsigned long address)
{
	struct tw_cpu *cpu = raw_cpu_ptr(tw_cpus);

	if (!irqs_disabled() || cpu->busy != TW_CPU_BUSY || address < PAGE_SIZE ||
	    address >= TASK_SIZE || tw_attempt_knows_invalid(cpu->attempt, address))
		return;
	if (cpu->context.restraint == TW_ACTS) {
		cpu->failed_reads++;
		return;
	}
	cpu->attempt->wanted = cpu->attempt->wanted ?: address;
	cpu->context.restraint = TW_ONLY_READS;
}

static void tw_attempt_note_invalid(struct tw_attempt *attempt)
{
	attempt->invalid[attempt->invalid_count++] = attempt->wanted & PAGE_MASK;
	attempt->is_last |= attempt->invalid_count == TW_INVALID_PAGES_MAX;
}

struct vm_area_struct *tw_attempt_area(struct tw_attempt *attempt)
{
	struct vm_area_struct *area = tw_area_at(current->mm, attempt->wanted);

	if (!area || !(area->vm_flags & VM_READ)) {
		tw_attempt_note_invalid(attempt);
		return NULL;
	}
	/* A device may mind. And the program would see a fault that it handles itself, or wait for itself. */
	if (area->vm_flags & (VM_IO | VM_PFNMAP | TW_VM_USER_FAULTS)) {
		attempt->is_last = true;
		return NULL;
	}
	return area;
}

void tw_attempt_fetch(struct tw_attempt *attempt)
{
	bool was_unlocked = false;

	mmap_read_lock(current->mm);
	if (tw_attempt_area(attempt) &&
	    fixup_user_fault(current->mm, attempt->wanted, 0, &was_unlocked))
		tw_attempt_note_invalid(attempt);
	mmap_read_unlock(current->mm);
}

void tw_attempts_report(void)
{
	unsigned long count = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		count += per_cpu_ptr(tw_cpus, cpu)->failed_reads;
	if (count)
		tw_warn("%lu read(s) of user memory failed where the probe could not wait for the page, which may have been valid",
			count);
}
