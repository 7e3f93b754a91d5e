// SPDX-License-Identifier: GPL-2.0-or-later
#include "alloc.h"

#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "state.h"

struct tw_allocation {
	struct tw_allocation *next;
	void *memory;
};

static DEFINE_MUTEX(tw_alloc_mutex);
static struct tw_allocation *tw_allocations;
static size_t tw_allocated;

static int tw_alloc_add(size_t count, size_t size, const char *purpose)
{
	size_t total = size_add(tw_allocated, size_mul(count, size));
	size_t spare = (((size_t)si_mem_available() << PAGE_SHIFT) + tw_allocated) / 2;

	if (tw_limits.max_memory_kb && total / 1024 > tw_limits.max_memory_kb)
		return tw_refuse(
			-ENOMEM,
			"%s takes the script's memory to %zu KiB, over STP_MAXMEMORY (%ld); raise it with -DSTP_MAXMEMORY",
			purpose, total / 1024, tw_limits.max_memory_kb);
	if (total > spare)
		return tw_refuse(
			-ENOMEM,
			"%s takes the script's memory to %zu KiB, and this host can spare %zu KiB; lower array sizes, -DMAXMAPENTRIES, -DMAXSTRINGLEN or -s",
			purpose, total / 1024, spare / 1024);
	tw_allocated = total;
	return 0;
}

int tw_alloc_account(size_t count, size_t size, const char *purpose)
{
	int error;

	mutex_lock(&tw_alloc_mutex);
	error = tw_alloc_add(count, size, purpose);
	mutex_unlock(&tw_alloc_mutex);
	return error;
}

void *tw_alloc(size_t count, size_t size, const char *purpose)
{
	/* A power of two from kmalloc is aligned to its size, so nothing shares a cache line. */
	size_t bytes = max_t(size_t, size_mul(count, size), TW_CACHE_LINE);
	gfp_t flags = GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;
	struct tw_allocation *allocation;

	if (tw_alloc_account(1, bytes, purpose))
		return NULL;
	allocation = kmalloc(sizeof(*allocation), flags);
	if (allocation)
		allocation->memory = bytes <= PAGE_SIZE ?
					     kmalloc(roundup_pow_of_two(bytes), flags) :
					     __vmalloc(bytes, flags);
	if (!allocation || !allocation->memory) {
		kfree(allocation);
		tw_refuse(-ENOMEM, "no memory for %s (%zu bytes)", purpose, bytes);
		return NULL;
	}
	mutex_lock(&tw_alloc_mutex);
	allocation->next = tw_allocations;
	tw_allocations = allocation;
	mutex_unlock(&tw_alloc_mutex);
	return allocation->memory;
}

void tw_alloc_release_all(void)
{
	while (tw_allocations) {
		struct tw_allocation *allocation = tw_allocations;

		tw_allocations = allocation->next;
		kvfree(allocation->memory);
		kfree(allocation);
	}
	tw_allocated = 0;
}
