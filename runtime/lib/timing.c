// SPDX-License-Identifier: GPL-2.0-or-later
/* Each CPU counts in its own row, in handler context.  */
#include "timing.h"

#include <linux/timex.h>

#include "../core/source.h"

struct tw_timing {
	u64 hits, total, least, most;
};

static struct tw_timing *tw_timings;

static struct tw_timing *tw_timing_of(unsigned long cpu, unsigned long probe)
{
	return &tw_timings[cpu * ALIGN(tw_script.probe_count, 2) + probe];
}

static void tw_timing_add(struct tw_timing *sum, const struct tw_timing *part)
{
	if (!part->hits)
		return;
	sum->least = sum->hits ? min(sum->least, part->least) : part->least;
	sum->most = max(sum->most, part->most);
	sum->hits += part->hits;
	sum->total += part->total;
}

void tw_timing_run(struct tw_context *c)
{
	unsigned long probe = c->probe - tw_script.probes;
	u64 cycles = get_cycles();

	tw_timed_handlers[probe](c);
	cycles = get_cycles() - cycles;
	tw_timing_add(tw_timing_of(c->cpu, probe),
		      &(struct tw_timing){ 1, cycles, cycles, cycles });
}

void tw_timing_report(struct tw_context *c)
{
	tw_output_printf(c, TW_RECORD_TEXT, "----- probe hit report:\n");
	for (unsigned long probe = 0; probe < tw_script.probe_count; probe++) {
		struct tw_timing sum = {};
		unsigned int cpu;

		for_each_possible_cpu(cpu)
			tw_timing_add(&sum, tw_timing_of(cpu, probe));
		if (sum.hits)
			tw_output_printf(
				c, TW_RECORD_TEXT,
				"%s, hits: %llu, cycles: %llumin/%lluavg/%llumax, from: %s\n",
				tw_script.probes[probe].point, sum.hits, sum.least,
				sum.total / sum.hits, sum.most, tw_script.probes[probe].name);
	}
}

void tw_timing_monitor(struct tw_context *c, long seconds)
{
	tw_output_printf(c, TW_RECORD_TEXT, "----- after %ld s:\n", seconds);
	for (unsigned long i = 0; i < tw_script.global_count; i++) {
		const struct tw_global *global = &tw_script.globals[i];
		const char *name = global->name;

		if (name[0] == '_')
			continue;
		if (global->kind == TW_GLOBAL_LONG)
			tw_output_printf(c, TW_RECORD_TEXT, "%s=%ld\n", name,
					 READ_ONCE(*(long *)global->storage));
		else if (global->kind == TW_GLOBAL_STRING)
			tw_output_printf(c, TW_RECORD_TEXT, "%s=\"%.*s\"\n", name,
					 (int)MAXSTRINGLEN - 1, (char *)global->storage);
		else if (global->kind == TW_GLOBAL_MAP)
			tw_output_printf(c, TW_RECORD_TEXT, "%s has %ld elements\n", name,
					 READ_ONCE(((struct tw_map *)global->storage)->count));
		else
			tw_output_printf(c, TW_RECORD_TEXT, "%s @count=%ld\n", name,
					 tw_stat_extract(c, global->storage, 0, TW_COUNT));
	}
	tw_timing_report(c);
}

static int tw_timing_attach(const struct tw_binding *binding)
{
	tw_timings = tw_alloc(nr_cpu_ids * ALIGN(tw_script.probe_count, 2), sizeof(*tw_timings),
			      "the probes' timings");
	return tw_timings ? 0 : -ENOMEM;
}

static void tw_timing_detach(void)
{
}

const struct tw_source tw_timing_source = { .attach = tw_timing_attach,
					    .detach = tw_timing_detach };
