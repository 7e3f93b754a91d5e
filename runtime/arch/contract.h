/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each architecture's file defines. All of it runs in any context, unless a comment says
 * otherwise. doc/architecture.md has the checklist for a port.
 *
 * Registers
 *   TW_ARCH_REGISTERS(R)       its rows in shared/registers.h
 *   TW_ARCH_ARGUMENT_COUNT     of a function's arguments that are in registers
 *   TW_ARCH_HAS_REGPARM        whether code may have been compiled to pass another number there
 *   TW_ARCH_CALL_PUSHES        whether a call puts its return address on the stack
 *   TW_ARCH_KNOWS_32_BIT       whether 32-bit programs' arguments, frames and system calls are known
 *   TW_ARCH_DWARF_STACK        the stack pointer's number
 *   TW_ARCH_DWARF_FRAME        the frame pointer's
 *   TW_ARCH_DWARF_SAVED        those that a struct tw_user_rule follows
 *   TW_ARCH_THREAD_VECTOR      from the thread pointer to glibc's vector of thread-local blocks
 *
 * Memory
 *   TW_ARCH_DEVICES_BELOW  the direct map has no device from this physical address on
 *
 * Kprobes
 *   TW_ARCH_ENTRY_LENGTH             how far into a function a probe on its entry may seem to be
 *   TW_ARCH_KPROBE_ADVANCE           what a handler finds added to the probed address
 *   TW_ARCH_KPROBE_DECODES_FUNCTION  whether registering one may read all its function
 *
 * Uprobes
 *   TW_ARCH_STEP_SAMPLES  the bytes of a function that runs an instruction of each enum tw_step_class, in order
 *   TW_ARCH_STEP_OFFSETS  where those are, and where the one after them is
 *
 * System calls
 *   TW_ARCH_SYSCALL_NUMBERS(...)  { native, 32-bit }, from the columns of shared/syscall_table.def
 *   TW_ARCH_SYSCALL_FLAGS         bits that may be set in a number, and leave it the same call
 *   TW_ARCH_32_EXIT_GROUP, TW_ARCH_32_EXECVEAT  their numbers in 32-bit programs
 *   TW_ARCH_HAS_SOCKETCALL        whether those have socketcall() and ipc()
 *   TW_ARCH_CLONE_IS_BACKWARDS    whether the native clone() has its TLS before the child's id
 *   TW_ARCH_EXEC_IS_RENUMBERED    whether an exec returns with the new program's number for it
 *   TW_ARCH_PRCTL_CODES(ROW)      "ROW(CODE)," for each of arch_prctl()
 *   TW_ARCH_MMAP_FLAGS(ROW), TW_ARCH_PTRACE_REQUESTS(ROW)   likewise, those of its own
 */
#ifndef TW_ARCH_CONTRACT_H
#define TW_ARCH_CONTRACT_H

#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/timex.h>
#include <linux/uaccess.h>

#include "shared/registers.h"
#include "shared/stepping.h"

/* Whether @regs are those of a 32-bit program. */
static inline bool tw_arch_is_32_bit(struct pt_regs *regs);

/* Where @regs have a function's argument. @index counts from 0, and is below their number. */
static inline unsigned int tw_arch_argument_offset(struct pt_regs *regs, long index);

/* The same in 64-bit Go code; -1 if the argument is not in a register. */
static inline int tw_arch_go_argument_offset(long index);

/* What tells one call in progress from another, from @regs at a kernel function's entry or return. */
static inline unsigned long tw_arch_frame_of_call(struct pt_regs *regs, bool has_returned);

/* For @regs at the entry of a kernel function, and as it was before any return probe replaced it. */
static inline unsigned long tw_arch_return_address_at_entry(struct pt_regs *regs);

/* A return address from a user stack, without any signature. */
static inline unsigned long tw_arch_user_code_address(unsigned long word);

/* The next six run in a uprobe, and may sleep. This one at a function's entry or return; 0 if it fails. */
static inline unsigned long tw_arch_user_return_address(struct pt_regs *regs);

/* At @address: whether the thread came there by returning from the call that began with @stack. */
static inline bool tw_arch_user_has_returned(struct pt_regs *regs, unsigned long stack,
					     unsigned long address);

/* @condition is that of the translator's struct instruction. */
static inline bool tw_arch_branch_is_taken(struct pt_regs *regs, unsigned int condition);

/* In Go code: one of two guesses at the running goroutine. */
static inline unsigned long tw_arch_goroutine(struct pt_regs *regs, bool is_second_guess);

/* At longjmp()'s entry: the stack pointer that it goes on with; or 0. */
static inline unsigned long tw_arch_long_jump_stack(struct pt_regs *regs);

/* From @code, of TW_CODE_ROOM bytes, to the first place for a uprobe that only nops lead to; or -1. */
static inline int tw_arch_distance_to_probe(struct pt_regs *regs, const unsigned char *code);

/* Of the instruction that starts with the four bytes at @code. */
static inline enum tw_step_class tw_arch_step_class(const unsigned char *code);

/* Runs a loop of two instructions, one of them a branch, @rounds times; that is at least 1. */
static inline void tw_arch_spin(unsigned long rounds);

/* In a uprobe: a word of the process's size; 0 if it cannot be read. */
static inline unsigned long tw_user_word(struct pt_regs *regs, unsigned long address)
{
	unsigned long word = 0;

	return copy_from_user(&word, (const void __user *)address,
			      tw_arch_is_32_bit(regs) ? 4 : 8) ?
		       0 :
		       word;
}

/* Interrupts off, in a user thread: its thread pointer, and the low bits of a vector register. */
static inline long tw_arch_thread_pointer(void);
static inline long tw_arch_float_register(long number);

/* Whether the range is the kernel's, so that reading it can at worst fault. */
static inline bool tw_arch_is_kernel_range(unsigned long address, unsigned long size);

/* Whether a kernel address is mapped, and not to a device. */
static inline bool tw_arch_page_is_memory(unsigned long address);

/* Interrupts off: the same for an address of the current process. */
static inline bool tw_arch_user_page_is_memory(unsigned long address);

/* In an NMI that came at @regs: whether task_pt_regs() are those of this entry to the kernel. */
static inline bool tw_arch_user_registers_are_saved(struct pt_regs *regs);

/* A count that rises about as fast as a CPU's clock. */
static inline u64 tw_arch_cycles(void);

/* In the calling task. */
static inline bool tw_arch_syscall_is_32_bit(void);
static inline unsigned long *tw_arch_syscall_argument(struct pt_regs *regs, long index,
						      bool is_32_bit);
static inline void tw_arch_syscall_argument_set(struct pt_regs *regs, long index, bool is_32_bit,
						unsigned long value);

struct tw_kernel_walk {
	bool (*visit)(struct tw_kernel_walk *walk,
		      unsigned long address); /* says whether to go on */
	bool (*is_function_entry)(struct tw_kernel_walk *walk, unsigned long address);
};

/*
 * Preemption off. Visits @pc and its callers, from @regs; or with NULL, from here. Return addresses
 * are as they were before any return probe replaced them.
 */
static inline void tw_arch_walk_stack(struct tw_kernel_walk *walk, struct pt_regs *regs,
				      unsigned long pc);

/* The same for another task; nothing if it is running. */
static inline void tw_arch_walk_task(struct tw_kernel_walk *walk, struct task_struct *task);

#if defined(CONFIG_X86_64)
#include "x86_64.h"
#elif defined(CONFIG_ARM64)
#include "arm64.h"
#else
#error "Tapwright has no port to this architecture"
#endif

#define TW_CHECK_OFFSET(name, member, at, ...) \
	static_assert(offsetof(struct pt_regs, member) == (at));
TW_ARCH_REGISTERS(TW_CHECK_OFFSET)

#endif
