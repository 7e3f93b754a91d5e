// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, error, oneshot and never. */
#include "lower/provider.h"
#include "runtime/shared/phase_kind.h"
#include "syntax/printer.h"

static const struct hook phase_hook = {
	.header = "core/phase.h",
	.source = "tw_phase_source",
	.site_type = "struct tw_phase_site",
	.kind = { .type = "begin_end" },
	.exclusive = true,
};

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
	{ .pattern = "{begin,end,error}{,(number)}",
	  .resolve = resolve_phase,
	  .is_unprivileged = true },
	{ .pattern = "oneshot", .resolve = resolve_phase, .is_unprivileged = true },
	{ .pattern = "never", .resolve = resolve_never, .is_unprivileged = true },
	{},
};
