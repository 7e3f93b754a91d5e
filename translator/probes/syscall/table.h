/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls, as runtime/shared/syscall_table.def describes them. */
#ifndef TW_PROBES_SYSCALL_TABLE_H
#define TW_PROBES_SYSCALL_TABLE_H

#include "arch/arch.h"
#include "common/vec.h"
#include "runtime/shared/syscall_kind.h"

struct syscall {
	const char *name;
	int numbers[SYSCALL_COLUMNS];
	const char *alias, *arguments, *code;
};

struct syscall_argument {
	const char *variable, *parameter;
	enum tw_syscall_kind kind;
	enum tw_syscall_storage storage;
};

struct syscall_arguments VEC_OF(struct syscall_argument);

static inline bool is_text_kind(enum tw_syscall_kind kind)
{
	return kind >= TW_KIND_buffer && kind <= TW_KIND_name;
}

/* NULL after the last. */
const struct syscall *syscall_at(size_t index);

/* The call for which older kernels had a function of this name, such as sys_read; or NULL. */
const struct syscall *syscall_of_function(const char *name, const struct arch *arch);

struct syscall_arguments syscall_arguments(struct arena *arena, const struct syscall *call);

/* Its numbers for 64-bit and 32-bit processes, or -1. */
int syscall_number(const struct syscall *call, const struct arch *arch);
int syscall_number32(const struct syscall *call, const struct arch *arch);

/* Its number in socketcall(), or 0. */
int syscall_socket_call(const struct syscall *call, const struct arch *arch);
/* Likewise, in ipc(). */
int syscall_ipc_call(const struct syscall *call, const struct arch *arch);

static inline bool syscall_has_32_bit_form(const struct syscall *call, const struct arch *arch)
{
	return syscall_number32(call, arch) >= 0 || syscall_socket_call(call, arch) ||
	       syscall_ipc_call(call, arch);
}

static inline bool syscall_exists(const struct syscall *call, const struct arch *arch)
{
	return syscall_number(call, arch) >= 0 || syscall_has_32_bit_form(call, arch);
}

static inline bool syscall_returns(const struct syscall *call)
{
	return !streq(call->name, "exit") && !streq(call->name, "exit_group");
}

#endif
