// SPDX-License-Identifier: GPL-2.0-or-later
/* timer.ms(N) and its kin. */
#include <stdlib.h>

#include "lower/provider.h"
#include "syntax/printer.h"

#define SECOND 1000000000LL
#define PROFILE_HZ_MAX 10000
#define INTERVAL_MIN (SECOND / 10000)
#define INTERVAL_MAX (SECOND * 86400)
#define JIFFIES_MAX 1000000

static const struct hook timer_hook = {
	.header = "sources/timer.h",
	.source = "tw_timer_source",
	.site_type = "struct tw_timer_site",
	.kind = { .type = "hrtimer" },
	.is_scripts_own = true,
};

static const struct hook profile_hook = {
	.header = "sources/timer_profile.h",
	.source = "tw_profile_source",
	.site_type = "struct tw_profile_site",
	.kind = { .type = "profile_timer" },
};

static int64_t nanoseconds_in(const struct kernel *kernel, const char *unit)
{
	switch (unit[0]) {
	case 's':
		return SECOND;
	case 'm':
		return 1000000;
	case 'u':
		return 1000;
	case 'j':
		return SECOND /
		       MAX(strtol(table_get(&kernel->config, "CONFIG_HZ") ?: "250", NULL, 10), 1);
	default:
		return 1;
	}
}

static void resolve_timer(struct probe_context *context, const struct probe_point *point,
			  struct site_list *sites)
{
	const char *unit = point->components.items[1].name;
	int64_t count = point_number(point, unit, 0), spread = point_number(point, "randomize", 0);
	int64_t scale = nanoseconds_in(context->kernel, unit);
	bool is_rate = streq(unit, "hz");
	long long least = is_rate ? 1 : MAX(INTERVAL_MIN / scale, 1);
	long long most = is_rate		? SECOND / INTERVAL_MIN :
			 streq(unit, "jiffies") ? JIFFIES_MAX :
						  INTERVAL_MAX / scale;
	struct site *site;

	if (count < least || count > most) {
		diag_error(context->diag, point->token, "timer.%s takes a number from %lld to %lld",
			   unit, least, most);
		return;
	}
	if (spread < 0 || spread > count) {
		diag_error(context->diag, point->token,
			   "randomize() must be from 0 to the timer's interval");
		return;
	}
	site = site_add(context, sites, &timer_hook, point_text(context->arena, point));
	if (streq(unit, "jiffies"))
		site->kind.type = "timer";
	site_set_number(context, site, "interval", is_rate ? SECOND / count : count * scale);
	site_set_number(context, site, "spread", spread * scale);
}

static void resolve_profile(struct probe_context *context, const struct probe_point *point,
			    struct site_list *sites)
{
	int64_t rate =
		point_number(point, "hz", SECOND / nanoseconds_in(context->kernel, "jiffies"));

	if (rate < 1 || rate > PROFILE_HZ_MAX)
		diag_error(context->diag, point->token,
			   "a profile's frequency must be from 1 to %d", PROFILE_HZ_MAX);
	else
		site_set_number(
			context,
			site_add(context, sites, &profile_hook, point_text(context->arena, point)),
			"interval", SECOND / rate);
}

const struct probe_family timer_families[] = {
	{ .pattern = "timer.{s,sec,ms,msec,us,usec,ns,nsec,jiffies}(number){,.randomize(number)}",
	  .resolve = resolve_timer,
	  .is_unprivileged = true },
	{ .pattern = "timer.hz(number)", .resolve = resolve_timer, .is_unprivileged = true },
	{ .pattern = "timer.profile{,.tick,.freq.hz(number)}", .resolve = resolve_profile },
	{},
};
