/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's allocators, on malloc so that the sanitizer sees their use; and staprun's memory. */
#ifndef TW_TESTSUITE_FUZZ_SHIM_MEMORY_H
#define TW_TESTSUITE_FUZZ_SHIM_MEMORY_H

#include "basics.h"

#define PAGE_SHIFT 12
#define PAGE_SIZE BIT(PAGE_SHIFT)
#define PAGE_ALIGNED(address) (!((address) % PAGE_SIZE))
#define PAGE_MASK (~(PAGE_SIZE - 1))
#define PAGE_ALIGN(size) ALIGN(size, PAGE_SIZE)
#define NUMA_NO_NODE (-1)
#define SHIM_USER_START 0x10000UL

typedef int gfp_t;

enum { GFP_KERNEL, __GFP_ZERO, __GFP_NOWARN, __GFP_RETRY_MAYFAIL };

static unsigned shim_failing_allocation; /* counts down to the one that fails */
static long shim_allocations;
static char shim_user_memory[PAGE_SIZE];

static inline void *shim_allocate(size_t size)
{
	if (shim_failing_allocation && !--shim_failing_allocation)
		return NULL;
	shim_allocations++;
	return xcalloc(1, size);
}

static inline void kfree(void *memory)
{
	shim_allocations -= !!memory;
	free(memory);
}

#define si_mem_available() 256
#define kmalloc(size, flags) shim_allocate(size)
#define kzalloc kmalloc
#define __vmalloc kmalloc
#define vzalloc shim_allocate
#define kmalloc_node(size, flags, node) shim_allocate(size)
#define kvmalloc_node kmalloc_node
#define alloc_pages_node(node, flags, order) shim_allocate(1)
/* Nothing reads a ring here, so its two halves need not be the same memory. */
#define vmap(pages, count, flags, protection) shim_allocate((count) << PAGE_SHIFT)
#define kvfree kfree
#define vfree kfree
#define vunmap kfree
#define put_page kfree

/* NULL unless it is all there. */
static inline char *shim_user_range(const void *pointer, size_t size)
{
	size_t offset = (size_t)pointer - SHIM_USER_START;

	return offset <= PAGE_SIZE && size <= PAGE_SIZE - offset ? shim_user_memory + offset : NULL;
}

static inline int shim_copy(void *to, const void *from, size_t size)
{
	if (!to || !from)
		return -EFAULT;
	memcpy(to, from, size);
	return 0;
}

#define u64_to_user_ptr(address) ((void *)(address))
#define copy_from_user(to, from, size) shim_copy(to, shim_user_range(from, size), size)
#define copy_from_user_nofault copy_from_user
#define copy_to_user(to, from, size) shim_copy(shim_user_range(to, size), from, size)
#define get_user(place, from) copy_from_user(&(place), from, sizeof(place))
#define __get_user get_user
#define pagefault_disable NOTHING
#define pagefault_enable NOTHING
#define put_user(value, to) copy_to_user(to, &(typeof(*(to))){ value }, sizeof(*(to)))

static inline long strncpy_from_user(char *to, const char *from, long size)
{
	for (long i = 0; i < size; i++) {
		if (copy_from_user(to + i, from + i, 1))
			return -EFAULT;
		if (!to[i])
			return i;
	}
	return size;
}

static inline void *vmemdup_user(const void *from, size_t size)
{
	void *copy;

	/* kvmalloc() WARNs about more. */
	REQUIRE(size <= INT32_MAX);
	if (!shim_user_range(from, size))
		return ERR_PTR(-EFAULT);
	copy = shim_allocate(size);
	return copy_from_user(copy, from, size) ? ERR_PTR(-ENOMEM) : copy;
}

#endif
