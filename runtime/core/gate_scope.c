// SPDX-License-Identifier: GPL-2.0-or-later
#include "gate_scope.h"

#include <linux/cgroup.h>

#include "compat/tasks.h"
#include "state/alloc.h"
#include "state/state.h"

#define TW_CPU_LIST_MAX 65536

/* NULL: no limit. Neither changes while the gate is open. */
static struct cpumask *tw_scope_cpus;
static struct cgroup *tw_scope_cgroup;
static bool tw_script_applies_cgroup;

static int tw_scope_set_cpus(const struct tw_scope *scope)
{
	struct cpumask *cpus = tw_alloc(1, sizeof(*cpus), "--cpu");

	if (!cpus)
		return -ENOMEM;
	if (scope->cpus_length > TW_CPU_LIST_MAX ||
	    cpumask_parselist_user(u64_to_user_ptr(scope->cpus), scope->cpus_length, cpus) ||
	    cpumask_empty(cpus) || !cpumask_subset(cpus, cpu_possible_mask))
		return tw_refuse(
			-EINVAL,
			"--cpu takes a list such as 0,2-3 of this host's CPUs, which are %*pbl",
			cpumask_pr_args(cpu_possible_mask));
	tw_scope_cpus = cpus;
	return 0;
}

static int tw_scope_set_cgroup(int descriptor)
{
	struct cgroup *cgroup = tw_cgroup_get(descriptor);

	if (cgroup == ERR_PTR(-EOPNOTSUPP))
		return tw_refuse(-EOPNOTSUPP, "this kernel has no cgroups");
	if (IS_ERR(cgroup))
		return tw_refuse(PTR_ERR(cgroup), "--cgroup takes a cgroup of version 2");
	tw_gate_scope_release();
	tw_scope_cgroup = cgroup;
	return 0;
}

int tw_gate_scope_set(const struct tw_scope *scope)
{
	int error = scope->cpus ? tw_scope_set_cpus(scope) : 0;

	if (!error && scope->cgroup >= 0)
		error = tw_scope_set_cgroup(scope->cgroup);
	if (!error)
		atomic_or(TW_GATE_SCOPED, &tw_state.gate);
	return error;
}

void tw_gate_scope_release(void)
{
	if (tw_scope_cgroup)
		tw_cgroup_put(tw_scope_cgroup);
	tw_scope_cgroup = NULL;
}

bool tw_gate_scope_includes_task(struct task_struct *task)
{
	return !tw_scope_cgroup || task_under_cgroup_hierarchy(task, tw_scope_cgroup);
}

bool tw_gate_scope_includes_current(void)
{
	return (!tw_scope_cpus || cpumask_test_cpu(raw_smp_processor_id(), tw_scope_cpus)) &&
	       (tw_script_applies_cgroup || tw_gate_scope_includes_task(current));
}

const void *tw_gate_scope_cgroup(void)
{
	return tw_scope_cgroup;
}

void tw_gate_scope_hand_over_cgroup(void)
{
	tw_script_applies_cgroup = true;
}
