/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading and writing a system call's arguments, for 64-bit and 32-bit processes alike. It runs in
 * the calling task. Only syscall.c includes this.
 */
#ifndef TW_SOURCES_SYSCALL_ARGUMENTS_H
#define TW_SOURCES_SYSCALL_ARGUMENTS_H

#include <asm/syscall.h>
#include <linux/compat.h>
#include <linux/ipc.h>
#include <linux/sched/task_stack.h>

#include "arch/contract.h"
#include "core/source.h"
#include "script/memory.h"
#include "syscall.h"

/* Numbers in 32-bit processes. */
#define TW_32_EXIT 1
#define TW_32_EXECVE 11
#define TW_32_SOCKETCALL 102
#define TW_32_IPC 117
#define TW_32_SIGRETURN 119
#define TW_32_RT_SIGRETURN 173

static __always_inline bool tw_is_socketcall(bool is_32_bit, unsigned int number)
{
	return TW_ARCH_HAS_SOCKETCALL && unlikely(is_32_bit) && number == TW_32_SOCKETCALL;
}

static __always_inline bool tw_is_ipc(bool is_32_bit, unsigned int number)
{
	return TW_ARCH_HAS_SOCKETCALL && unlikely(is_32_bit) && number == TW_32_IPC;
}

/* Which of ipc()'s registers holds each argument of the call that it stands for. */
static const u8 tw_ipc_registers[SHMCTL + 1][TW_SYSCALL_ARGS] = {
	[SEMOP] = { 1, 4, 2 },	   [SEMGET] = { 1, 2, 3 },
	[SEMCTL] = { 1, 2, 3, 4 }, [SEMTIMEDOP] = { 1, 4, 2, 5 },
	[MSGSND] = { 1, 4, 2, 3 }, [MSGRCV] = { 1, 4, 2, 5, 3 },
	[MSGGET] = { 1, 2 },	   [MSGCTL] = { 1, 2, 4 },
	[SHMAT] = { 1, 4, 2 },	   [SHMDT] = { 4 },
	[SHMGET] = { 1, 2, 3 },	   [SHMCTL] = { 1, 2, 4 },
};

/* Where in memory the argument is, or 0. The first version of msgrcv has two there. */
static ulong tw_ipc_address(u32 call, u32 pointer, int position)
{
	return call == MSGRCV && position % 2 ? pointer + position / 2 * sizeof(u32) : 0;
}

static bool tw_ipc_arguments(u32 *words, const ulong *args, int call)
{
	for (int i = 0; i < TW_SYSCALL_ARGS - 1; i++) {
		ulong address = tw_ipc_address(args[0], args[4], i);

		words[i] = args[tw_ipc_registers[call][i]];
		if (address && !tw_copy_user(&words[i], address, sizeof(u32)))
			return false;
	}
	return true;
}

/* Puts a 32-bit process's arguments as a 64-bit one would have passed them. */
static noinline bool tw_widen_arguments(const struct tw_syscall_site *site, ulong *args,
					long number)
{
	u32 words[TW_SYSCALL_ARGS + 1] = {};
	int next = 0;

	for (int i = 0; i < TW_SYSCALL_ARGS; i++)
		words[i] = args[i];
	/* socketcall() has them in memory. */
	if ((tw_is_socketcall(true, number) && site->socket_call &&
	     !tw_copy_user(words, words[1], DIV_ROUND_UP(fls64(site->kinds), 8) * sizeof(u32))) ||
	    (tw_is_ipc(true, number) && site->ipc_call &&
	     !tw_ipc_arguments(words, args, site->ipc_call))) {
		atomic_long_inc(&tw_state.missed);
		return false;
	}
	for (int i = 0; i < TW_SYSCALL_ARGS && next < TW_SYSCALL_ARGS; i++) {
		enum tw_syscall_kind kind = tw_syscall_kind(site, i);

		if (tw_kind_is_wide(kind)) {
			args[i] = words[next] | (u64)words[next + 1] << 32;
			next += 2;
		} else if (kind == TW_KIND_padding) {
			args[i] = 0;
		} else if (tw_syscall_storage(site, i) == TW_AS_LONG) {
			args[i] = (s32)words[next++];
		} else {
			args[i] = words[next++];
		}
	}
	return true;
}

static __always_inline bool tw_clone_is_backwards(const struct tw_syscall_site *site,
						  bool is_32_bit)
{
	return (is_32_bit || TW_ARCH_CLONE_IS_BACKWARDS) &&
	       tw_syscall_kind(site, 3) == TW_KIND_child_tid;
}

/* Returns false, and counts a miss, if the arguments cannot be read. */
static __always_inline bool tw_describe_call(ulong *args, const struct tw_syscall_site *site,
					     struct pt_regs *regs, long number, bool is_32_bit)
{
	syscall_get_arguments(current, regs, args);
	if (unlikely(is_32_bit) && !tw_widen_arguments(site, args, number))
		return false;
	if (unlikely(tw_clone_is_backwards(site, is_32_bit)))
		swap(args[3], args[4]);
	args[TW_SYSCALL_NUMBER] = number;
	args[TW_SYSCALL_SITE] = (ulong)site;
	return true;
}

long tw_syscall_is_32_bit(struct tw_context *c)
{
	return tw_arch_syscall_is_32_bit();
}

long tw_syscall_registers(struct tw_context *c)
{
	return (long)task_pt_regs(current);
}

long tw_syscall_value_set(struct tw_context *c, long position, long value)
{
	const struct tw_syscall_site *site = tw_syscall_site(c);
	struct pt_regs *regs = task_pt_regs(current);
	bool is_32_bit = tw_arch_syscall_is_32_bit();
	long at = position;

	((ulong *)c->args)[position] = value;
	if (position == TW_SYSCALL_RESULT) {
		syscall_set_return_value(current, regs, 0, value);
		return value;
	}
	if (tw_is_socketcall(is_32_bit, c->args[TW_SYSCALL_NUMBER]) && site->socket_call)
		return tw_write_user(
			c, (u32)*tw_arch_syscall_argument(regs, 1, true) + position * sizeof(u32),
			sizeof(u32), value);
	if (tw_is_ipc(is_32_bit, c->args[TW_SYSCALL_NUMBER]) && site->ipc_call) {
		ulong address = tw_ipc_address(*tw_arch_syscall_argument(regs, 0, true),
					       *tw_arch_syscall_argument(regs, 4, true), position);

		if (address)
			return tw_write_user(c, address, sizeof(u32), value);
		at = tw_ipc_registers[site->ipc_call][position];
	}
	for (int i = 0; is_32_bit && i < position; i++)
		at += tw_kind_is_wide(tw_syscall_kind(site, i)) -
		      (tw_syscall_kind(site, i) == TW_KIND_padding);
	if (position >= 3 && position <= 4 && tw_clone_is_backwards(site, is_32_bit))
		at = 7 - position;
	tw_arch_syscall_argument_set(regs, at, is_32_bit, value);
	if (is_32_bit && tw_kind_is_wide(tw_syscall_kind(site, position)))
		tw_arch_syscall_argument_set(regs, at + 1, true, (ulong)value >> 32);
	return value;
}

#endif
