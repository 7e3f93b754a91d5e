// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Handler context. Each CPU counts in its own row. Only the handler of keys changes the monitor's
 * settings, one run at a time; only its timer, and then an end probe, use the report's rows.
 */
#include "timing.h"

#include <linux/ctype.h>
#include <linux/sort.h>
#include <linux/ktime.h>
#include <linux/timex.h>

#include "arch/contract.h"
#include "core/source.h"

struct tw_timing {
	u64 hits, total, least, most;
	unsigned __int128 squares;
};

struct tw_timing_row {
	struct tw_timing sum;
	unsigned long probe;
};

enum tw_timing_order {
	TW_BY_INDEX,
	TW_BY_HITS,
	TW_BY_LEAST,
	TW_BY_MEAN,
	TW_BY_MOST,
	TW_TIMING_ORDERS
};

static struct tw_timing *tw_timings;
static struct tw_timing_row *tw_timing_rows;
static bool *tw_probe_is_off;

static struct {
	enum tw_timing_order order;
	bool hidden;
	bool reads_index; /* after the key t */
	unsigned long index;
} tw_monitor;

static struct tw_timing *tw_timing_of(unsigned long cpu, unsigned long probe)
{
	return &tw_timings[cpu * ALIGN(tw_script.probe_count, 4) + probe];
}

static void tw_timing_add(struct tw_timing *sum, const struct tw_timing *part)
{
	if (!part->hits)
		return;
	sum->least = sum->hits ? min(sum->least, part->least) : part->least;
	sum->most = max(sum->most, part->most);
	sum->hits += part->hits;
	sum->total += part->total;
	sum->squares += part->squares;
}

static u64 tw_timing_clock(void)
{
	return tw_limits.times_nanoseconds ? ktime_get_mono_fast_ns() : tw_arch_cycles();
}

static u64 tw_timing_variance(const struct tw_timing *sum)
{
	u64 mean = sum->total / sum->hits, degrees = sum->hits - 1;
	unsigned __int128 spread =
		sum->squares - (unsigned __int128)mean * (2 * sum->total - sum->hits * mean);

	for (; spread >> 64; degrees >>= 1)
		spread >>= 1;
	return degrees ? (u64)spread / degrees : 0;
}

void tw_timing_run(struct tw_context *c)
{
	unsigned long probe = c->probe - tw_script.probes;
	u64 cycles;

	/* The script's end probes run even if it is paused. */
	if (READ_ONCE(tw_probe_is_off[probe]) && !tw_cpu_of(c)->may_sleep)
		return;
	cycles = tw_timing_clock();
	tw_timed_probes[probe].handler(c);
	cycles = tw_timing_clock() - cycles;
	if (c->restraint == TW_ONLY_READS)
		return;
	tw_timing_add(tw_timing_of(c->cpu, probe),
		      &(struct tw_timing){ .hits = 1,
					   .total = cycles,
					   .least = cycles,
					   .most = cycles,
					   .squares = (unsigned __int128)cycles * cycles });
}

static bool tw_timing_is_ours(unsigned long probe)
{
	return tw_script.probes[probe].flags & TW_PROBE_INTERNAL;
}

static u64 tw_timing_figure(const struct tw_timing *sum, enum tw_timing_order order)
{
	const u64 figures[] = {
		[TW_BY_HITS] = sum->hits,
		[TW_BY_LEAST] = sum->least,
		[TW_BY_MEAN] = sum->total / (sum->hits ?: 1),
		[TW_BY_MOST] = sum->most,
	};

	return figures[order];
}

static int tw_timing_compare(const void *first, const void *second, const void *order)
{
	const struct tw_timing_row *a = first, *b = second;
	u64 of_a = tw_timing_figure(&a->sum, *(const enum tw_timing_order *)order);
	u64 of_b = tw_timing_figure(&b->sum, *(const enum tw_timing_order *)order);

	return (of_a != of_b ? of_a < of_b : a->probe > b->probe) ? 1 : -1;
}

void tw_timing_report(struct tw_context *c)
{
	enum tw_timing_order order = READ_ONCE(tw_monitor.order);
	struct tw_timing_row *end = tw_timing_rows;

	for (unsigned long probe = 0; probe < tw_script.probe_count; probe++) {
		unsigned int cpu;

		*end = (struct tw_timing_row){ .probe = probe };
		for_each_possible_cpu(cpu)
			tw_timing_add(&end->sum, tw_timing_of(cpu, probe));
		end += end->sum.hits && !tw_timing_is_ours(probe);
	}
	sort_r(tw_timing_rows, end - tw_timing_rows, sizeof(*end), tw_timing_compare, NULL, &order);
	tw_output_printf(c, TW_RECORD_TEXT, "----- probe hit report:\n");
	for (const struct tw_timing_row *row = tw_timing_rows; row < end; row++)
		tw_output_printf(
			c, TW_RECORD_TEXT,
			"%s, (%s), hits: %llu, %s: %llumin/%lluavg/%llumax, variance: %llu, from: %s, index: %lu%s\n",
			tw_script.probes[row->probe].point, tw_timed_probes[row->probe].place,
			row->sum.hits, tw_limits.times_nanoseconds ? "nsecs" : "cycles",
			row->sum.least, tw_timing_figure(&row->sum, TW_BY_MEAN), row->sum.most,
			tw_timing_variance(&row->sum), tw_script.probes[row->probe].name,
			row->probe, READ_ONCE(tw_probe_is_off[row->probe]) ? ", off" : "");
}

void tw_timing_monitor(struct tw_context *c, long seconds)
{
	if (READ_ONCE(tw_monitor.hidden))
		return;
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
			tw_output_printf(
				c, TW_RECORD_TEXT, "%s @count=%ld\n", name,
				tw_stat_extract(c, global->storage,
						((struct tw_stats *)global->storage)->parts,
						TW_COUNT));
	}
	tw_timing_report(c);
}

/* A return probe that is switched on again must find its @entry values. */
static void tw_monitor_switch(unsigned long probe, bool off)
{
	if (!tw_timing_is_ours(probe) && !(tw_script.probes[probe].flags & TW_PROBE_AT_ENTRY))
		WRITE_ONCE(tw_probe_is_off[probe], off);
}

static void tw_monitor_read_index(struct tw_context *c, char key)
{
	unsigned long index = tw_monitor.index;

	if (isdigit(key)) {
		tw_monitor.index = min(index * 10 + (key - '0'), tw_script.probe_count);
		return;
	}
	tw_monitor.reads_index = false;
	if (key == '\n' && index < tw_script.probe_count)
		tw_monitor_switch(index, !tw_probe_is_off[index]);
	else if (key == '\n')
		tw_output_printf(c, TW_RECORD_WARNING, "no probe has that index");
}

void tw_timing_key(struct tw_context *c, char key)
{
	static const char *const orders[] = { "index", "hits", "least cycles", "mean cycles",
					      "most cycles" };

	if (tw_monitor.reads_index) {
		tw_monitor_read_index(c, key);
	} else if (key == 't') {
		tw_monitor.reads_index = true;
		tw_monitor.index = 0;
		tw_output_printf(c, TW_RECORD_TEXT,
				 "----- type the index of a probe to switch on or off\n");
	} else if (key == 's') {
		WRITE_ONCE(tw_monitor.order, (tw_monitor.order + 1) % TW_TIMING_ORDERS);
		tw_output_printf(c, TW_RECORD_TEXT, "----- sorting by %s\n",
				 orders[tw_monitor.order]);
	} else if (key == 'x') {
		WRITE_ONCE(tw_monitor.hidden, !tw_monitor.hidden);
	} else if (key == 'p' || key == 'r') {
		for (unsigned long probe = 0; probe < tw_script.probe_count; probe++)
			tw_monitor_switch(probe, key == 'p');
	} else if (key == 'q') {
		tw_exit();
	}
}

static int tw_timing_attach(const struct tw_binding *binding)
{
	static const char purpose[] = "the probes' timings";
	unsigned long count = tw_script.probe_count;

	tw_timings = tw_alloc(nr_cpu_ids * ALIGN(count, 4), sizeof(*tw_timings), purpose);
	tw_timing_rows = tw_alloc(count, sizeof(*tw_timing_rows), purpose);
	tw_probe_is_off = tw_alloc(count, sizeof(*tw_probe_is_off), purpose);
	return tw_timings && tw_timing_rows && tw_probe_is_off ? 0 : -ENOMEM;
}

static void tw_timing_detach(void)
{
}

const struct tw_source tw_timing_source = { .attach = tw_timing_attach,
					    .detach = tw_timing_detach };
