/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many calls a kretprobe can follow at once. Process context. */
#ifndef TW_SOURCES_KERNEL_RETURN_INSTANCES_H
#define TW_SOURCES_KERNEL_RETURN_INSTANCES_H

#include <linux/kprobes.h>

#include "compat/kretprobes.h"
#include "core/source.h"

/* Calls that sleep hold their instance, so the kernel's default of two for each CPU is too few. */
#define TW_RETURN_INSTANCES 1024
#define TW_RETURN_INSTANCES_IN_ALL (64 * TW_RETURN_INSTANCES)

static inline int tw_return_default_instances(size_t sites)
{
	int shared =
		(int)min_t(size_t, TW_RETURN_INSTANCES, TW_RETURN_INSTANCES_IN_ALL / (sites ?: 1));

	if (tw_limits.return_instances)
		return (int)min_t(long, tw_limits.return_instances, INT_MAX);
	return max3(shared, 16, 4 * (int)num_possible_cpus());
}

/* Returns 0 or tw_refuse()'s error. */
static inline int tw_return_account(const struct tw_site *site, int instances)
{
	if (site->saved_size > KRETPROBE_MAX_DATA_SIZE)
		return tw_refuse(-E2BIG,
				 "the @entry values of %s take %lu bytes, and the kernel allows %d",
				 site->probes->point, site->saved_size, KRETPROBE_MAX_DATA_SIZE);
	return tw_alloc_account(
		1,
		tw_return_pool_size(instances) +
			instances * (sizeof(struct kretprobe_instance) + site->saved_size),
		"return probes");
}

#endif
