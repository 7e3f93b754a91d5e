// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall_names.h"

#include <asm/syscall.h>
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/string.h>

#include "arch/contract.h"
#include "shared/syscall_kind.h"

static const struct tw_syscall_row {
	const char *name;
	short numbers[2]; /* for 64-bit and 32-bit processes */
} tw_syscall_rows[] = {
#define TW_SYSCALL(name, x86_64, arm64, i386, ...) \
	{ #name, TW_ARCH_SYSCALL_NUMBERS(x86_64, arm64, i386) },
#include "shared/syscall_table.def"
};

const char *tw_syscall_name_of(long number)
{
	bool is_32_bit = in_compat_syscall();

	for (size_t i = 0; number >= 0 && i < ARRAY_SIZE(tw_syscall_rows); i++)
		if (tw_syscall_rows[i].numbers[is_32_bit] == number)
			return tw_syscall_rows[i].name;
	return "";
}

long tw_syscall_number_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tw_syscall_rows); i++)
		if (strcmp(tw_syscall_rows[i].name, name) == 0)
			return tw_syscall_rows[i].numbers[in_compat_syscall()];
	return -1;
}

long tw_syscall_current_number(void)
{
	return current->mm && !(current->flags & PF_KTHREAD) ?
		       syscall_get_nr(current, task_pt_regs(current)) :
		       -1;
}
