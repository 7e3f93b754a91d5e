// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel/blocklist.h"

static const struct {
	const char *start, *end, *reason;
} regions[] = {
	{ .start = "_sinittext",
	  .end = "_einittext",
	  .reason = "it runs only at boot, and its code is then freed" },
	{ .start = "__entry_text_start",
	  .end = "__entry_text_end",
	  .reason = "it runs before the kernel can take a probe" },
	{ .start = "__noinstr_text_start",
	  .end = "__noinstr_text_end",
	  .reason = "it runs where the kernel cannot take a probe" },
	{ .start = "__cpuidle_text_start",
	  .end = "__cpuidle_text_end",
	  .reason = "it runs while RCU is not watching" },
	{ .start = "__kprobes_text_start",
	  .end = "__kprobes_text_end",
	  .reason = "probes themselves depend on it" },
};

/* Delivering a probe, or patching code for one, goes through these. */
static const char *const machinery[] = {
	"aggr_pre_handler",
	"aggr_post_handler",
	"arch_rethook_*",
	"atomic_notifier_call_chain",
	"do_int3",
	"do_sync_core",
	"ftrace_ops_*",
	"get_kprobe",
	"kprobe_*_handler",
	"kprobe_busy_*",
	"kprobes_inc_nmissed_count",
	"*kretprobe_handler*",
	"notifier_call_chain",
	"notify_die",
	"objpool_*",
	"opt_pre_handler",
	"optimized_callback",
	"poke_int3_handler",
	"pre_handler_kretprobe",
	"preempt_count_add",
	"preempt_count_sub",
	"rcu_is_watching",
	"rcu_read_lock*_held*",
	"rcu_lockdep_current_cpu_online",
	"rethook_*",
	"text_poke*",
	"__text_poke",
};

/* These return on another stack than they were called on. */
static const char *const stack_switchers[] = { "__switch_to", "cpu_switch_to",
					       "call_on_irq_stack" };

static bool is_listed(const char *name, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if ((*patterns[i] == *name || *patterns[i] == '*') &&
		    pattern_matches(patterns[i], name))
			return true;
	return false;
}

static int64_t symbol_distance(struct probe_context *context, const char *name)
{
	const struct kernel_symbol *symbol =
		image_find_symbol(kernel_image(context->kernel), name, NULL);

	return symbol ? address_of_symbol(context, symbol).from_anchor : INT64_MAX;
}

const char *blocklist_reason(struct probe_context *context, const struct kernel_address *function,
			     bool is_return)
{
	int64_t(*bounds)[2] = table_get(&context->shared, "unsafe regions");

	if (!bounds) {
		bounds = arena_alloc(context->arena, ARRAY_SIZE(regions) * sizeof(*bounds));
		table_put(context->arena, &context->shared, "unsafe regions", bounds);
		for (size_t i = 0; i < ARRAY_SIZE(regions); i++) {
			bounds[i][0] = symbol_distance(context, regions[i].start);
			bounds[i][1] = symbol_distance(context, regions[i].end);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
		if (function->from_anchor >= bounds[i][0] && function->from_anchor < bounds[i][1] &&
		    bounds[i][1] != INT64_MAX)
			return regions[i].reason;
	if (is_listed(function->symbol, machinery, ARRAY_SIZE(machinery)))
		return "probes themselves depend on it";
	if (is_return && is_listed(function->symbol, stack_switchers, ARRAY_SIZE(stack_switchers)))
		return "it changes stacks, so its return cannot be followed";
	return NULL;
}
