/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel that was built without a family warns when it is asked for a hook there. */
#ifndef TW_COMPAT_NETFILTER_H
#define TW_COMPAT_NETFILTER_H

#define TW_FILTERS_ARP IS_ENABLED(CONFIG_NETFILTER_FAMILY_ARP)
#define TW_FILTERS_BRIDGES IS_ENABLED(CONFIG_NETFILTER_FAMILY_BRIDGE)

#endif
