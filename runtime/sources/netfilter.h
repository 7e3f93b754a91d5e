/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Netfilter hooks, in every network namespace. */
#ifndef TW_SOURCES_NETFILTER_H
#define TW_SOURCES_NETFILTER_H

#include "script/descriptor.h"

/* A handler's c->args. */
enum {
	TW_NETFILTER_HOOK,
	TW_NETFILTER_SKB,
	TW_NETFILTER_IN,
	TW_NETFILTER_OUT,
	TW_NETFILTER_VERDICT
};

struct tw_netfilter_place {
	long family, hook, priority;
};

struct tw_netfilter_site {
	struct tw_site site;
	struct tw_netfilter_place place;
	void (*find_place)(void); /* or NULL; it gives that place by tw_netfilter_found_place */
};

extern struct tw_netfilter_place tw_netfilter_found_place;

extern const struct tw_source tw_netfilter_source;

tw_inline long tw_netfilter_verdict(const struct tw_context *c)
{
	return (long)c->args[TW_NETFILTER_VERDICT];
}

tw_inline long tw_netfilter_verdict_set(struct tw_context *c, long verdict)
{
	((unsigned long *)c->args)[TW_NETFILTER_VERDICT] = verdict;
	return verdict;
}

#endif
