// SPDX-License-Identifier: GPL-2.0-or-later
#include "phase.h"

#include <linux/sort.h>

#include "source.h"

static struct tw_phase_site *tw_phase_sites; /* by sequence number */
static size_t tw_phase_site_count;

static int tw_phase_compare(const void *left, const void *right)
{
	const struct tw_phase_site *a = left, *b = right;

	return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static int tw_phase_attach(const struct tw_binding *binding)
{
	tw_phase_sites = tw_alloc(binding->count, sizeof(*tw_phase_sites), "begin and end probes");
	if (!tw_phase_sites)
		return -ENOMEM;
	tw_phase_site_count = binding->count;
	memcpy(tw_phase_sites, binding->sites, binding->count * sizeof(*tw_phase_sites));
	sort(tw_phase_sites, binding->count, sizeof(*tw_phase_sites), tw_phase_compare, NULL);
	return 0;
}

static void tw_phase_detach(void)
{
}

const struct tw_source tw_phase_source = { .attach = tw_phase_attach, .detach = tw_phase_detach };

void tw_phase_run(enum tw_phase phase)
{
	for (size_t i = 0; i < tw_phase_site_count; i++) {
		const struct tw_probe *probe = tw_phase_sites[i].site.probes;

		if (tw_phase_sites[i].phase != phase)
			continue;
		do {
			if (phase == TW_PHASE_BEGIN && atomic_read(&tw_state.stop_wanted))
				return;
			if (!tw_gate_run_in_session(probe) && phase != TW_PHASE_ERROR)
				return;
			cond_resched();
		} while (!(probe++->flags & TW_PROBE_LAST));
	}
}
