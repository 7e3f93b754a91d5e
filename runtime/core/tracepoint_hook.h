/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A callback on a tracepoint. Process context; its owner orders the calls. */
#ifndef TW_CORE_TRACEPOINT_HOOK_H
#define TW_CORE_TRACEPOINT_HOOK_H

#include <linux/module.h>
#include <linux/tracepoint.h>

struct tw_tracepoint_hook {
	const char *name;
	void *callback;
	void *data; /* the callback's first argument */
	bool runs_last; /* after the script's own probes there */
	struct tracepoint *tracepoint; /* NULL unless it is attached */
};

/* To a tracepoint of @module, or with NULL of the kernel. Returns 0, -ENOENT or the kernel's error. */
int tw_tracepoint_hook_attach(struct tw_tracepoint_hook *hook, const struct module *module);

/* The same in the kernel, under the session's mutex. Returns 0 or tw_refuse()'s error. */
int tw_tracepoint_hook_require(struct tw_tracepoint_hook *hook);

/* If it is attached. The callback may run until tracepoint_synchronize_unregister() returns. */
void tw_tracepoint_hook_detach(struct tw_tracepoint_hook *hook);

#endif
