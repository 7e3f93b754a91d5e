/* SPDX-License-Identifier: GPL-2.0-or-later */
/* In guru mode, a netfilter probe can use any name that these headers define. */
#ifndef TW_SOURCES_NETFILTER_NAMES_H
#define TW_SOURCES_NETFILTER_NAMES_H

#include <linux/netfilter.h>
#include <linux/netfilter_arp.h>
#include <linux/netfilter_bridge.h>
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>

#include "netfilter.h"

#define TW_NETFILTER_PLACE(name, ...)                                                  \
	void name(void);                                                               \
	void name(void)                                                                \
	{                                                                              \
		tw_netfilter_found_place = (struct tw_netfilter_place){ __VA_ARGS__ }; \
	}

#endif
