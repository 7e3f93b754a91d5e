// SPDX-License-Identifier: GPL-2.0-or-later
/* Any context. A fault goes to the exception table, and never to the page fault handler proper. */
#include "../compat/kernel.h"
#include "../script.h"

long tw_read_kernel(struct tw_context *c, long address, long size)
{
	u64 value = 0;

	if (unlikely(!tw_is_kernel_range(address, size)))
		goto refused;
	pagefault_disable();
	if (size == 8)
		__get_kernel_nofault(&value, address, u64, fault);
	else if (size == 4)
		__get_kernel_nofault(&value, address, u32, fault);
	else if (size == 2)
		__get_kernel_nofault(&value, address, u16, fault);
	else
		__get_kernel_nofault(&value, address, u8, fault);
	pagefault_enable();
	return (long)value;
fault:
	pagefault_enable();
refused:
	tw_error(c, "read fault at kernel address 0x%lx", address);
	return 0;
}

long tw_read_user(struct tw_context *c, long address, long size)
{
	u64 value = 0;

	if (!tw_copy_user(&value, address, min_t(unsigned long, size, sizeof(value))))
		tw_error(c, "read fault at user address 0x%lx", address);
	return (long)value;
}

bool tw_copy_kernel(void *to, long address, unsigned long size)
{
	return tw_is_kernel_range(address, size) &&
	       !copy_from_kernel_nofault(to, (const void *)address, size);
}

bool tw_copy_user(void *to, long address, unsigned long size)
{
	/* A kernel thread may be borrowing any process's page tables. */
	return current->mm && !copy_from_user_nofault(to, (const void __user *)address, size);
}

/* Reads in pieces that stay inside a page, so that a string that ends at a page's end is whole. */
static bool tw_copy_string(char *to, long address, long limit, bool user)
{
	long done = 0;

	limit = clamp_t(long, limit, 0, MAXSTRINGLEN - 1);
	while (done < limit) {
		long piece = min(limit - done, 64 - ((address + done) & 63));

		if (!(user ? tw_copy_user : tw_copy_kernel)(to + done, address + done, piece)) {
			to[done] = '\0';
			return false;
		}
		if (memchr(to + done, '\0', piece))
			return true;
		done += piece;
	}
	to[done] = '\0';
	return true;
}

bool tw_copy_kernel_string(char *to, long address, long limit)
{
	return tw_copy_string(to, address, limit, false);
}

bool tw_copy_user_string(char *to, long address, long limit)
{
	return tw_copy_string(to, address, limit, true);
}
