/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which kernel addresses a script may read. Any context; no lock is taken. */
#ifndef TW_COMPAT_MEMORY_H
#define TW_COMPAT_MEMORY_H

#include <linux/mm.h>

#ifdef CONFIG_X86_64

/* x86 WARNs about a non-canonical address. */
static __always_inline bool tw_is_kernel_range(unsigned long address, unsigned long size)
{
	return address >= -(1UL << __VIRTUAL_MASK_SHIFT) && address < VSYSCALL_ADDR &&
	       size <= VSYSCALL_ADDR - address;
}

/* Devices are mapped with caching turned off. */
static inline bool tw_page_is_memory(unsigned long address)
{
	unsigned int level;
	const pte_t *entry = lookup_address(address, &level);

	return entry && !(pte_flags(READ_ONCE(*entry)) & (_PAGE_PCD | _PAGE_PWT));
}

#else

#define TW_PAR_OUTER_ATTRIBUTES GENMASK(63, 60) /* 0 for a device */

static __always_inline bool tw_is_kernel_range(unsigned long address, unsigned long size)
{
	return address >= PAGE_OFFSET && address + size >= address;
}

/* Asks the MMU. The interrupted code may be about to read an answer of its own, so that is kept. */
static inline bool tw_page_is_memory(unsigned long address)
{
	unsigned long flags;
	u64 earlier, answer;

	local_irq_save(flags);
	earlier = read_sysreg_par();
	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	answer = read_sysreg_par();
	write_sysreg(earlier, par_el1);
	local_irq_restore(flags);
	return !(answer & SYS_PAR_EL1_F) && (answer & TW_PAR_OUTER_ATTRIBUTES);
}

#endif

static noinline bool tw_pages_are_memory(unsigned long address, unsigned long size)
{
	if (!tw_is_kernel_range(address, size))
		return false;
	for (unsigned long done = 0; done < size;
	     done += PAGE_SIZE - offset_in_page(address + done))
		if (!tw_page_is_memory(address + done))
			return false;
	return true;
}

/*
 * Whether reading can do no worse than fault. Reading a device's register can acknowledge an
 * interrupt, drain a queue or stop the machine. The direct map, where most objects are, has none.
 */
static __always_inline bool tw_is_safe_to_read(unsigned long address, unsigned long size)
{
	unsigned long end = (unsigned long)high_memory;

	return likely(address >= PAGE_OFFSET && address < end && size <= end - address) ||
	       tw_pages_are_memory(address, size);
}

#endif
