// SPDX-License-Identifier: GPL-2.0-or-later
/* Any context. A fault goes to the exception table, and never to the page fault handler proper. */
#include <linux/sched/task_stack.h>

#include "arch/contract.h"
#include "compat/pages.h"
#include "compat/uaccess.h"
#include "core/attempt.h"
#include "script/script.h"
#include "shared/escape.h"

#define TW_STEPS_PER_BYTE_SHOWN 200

static noinline bool tw_pages_are_memory(unsigned long address, unsigned long size)
{
	if (!tw_arch_is_kernel_range(address, size))
		return false;
	for (unsigned long done = 0; done < size;
	     done += PAGE_SIZE - offset_in_page(address + done))
		if (!tw_arch_page_is_memory(address + done) ||
		    tw_page_may_be_unaccepted(address + done))
			return false;
	return true;
}

/*
 * Whether reading can do no worse than fault. Reading a device's register can acknowledge an
 * interrupt, drain a queue or stop the machine. The direct map, where most objects are, has
 * none past its start; but in a confidential guest it has pages that must not be touched yet.
 */
static __always_inline bool tw_is_safe_to_read(unsigned long address, unsigned long size)
{
	unsigned long end = (unsigned long)high_memory;

	return likely(address >= PAGE_OFFSET + TW_ARCH_DEVICES_BELOW && address < end &&
		      size <= end - address && !tw_state.has_unaccepted_pages) ||
	       tw_pages_are_memory(address, size);
}

long tw_read_kernel(struct tw_context *c, long address, long size)
{
	u64 value = 0;

	if (unlikely(!tw_is_safe_to_read(address, size)))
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
	return tw_is_safe_to_read(address, size) &&
	       !copy_from_kernel_nofault(to, (const void *)address, size);
}

bool tw_read_user_memory(void *to, unsigned long address, unsigned long size)
{
	bool is_memory = address < TASK_SIZE_MAX && size <= TASK_SIZE_MAX - address;
	unsigned long flags;

	/* No page table is freed, and no change to one is complete, while interrupts are off. */
	local_irq_save(flags);
	for (unsigned long done = 0; done < size && is_memory;
	     done += PAGE_SIZE - offset_in_page(address + done))
		is_memory = tw_arch_user_page_is_memory(address + done);
	is_memory = is_memory && !copy_from_user_nofault(to, (const void __user *)address, size);
	local_irq_restore(flags);
	return is_memory;
}

static noinline unsigned long tw_first_absent_page(unsigned long address, unsigned long size)
{
	unsigned long last = (address + size - 1) & PAGE_MASK;
	char byte;

	while (address < last && tw_read_user_memory(&byte, address, 1))
		address = (address & PAGE_MASK) + PAGE_SIZE;
	return address;
}

bool tw_copy_user(void *to, long address, unsigned long size)
{
	unsigned long from = untagged_addr((unsigned long)address);

	/* A kernel thread may be borrowing any process's page tables. */
	if (!current->mm)
		return false;
	if (likely(tw_read_user_memory(to, from, size)))
		return true;
	tw_attempt_note_failure(tw_first_absent_page(from, size));
	return false;
}

static bool tw_copy_from(bool user, void *to, long address, unsigned long size)
{
	return user ? tw_copy_user(to, address, size) : tw_copy_kernel(to, address, size);
}

/* Reads in pieces that stay inside a page, so that a string that ends at a page's end is whole. */
static bool tw_copy_string(char *to, long address, long limit, bool user)
{
	long done = 0;

	limit = clamp_t(long, limit, 0, MAXSTRINGLEN - 1);
	while (done < limit) {
		long piece = min(limit - done, 64 - ((address + done) & 63));

		if (!tw_copy_from(user, to + done, address + done, piece)) {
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

long tw_write_kernel(struct tw_context *c, long address, long size, long value)
{
	if (unlikely(!tw_arch_is_kernel_range(address, size)))
		goto refused;
	pagefault_disable();
	if (size == 8)
		__put_kernel_nofault(address, &value, u64, fault);
	else if (size == 4)
		__put_kernel_nofault(address, &value, u32, fault);
	else if (size == 2)
		__put_kernel_nofault(address, &value, u16, fault);
	else
		__put_kernel_nofault(address, &value, u8, fault);
	pagefault_enable();
	return value;
fault:
	pagefault_enable();
refused:
	tw_error(c, "write fault at kernel address 0x%lx", address);
	return 0;
}

long tw_write_user(struct tw_context *c, long address, long size, long value)
{
	if (!current->mm ||
	    copy_to_user_nofault((void __user *)untagged_addr((unsigned long)address), &value,
				 min_t(unsigned long, size, sizeof(value))))
		tw_error(c, "write fault at user address 0x%lx", address);
	return value;
}

static long *tw_saved_register_at(struct tw_context *c, long offset, long user)
{
	struct pt_regs *regs = c->regs;

	if (user && !(regs && user_mode(regs)))
		regs = current->mm && !(current->flags & PF_KTHREAD) ? task_pt_regs(current) : NULL;
	else if (!user && regs && user_mode(regs))
		regs = NULL;
	if (regs)
		return (long *)((char *)regs + offset);
	tw_error(c, "this probe has no %s registers", user ? "user" : "kernel");
	return NULL;
}

long tw_saved_register(struct tw_context *c, long offset, long user)
{
	const long *saved = tw_saved_register_at(c, offset, user);

	return saved ? *saved : 0;
}

long tw_saved_register_set(struct tw_context *c, long offset, long user, long value)
{
	long *saved = tw_saved_register_at(c, offset, user);

	if (saved)
		*saved = value;
	return value;
}

void tw_show_string(struct tw_context *c, char *to, long address, long limit, long user)
{
	long room = MAXSTRINGLEN - (long)sizeof("\"..."), length = 1;
	char escaped[TW_ESCAPE_MAX];
	u8 byte = 0;

	/* The kernel's pointers to user memory have no mark in their types. */
	user |= !tw_arch_is_kernel_range(address, 1);
	to[0] = '"';
	for (long i = 0; !limit || i < limit; i++, byte = 0) {
		long size;

		if (!tw_copy_from(user, &byte, address + i, 1)) {
			snprintf(to, MAXSTRINGLEN, "0x%lx", address);
			return;
		}
		if (i % 64 == 16 && !tw_charge(c, 64 * TW_STEPS_PER_BYTE_SHOWN))
			break;
		size = tw_escape_byte(escaped, byte, '"');
		if (!byte || length + size > room)
			break;
		memcpy(to + length, escaped, size);
		length += size;
	}
	snprintf(to + length, MAXSTRINGLEN - length, "\"%s", byte ? "..." : "");
}

void tw_text_or(struct tw_context *c, char *to, long first, const char *text, const char *fallback)
{
	tw_string_set(to, c->last_error ? fallback : text);
	tw_catch(c, NULL);
}

long tw_divide_unsigned(struct tw_context *c, long dividend, long divisor, long remainder)
{
	if (divisor)
		return (long)(remainder ? (u64)dividend % (u64)divisor :
					  (u64)dividend / (u64)divisor);
	tw_error(c, "division by 0");
	return 0;
}
