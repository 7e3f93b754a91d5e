// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint.h"

#include <linux/tracepoint.h>

#include "../core/source.h"

/* The kernel's tracepoint for each site, while it is attached. */
static struct tracepoint **tw_tracepoints;
static const struct tw_binding *tw_tracepoint_binding;

/*
 * Any context, with preemption off. A callback may declare more arguments than its tracepoint
 * passes: the extra ones are junk from registers or the caller's frame, and no handler reads them.
 */
static void tw_tracepoint_hit2(void *probes, ulong a, ulong b)
{
	const ulong args[] = { a, b };

	tw_gate_fire(probes, (struct tw_event){ .args = args });
}

static void tw_tracepoint_hit5(void *probes, ulong a, ulong b, ulong c, ulong d, ulong e)
{
	const ulong args[] = { a, b, c, d, e };

	tw_gate_fire(probes, (struct tw_event){ .args = args });
}

static void tw_tracepoint_hit17(void *probes, ulong a, ulong b, ulong c, ulong d, ulong e, ulong f,
				ulong g, ulong h, ulong i, ulong j, ulong k, ulong l, ulong m,
				ulong n, ulong o, ulong p, ulong q)
{
	const ulong args[TW_TRACEPOINT_ARGS_MAX] = { a, b, c, d, e, f, g, h, i,
						     j, k, l, m, n, o, p, q };

	tw_fire(probes, NULL, args, NULL);
}

static void *tw_tracepoint_callback(const struct tw_tracepoint_site *site)
{
	if (site->arg_count <= 2)
		return tw_tracepoint_hit2;
	return site->arg_count <= 5 ? (void *)tw_tracepoint_hit5 : (void *)tw_tracepoint_hit17;
}

struct tw_tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void tw_tracepoint_consider(struct tracepoint *tracepoint, void *data)
{
	struct tw_tracepoint_search *search = data;

	if (!search->found && strcmp(tracepoint->name, search->name) == 0)
		search->found = tracepoint;
}

static int tw_tracepoint_attach(const struct tw_binding *binding)
{
	const struct tw_tracepoint_site *site = binding->sites;

	tw_tracepoint_binding = binding;
	tw_tracepoints = tw_alloc(binding->count, sizeof(struct tracepoint *), "tracepoint probes");
	if (!tw_tracepoints)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count; i++, site++) {
		struct tw_tracepoint_search search = { site->name };
		int error = -ENOENT;

		for_each_kernel_tracepoint(tw_tracepoint_consider, &search);
		if (search.found)
			error = tracepoint_probe_register(search.found,
							  tw_tracepoint_callback(site),
							  (void *)site->site.probes);
		if (error)
			return tw_refuse(error, "the kernel refused tracepoint %s (error %d)",
					 site->name, error);
		tw_tracepoints[i] = search.found;
	}
	return 0;
}

static void tw_tracepoint_detach(void)
{
	const struct tw_tracepoint_site *site = tw_tracepoint_binding->sites;

	for (size_t i = 0; tw_tracepoints && i < tw_tracepoint_binding->count && tw_tracepoints[i];
	     i++, site++)
		tracepoint_probe_unregister(tw_tracepoints[i], tw_tracepoint_callback(site),
					    (void *)site->site.probes);
	tracepoint_synchronize_unregister();
}

const struct tw_source tw_tracepoint_source = { .attach = tw_tracepoint_attach,
						.detach = tw_tracepoint_detach };
