// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter.h"

#include <linux/netfilter.h>
#include <linux/netfilter_arp.h>
#include <net/net_namespace.h>

#include "compat/netfilter.h"
#include "core/source.h"

static struct nf_hook_ops *tw_netfilter_hooks;
static unsigned int tw_netfilter_count;
static bool tw_netfilter_registered;

struct tw_netfilter_place tw_netfilter_found_place;

/* Process or softirq context. A packet whose handler is skipped goes on its way. */
static unsigned int tw_netfilter_hit(void *probes, struct sk_buff *skb,
				     const struct nf_hook_state *state)
{
	ulong args[] = { state->hook, (ulong)skb, (ulong)state->in, (ulong)state->out, NF_ACCEPT };

	tw_fire(probes, NULL, args, NULL);
	return args[TW_NETFILTER_VERDICT];
}

static int tw_netfilter_net_starts(struct net *net)
{
	return nf_register_net_hooks(net, tw_netfilter_hooks, tw_netfilter_count);
}

static void tw_netfilter_net_ends(struct net *net)
{
	nf_unregister_net_hooks(net, tw_netfilter_hooks, tw_netfilter_count);
}

static struct pernet_operations tw_netfilter_operations = { .init = tw_netfilter_net_starts,
							    .exit = tw_netfilter_net_ends };

/* The kernel WARNs about any other, and the rest need a device. */
static long tw_netfilter_count_hooks(long family)
{
	switch (family) {
	case NFPROTO_INET:
	case NFPROTO_IPV4:
	case NFPROTO_IPV6:
		return NF_INET_POST_ROUTING + 1;
	case NFPROTO_ARP:
		return TW_FILTERS_ARP ? NF_ARP_NUMHOOKS : 0;
	case NFPROTO_BRIDGE:
		return TW_FILTERS_BRIDGES ? NF_INET_POST_ROUTING + 1 : 0;
	default:
		return 0;
	}
}

static int tw_netfilter_attach(const struct tw_binding *binding)
{
	const struct tw_netfilter_site *site = binding->sites;
	int error;

	tw_netfilter_hooks =
		tw_alloc(binding->count, sizeof(*tw_netfilter_hooks), "netfilter probes");
	if (!tw_netfilter_hooks)
		return -ENOMEM;
	for (; tw_netfilter_count < binding->count; site++) {
		const struct tw_netfilter_place *place =
			site->find_place ? &tw_netfilter_found_place : &site->place;

		if (site->find_place)
			site->find_place();
		if (place->hook < 0 || place->hook >= tw_netfilter_count_hooks(place->family))
			return tw_refuse(
				-EINVAL,
				"probe %s: this kernel has no hook %ld of family %ld that serves all devices",
				site->site.probes->point, place->hook, place->family);
		tw_netfilter_hooks[tw_netfilter_count++] =
			(struct nf_hook_ops){ .hook = tw_netfilter_hit,
					      .priv = (void *)site->site.probes,
					      .pf = place->family,
					      .hooknum = place->hook,
					      .priority = place->priority };
	}
	error = register_pernet_subsys(&tw_netfilter_operations);
	tw_netfilter_registered = !error;
	return error ? tw_refuse(error, "the kernel refused the netfilter probes (error %d)",
				 error) :
		       0;
}

static void tw_netfilter_detach(void)
{
	if (!tw_netfilter_registered)
		return;
	unregister_pernet_subsys(&tw_netfilter_operations);
	synchronize_net();
}

const struct tw_source tw_netfilter_source = { .attach = tw_netfilter_attach,
					       .detach = tw_netfilter_detach };
