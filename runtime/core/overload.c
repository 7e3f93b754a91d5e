// SPDX-License-Identifier: GPL-2.0-or-later
#include "overload.h"

#include <linux/hash.h>

#include "arch/contract.h"

/* Of a run that is too slow to stand for others: about 15,000 cycles by default. */
static u64 tw_slow_run_cycles(void)
{
	return tw_limits.overload_interval >> 16;
}

void tw_overload_beware(struct tw_cpu *cpu)
{
	struct tw_overload *guard = &cpu->overload;

	if (!tw_limits.overload_threshold)
		return;
	guard->is_wary = true;
	guard->saw_slow_run = true;
	guard->stride = 1;
	cpu->until_timed = min(cpu->until_timed, 0);
}

/* It takes two intervals in a row, since a hypervisor can hold up one run for most of one. */
static void tw_overload_judge(struct tw_overload *guard, u64 now)
{
	bool is_over = (unsigned __int128)guard->spent * tw_limits.overload_interval >
		       (unsigned __int128)(now - guard->since) * tw_limits.overload_threshold;

	if (is_over && guard->was_over)
		tw_fail("probe overhead exceeded STP_OVERLOAD_THRESHOLD (%ld of %ld cycles); raise it with -DSTP_OVERLOAD_THRESHOLD, or use -DSTP_NO_OVERLOAD",
			tw_limits.overload_threshold, tw_limits.overload_interval);
	guard->was_over = is_over;
	guard->is_wary = guard->saw_slow_run;
	guard->saw_slow_run = false;
	guard->since = now;
	guard->spent = 0;
}

/* The stride varies, or it could keep in step with a workload and miss its slow runs. */
static void tw_overload_choose_next(struct tw_cpu *cpu, u64 now)
{
	struct tw_overload *guard = &cpu->overload;

	guard->stride =
		guard->is_wary ? 1 : TW_WEIGHT_ALWAYS - hash_64(now, ilog2(TW_WEIGHT_ALWAYS / 2));
	cpu->until_timed = guard->stride - 1;
}

void tw_overload_run_timed(struct tw_cpu *cpu, const struct tw_probe *probe)
{
	struct tw_overload *guard = &cpu->overload;
	int untimed = max(guard->stride - 1, 0),
	    until_timed = cpu->until_timed + tw_probe_weight(probe);
	bool is_sample = tw_probe_weight(probe) < TW_WEIGHT_ALWAYS;
	u64 start, spent;

	cpu->timed_runs++;
	start = tw_arch_cycles();
	probe->handler(&cpu->context);
	spent = tw_arch_cycles() - start;
	guard->since = guard->since ?: start;
	guard->spent += spent + (is_sample ? min(spent, tw_slow_run_cycles()) * untimed : 0);
	if (is_sample && spent > tw_slow_run_cycles())
		tw_overload_beware(cpu);
	if (is_sample)
		tw_overload_choose_next(cpu, start);
	else
		cpu->until_timed = guard->is_wary ? 0 : until_timed;
	if (tw_limits.overload_threshold &&
	    start + spent - guard->since >= tw_limits.overload_interval)
		tw_overload_judge(guard, start + spent);
}
