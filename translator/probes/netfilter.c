// SPDX-License-Identifier: GPL-2.0-or-later
/* netfilter.hook("...").pf("..."). */
#include <limits.h>

#include "common/digest.h"
#include "lower/place.h"
#include "syntax/printer.h"

static const struct hook netfilter_hook = {
	.header = "sources/netfilter.h",
	.source = "tw_netfilter_source",
	.site_type = "struct tw_netfilter_site",
	.kind = { .type = "netfilter" },
};

#define ROUTING_HOOKS "PRE_ROUTING LOCAL_IN FORWARD LOCAL_OUT POST_ROUTING"

static const struct protocol_family {
	const char *name;
	int number;
	const char *option, *prefixes, *hooks; /* the hooks are in the order of their numbers */
} protocol_families[] = {
	{ .name = "NFPROTO_IPV4",
	  .number = 2,
	  .option = "CONFIG_NETFILTER",
	  .prefixes = "NF_INET_ NF_IP_",
	  .hooks = ROUTING_HOOKS },
	{ .name = "NFPROTO_ARP",
	  .number = 3,
	  .option = "CONFIG_NETFILTER_FAMILY_ARP",
	  .prefixes = "NF_ARP_",
	  .hooks = "IN OUT FORWARD" },
	{ .name = "NFPROTO_BRIDGE",
	  .number = 7,
	  .option = "CONFIG_NETFILTER_FAMILY_BRIDGE",
	  .prefixes = "NF_BR_",
	  .hooks = ROUTING_HOOKS },
	{ .name = "NFPROTO_IPV6",
	  .number = 10,
	  .option = "CONFIG_NETFILTER",
	  .prefixes = "NF_INET_ NF_IP6_",
	  .hooks = ROUTING_HOOKS },
};

/* After NF_IP_PRI_ or NF_IP6_PRI_. */
static const struct {
	const char *name;
	int value;
} priorities[] = {
	{ "FIRST", INT_MIN },
	{ "RAW_BEFORE_DEFRAG", -450 },
	{ "CONNTRACK_DEFRAG", -400 },
	{ "RAW", -300 },
	{ "SELINUX_FIRST", -225 },
	{ "CONNTRACK", -200 },
	{ "MANGLE", -150 },
	{ "NAT_DST", -100 },
	{ "FILTER", 0 },
	{ "SECURITY", 50 },
	{ "NAT_SRC", 100 },
	{ "SELINUX_LAST", 225 },
	{ "CONNTRACK_HELPER", 300 },
	{ "CONNTRACK_CONFIRM", INT_MAX },
	{ "LAST", INT_MAX },
};

/* In the order of c->args. */
static const struct netfilter_variable {
	const char *name, *points_to;
} variables_known[] = { { "hooknum" },
			{ .name = "skb", .points_to = "struct sk_buff" },
			{ .name = "in", .points_to = "struct net_device" },
			{ .name = "out", .points_to = "struct net_device" },
			{ "verdict" } };

static const char *list_variables(struct probe_context *context, const struct site *site UNUSED,
				  struct site_variables *variables)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables_known); i++) {
		const struct netfilter_variable *known = &variables_known[i];
		struct ctype *target =
			known->points_to ? debuginfo_type(context->debuginfo, known->points_to) :
					   NULL;

		vec_push(context->arena, variables,
			 (struct site_variable){
				 .name = known->name,
				 .type = target ? ctype_pointer_to(context->arena, target) :
						  ctype_long(context->arena),
				 .role = ROLE_PARAMETER,
				 .data = known });
	}
	return NULL;
}

static bool locate_variable(struct probe_context *context, const struct site *site UNUSED,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	int64_t position = (const struct netfilter_variable *)variable->data - variables_known;
	struct arena *arena = context->arena;

	*place = place_of_raw_value(
		arena, variable->type,
		streq(variable->name, "verdict") ?
			intrinsic(arena, at, "tw_netfilter_verdict", INTRINSIC_WRITABLE,
				  (struct node_list){}) :
			intrinsic(arena, at, "tw_event_argument", 0,
				  nodes(arena, node_number(arena, at, position))));
	return true;
}

static const struct site_ops netfilter_ops = { .list = list_variables, .locate = locate_variable };

static bool names_number(const char *text, int64_t wanted)
{
	int64_t number;

	return parse_number(text, &number) && number == wanted;
}

static const struct protocol_family *find_family(struct probe_context *context,
						 const struct probe_point *point)
{
	const char *name = point_string(point, "pf");

	for (const struct protocol_family *family = protocol_families;
	     family < protocol_families + ARRAY_SIZE(protocol_families); family++) {
		if (!streq(family->name, name) && !names_number(name, family->number))
			continue;
		if (kernel_has_option(context->kernel, family->option))
			return family;
		diag_error(context->diag, point->token, "this kernel was built without %s",
			   family->option);
		return NULL;
	}
	diag_error(context->diag, point->token,
		   "pf() takes NFPROTO_IPV4, NFPROTO_IPV6, NFPROTO_ARP or NFPROTO_BRIDGE, not '%s'",
		   name);
	return NULL;
}

static bool find_hook(struct probe_context *context, const struct probe_point *point,
		      const struct protocol_family *family, int64_t *number)
{
	struct arena *arena = context->arena;
	struct strings prefixes = strings_split(arena, family->prefixes, " "),
		       hooks = strings_split(arena, family->hooks, " "), names = {};
	const char *name = point_string(point, "hook");

	vec_for_each(prefix, &prefixes) {
		vec_for_each(hook, &hooks) {
			vec_push(arena, &names, arena_printf(arena, "%s%s", prefix, hook));
			*number = hook_at;
			if (streq(vec_last(&names), name) || names_number(name, hook_at))
				return true;
		}
	}
	return diag_error(context->diag, point->token, "%s has no hook '%s'; it has %s",
			  family->name, name, strings_join(arena, &names, ", "));
}

static bool find_priority(struct probe_context *context, const struct probe_point *point,
			  int64_t *number)
{
	const char *name = point_string(point, "priority") ?: "0";

	for (size_t i = 0; i < ARRAY_SIZE(priorities); i++) {
		*number = priorities[i].value;
		if (pattern_matches(
			    arena_printf(context->arena, "NF_IP{,6}_PRI_%s", priorities[i].name),
			    name))
			return true;
	}
	return (parse_number(name, number) && *number >= INT_MIN && *number <= INT_MAX) ||
	       diag_error(
		       context->diag, point->token,
		       "priority() takes a 32-bit number or a name such as NF_IP_PRI_FILTER, not '%s'",
		       name);
}

/* The compiler works them out, and the runtime checks them. */
static void take_names_from_headers(struct probe_context *context, const struct probe_point *point,
				    struct site *site)
{
	struct arena *arena = context->arena;
	const char *values =
		arena_printf(arena, "%s, %s, %s", point_string(point, "pf"),
			     point_string(point, "hook"), point_string(point, "priority") ?: "0");
	const char *function =
		arena_printf(arena, "tw_netfilter_%.16s", digest_text(arena, values));

	probe_add_c(context, "#include \"sources/netfilter_names.h\"");
	probe_add_c(context,
		    arena_printf(arena, "#line %u %s\nTW_NETFILTER_PLACE(%s, %s)",
				 point->token->line, quoted(arena, point->token->source->name),
				 function, values));
	site_set_function(context, site, "find_place", function);
}

static bool has_only_words(const struct probe_point *point)
{
	int64_t number;

	vec_for_each(component, &point->components)
		if (component.argument && !is_identifier(component.argument->text) &&
		    !parse_number(component.argument->text, &number))
			return false;
	return true;
}

static void resolve_netfilter(struct probe_context *context, const struct probe_point *point,
			      struct site_list *sites)
{
	unsigned mark = diag_mark(context->diag);
	const struct protocol_family *family = find_family(context, point);
	int64_t hook = 0, priority = 0;
	bool is_known = family && find_hook(context, point, family, &hook) &&
			find_priority(context, point, &priority);
	struct site *site;

	if (!is_known && (!context->guru || !has_only_words(point) ||
			  !kernel_has_option(context->kernel, "CONFIG_NETFILTER")))
		return;
	diag_drop_since(context->diag, mark);
	site = site_add(context, sites, &netfilter_hook, point_text(context->arena, point));
	site->ops = &netfilter_ops;
	if (!is_known)
		return take_names_from_headers(context, point, site);
	site_set_number(context, site, "place.family", family->number);
	site_set_number(context, site, "place.hook", hook);
	site_set_number(context, site, "place.priority", priority);
}

const struct probe_family netfilter_families[] = {
	{ .pattern =
		  "netfilter.{hook(string).pf(string),pf(string).hook(string)}{,.priority(string)}",
	  .resolve = resolve_netfilter },
	{},
};
