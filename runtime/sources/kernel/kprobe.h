/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's kprobe. Process context; only code.c calls these, under its mutex. */
#ifndef TW_SOURCES_KERNEL_KPROBE_H
#define TW_SOURCES_KERNEL_KPROBE_H

#include <linux/kprobes.h>

#include "returns.h"
#include "shared/callers.h"

/* It does not change while it is registered. */
struct tw_kprobe {
	struct kprobe kp, saver;
	kprobe_pre_handler_t handler;
	const struct tw_code_site *site;
	const struct tw_return_hook *returns; /* if it is a return's site */
	int caller_count;
	unsigned long callers[TW_CALLERS_MAX];
	bool registered;
};

/*
 * These two also need the session's mutex, and have called tw_refuse() if they fail. The first
 * comes first, with the number of sites.
 */
int tw_kprobes_prepare(size_t count);
struct tw_kprobe *tw_kprobe_new(const struct tw_code_site *site,
				const struct tw_return_hook *returns);

/* @symbol is where the site's symbol is. -EOVERFLOW: a kprobe there could crash the kernel. */
int tw_kprobe_register(struct tw_kprobe *kprobe, struct module *module, unsigned long symbol);

void tw_kprobe_rearm(struct tw_kprobe *kprobe);

/* Unregistering waits for RCU, so it is done for all that have been dropped, at once. */
void tw_kprobe_drop(struct tw_kprobe *kprobe);
void tw_kprobes_unregister_dropped(void);

#endif
