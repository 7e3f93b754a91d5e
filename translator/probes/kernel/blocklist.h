/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel code that must not be probed. */
#ifndef TW_PROBES_KERNEL_BLOCKLIST_H
#define TW_PROBES_KERNEL_BLOCKLIST_H

#include "probes/kernel/code.h"

/* Why a probe in the kernel's @function would be unsafe or would never fire; or NULL. */
const char *blocklist_reason(struct probe_context *context, const struct kernel_address *function,
			     bool is_return);

#endif
