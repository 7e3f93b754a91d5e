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

static size_t tw_host_can_spare(void)
{
	return (((size_t)si_mem_available() << PAGE_SHIFT) + READ_ONCE(tw_allocated)) / 2;
}

size_t tw_alloc_room(void)
{
	size_t limit =
		min(tw_host_can_spare(), size_mul(tw_limits.max_memory_kb ?: SIZE_MAX, 1024));

	return limit - min(limit, READ_ONCE(tw_allocated));
}

static int tw_alloc_refuse(size_t total, const char *purpose)
{
	if (tw_limits.max_memory_kb && total > size_mul(tw_limits.max_memory_kb, 1024))
		return tw_refuse(
			-ENOMEM,
			"%s takes the script's memory to %zu KiB, over STP_MAXMEMORY (%ld); raise it with -DSTP_MAXMEMORY",
			purpose, total / 1024, tw_limits.max_memory_kb);
	return tw_refuse(
		-ENOMEM,
		"%s takes the script's memory to %zu KiB, and this host can spare %zu KiB; lower array sizes, -DMAXMAPENTRIES, -DMAXSTRINGLEN or -s",
		purpose, total / 1024, tw_host_can_spare() / 1024);
}

static int tw_alloc_add(size_t count, size_t size, const char *purpose)
{
	size_t total = size_add(tw_allocated, size_mul(count, size));

	if (size_mul(count, size) > tw_alloc_room())
		return purpose ? tw_alloc_refuse(total, purpose) : -ENOMEM;
	WRITE_ONCE(tw_allocated, total);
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

/* Trying hard for contiguous pages would have the kernel compact memory. */
static void *tw_alloc_bytes(int node, size_t bytes)
{
	gfp_t flags = GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN;

	/* A power of two from kmalloc is aligned to its size, so nothing shares a cache line. */
	if (bytes <= PAGE_SIZE)
		return kmalloc_node(roundup_pow_of_two(bytes), flags | __GFP_RETRY_MAYFAIL, node);
	if (node != NUMA_NO_NODE)
		return kvmalloc_node(PAGE_ALIGN(bytes), flags, node);
	return __vmalloc(bytes, flags | __GFP_RETRY_MAYFAIL);
}

void *tw_alloc_on(int node, size_t count, size_t size, const char *purpose)
{
	size_t bytes = max_t(size_t, size_mul(count, size), TW_CACHE_LINE);
	struct tw_allocation *allocation;
	void *memory = NULL;

	if (tw_alloc_account(1, bytes, purpose))
		return NULL;
	allocation = tw_alloc_bytes(NUMA_NO_NODE, sizeof(*allocation));
	if (allocation)
		memory = tw_alloc_bytes(node, bytes);
	mutex_lock(&tw_alloc_mutex);
	if (memory) {
		*allocation = (struct tw_allocation){ .next = tw_allocations, .memory = memory };
		tw_allocations = allocation;
	} else {
		WRITE_ONCE(tw_allocated, tw_allocated - bytes);
		kfree(allocation);
	}
	mutex_unlock(&tw_alloc_mutex);
	if (!memory && purpose)
		tw_refuse(-ENOMEM, "no memory for %s (%zu bytes)", purpose, bytes);
	return memory;
}

void *tw_alloc(size_t count, size_t size, const char *purpose)
{
	return tw_alloc_on(NUMA_NO_NODE, count, size, purpose);
}

void tw_alloc_release_all(void)
{
	while (tw_allocations) {
		struct tw_allocation *allocation = tw_allocations;

		tw_allocations = allocation->next;
		kvfree(allocation->memory);
		kfree(allocation);
		cond_resched();
	}
	tw_allocated = 0;
}
