// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, error, oneshot and never. */
#include "lower/provider.h"
#include "runtime/shared/phase_kind.h"
#include "syntax/printer.h"

static const struct hook phase_hook = { "core/phase.h", "tw_phase_source", "struct tw_phase_site",
					.exclusive = true };

static void resolve_phase(struct probe_context *context, const struct probe_point *point,
			  struct site_list *sites)
{
	const char *name = point->components.items[0].name;
	bool oneshot = streq(name, "oneshot");
	struct site *site = site_add(context, sites, &phase_hook,
				     oneshot ? "begin" : point_text(context->arena, point));

	site_set_number(context, site, "phase",
			streq(name, "end")   ? TW_PHASE_END :
			streq(name, "error") ? TW_PHASE_ERROR :
					       TW_PHASE_BEGIN);
	site_set_number(context, site, "sequence", point_number(point, name, 0));
	site->then_exit = oneshot;
}

static void resolve_never(struct probe_context *context, const struct probe_point *point UNUSED,
			  struct site_list *sites)
{
	site_add(context, sites, NULL, "never");
}

const struct probe_family session_families[] = {
	{ "{begin,end,error}{,(number)}", resolve_phase },
	{ "oneshot", resolve_phase },
	{ "never", resolve_never },
	{},
};
