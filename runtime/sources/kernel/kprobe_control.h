/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the sources that place kprobes share. Process context. */
#ifndef TW_SOURCES_KERNEL_KPROBE_CONTROL_H
#define TW_SOURCES_KERNEL_KPROBE_CONTROL_H

#include <linux/kprobes.h>

#include "core/source.h"

/* @kprobe is registered. */
static inline void tw_kprobe_rearm(struct kprobe *kprobe, const struct tw_site *site)
{
	if (site->condition && !kprobe_gone(kprobe))
		tw_arming_check(site, tw_site_is_armed(site) ? enable_kprobe(kprobe) :
							       disable_kprobe(kprobe));
}

#endif
