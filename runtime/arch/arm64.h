/* SPDX-License-Identifier: GPL-2.0-or-later */
/* arm64. contract.h says what each name means. */
#ifndef TW_ARCH_ARM64_H
#define TW_ARCH_ARM64_H

#include <linux/stacktrace.h>

#include "compat/kretprobes.h"

#define TW_ARCH_REGISTERS TW_ARM64_REGISTERS
#define TW_ARCH_ARGUMENT_COUNT 8
#define TW_ARCH_HAS_REGPARM false
#define TW_ARCH_CALL_PUSHES false
#define TW_ARCH_KNOWS_32_BIT false
#define TW_ARCH_DWARF_STACK TW_ARM64_DWARF(sp)
#define TW_ARCH_DWARF_FRAME TW_ARM64_DWARF(x29)
#define TW_ARCH_DWARF_SAVED TW_ARM64_SAVED
#define TW_ARCH_THREAD_VECTOR 0

#define TW_ARCH_DEVICES_BELOW 0

#define TW_ARCH_ENTRY_LENGTH 0
#define TW_ARCH_KPROBE_ADVANCE 0
#define TW_ARCH_KPROBE_DECODES_FUNCTION false

/* mov, stp, nop, b, bl; ldp, ret; and the ret that is called */
#define TW_ARCH_STEP_SAMPLES                                                               \
	"\xe9\x03\x1e\xaa\xfd\x7b\xbf\xa9\x1f\x20\x03\xd5\x01\x00\x00\x14\x03\x00\x00\x94" \
	"\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6\xc0\x03\x5f\xd6"
#define TW_ARCH_STEP_OFFSETS 0, 4, 8, 12, 16, 28, 20

#define TW_ARCH_SYSCALL_NUMBERS(x86_64, arm64, i386) \
	{                                            \
		arm64, -1                            \
	}
#define TW_ARCH_SYSCALL_FLAGS 0
#define TW_ARCH_32_EXIT_GROUP 248
#define TW_ARCH_32_EXECVEAT 387
#define TW_ARCH_HAS_SOCKETCALL false
#define TW_ARCH_CLONE_IS_BACKWARDS true
#define TW_ARCH_EXEC_IS_RENUMBERED false
#define TW_ARCH_PRCTL_CODES(ROW)
#define TW_ARCH_MMAP_FLAGS(ROW)
#define TW_ARCH_PTRACE_REQUESTS(ROW) ROW(PTRACE_SYSEMU), ROW(PTRACE_SYSEMU_SINGLESTEP),

#define TW_FRAMES_AT_ONCE 24
#define TW_FRAMES_MAX 512

static inline bool tw_arch_is_32_bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

static inline unsigned int tw_arch_argument_offset(struct pt_regs *regs, long index)
{
	static const unsigned char offsets[] = { TW_ARM64_ARGUMENTS };

	return offsets[index];
}

static inline int tw_arch_go_argument_offset(long index)
{
	return index < 16 ? TW_ARM64(x0) + 8 * index : -1;
}

static inline unsigned long tw_arch_frame_of_call(struct pt_regs *regs, bool has_returned)
{
	return frame_pointer(regs);
}

/* The top bits may hold a pointer authentication code. */
static inline unsigned long tw_kernel_code_address(unsigned long word)
{
	return word | -(1UL << VA_BITS_MIN);
}

static inline unsigned long tw_arch_return_address_at_entry(struct pt_regs *regs)
{
	return tw_kernel_code_address(
		tw_unreplaced_return(current, tw_kernel_code_address(procedure_link_pointer(regs)),
				     frame_pointer(regs)));
}

static inline unsigned long tw_arch_user_code_address(unsigned long word)
{
	return word & (BIT(min_t(int, vabits_actual, 48)) - 1);
}

static inline unsigned long tw_arch_user_return_address(struct pt_regs *regs)
{
	return tw_arch_user_code_address(procedure_link_pointer(regs));
}

static inline bool tw_arch_user_has_returned(struct pt_regs *regs, unsigned long stack,
					     unsigned long address)
{
	return tw_arch_user_return_address(regs) == address;
}

static inline bool tw_condition_holds(unsigned long state, unsigned int code)
{
	bool negative = state & PSR_N_BIT, zero = state & PSR_Z_BIT;
	bool carry = state & PSR_C_BIT, overflow = state & PSR_V_BIT;
	const bool holds[] = { zero,
			       carry,
			       negative,
			       overflow,
			       carry && !zero,
			       negative == overflow,
			       !zero && negative == overflow };

	return code / 2 >= ARRAY_SIZE(holds) || holds[code / 2] != (code & 1);
}

/* The condition is the instruction itself. */
static inline bool tw_arch_branch_is_taken(struct pt_regs *regs, unsigned int code)
{
	unsigned long value = pt_regs_read_reg(regs, code & 31);
	bool if_set = code >> 24 & 1;

	if ((code & 0xff000000) == 0x54000000) /* b.cond */
		return tw_condition_holds(regs->pstate, code & 15);
	if ((code & 0x7e000000) == 0x34000000) /* cbz, cbnz */
		return !!(code >> 31 ? value : (u32)value) == if_set;
	if ((code & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return (value >> ((code >> 26 & 32) | (code >> 19 & 31)) & 1) == if_set;
	return true;
}

static inline unsigned long tw_arch_goroutine(struct pt_regs *regs, bool is_second_guess)
{
	return regs->regs[28];
}

/* It is not needed, since the link register shows how a thread came to a return address. */
static inline unsigned long tw_arch_long_jump_stack(struct pt_regs *regs)
{
	return 0;
}

static inline int tw_arch_distance_to_probe(struct pt_regs *regs, const unsigned char *code)
{
	return tw_arm64_step_refusal(code) ? -1 : 0;
}

/* Loads from near the program counter are emulated as branches are. */
static inline enum tw_step_class tw_arch_step_class(const unsigned char *code)
{
	u32 word = code[0] | code[1] << 8 | code[2] << 16 | (u32)code[3] << 24;

	if ((word & 0xffc003e0) == 0xa98003e0)
		return TW_STEP_PUSH;
	if (word == 0xd503201f)
		return TW_STEP_NOP;
	if ((word & 0xfc000000) == 0x94000000)
		return TW_STEP_CALL;
	if ((word & 0xfe000000) == 0xd6000000)
		return TW_STEP_RETURN;
	if ((word & 0xfc000000) == 0x14000000 || (word & 0x7c000000) == 0x34000000 ||
	    (word & 0xff000000) == 0x54000000 || (word & 0x1f000000) == 0x10000000 ||
	    (word & 0x3b000000) == 0x18000000)
		return TW_STEP_BRANCH;
	return TW_STEP_OTHER;
}

static inline void tw_arch_spin(unsigned long rounds)
{
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
}

static inline long tw_arch_thread_pointer(void)
{
	return (long)read_sysreg(tpidr_el0);
}

/* The translator asks for none. */
static inline long tw_arch_float_register(long number)
{
	return 0;
}

#define TW_PAR_OUTER_ATTRIBUTES GENMASK(63, 60) /* 0 for a device */
#define TW_PAR_OUTER_UNCACHED BIT(62) /* as a frame buffer is */

static __always_inline bool tw_arch_is_kernel_range(unsigned long address, unsigned long size)
{
	return address >= PAGE_OFFSET && address + size >= address;
}

/* Asks the MMU. The interrupted code may be about to read an answer of its own, so that is kept. */
static inline bool tw_translates_to_memory(unsigned long address, bool as_user)
{
	u64 earlier, answer, attributes;
	unsigned long flags;

	local_irq_save(flags);
	earlier = read_sysreg_par();
	if (as_user)
		asm volatile("at s1e0r, %0" : : "r"(address));
	else
		asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	answer = read_sysreg_par();
	write_sysreg(earlier, par_el1);
	local_irq_restore(flags);
	attributes = answer & TW_PAR_OUTER_ATTRIBUTES;
	return !(answer & SYS_PAR_EL1_F) && attributes && attributes != TW_PAR_OUTER_UNCACHED;
}

static inline bool tw_arch_page_is_memory(unsigned long address)
{
	return tw_translates_to_memory(address, false);
}

static inline bool tw_arch_user_page_is_memory(unsigned long address)
{
	bool is_memory;

	/* Some CPUs have the process's tables in place only between these two. */
	uaccess_ttbr0_enable();
	is_memory = tw_translates_to_memory(address, true);
	uaccess_ttbr0_disable();
	return is_memory;
}

/* An exception's entry masks every interrupt until it has saved them. */
static inline bool tw_arch_user_registers_are_saved(struct pt_regs *regs)
{
	return true;
}

/* The only counter ticks at 25 MHz to 1 GHz, so this is in about nanoseconds. */
static inline u64 tw_arch_cycles(void)
{
	return get_cycles() * max(DIV_ROUND_CLOSEST(1000000000U, arch_timer_get_cntfrq() ?: 1), 1U);
}

static __always_inline bool tw_arch_syscall_is_32_bit(void)
{
	return is_compat_task();
}

static inline unsigned long *tw_arch_syscall_argument(struct pt_regs *regs, long index,
						      bool is_32_bit)
{
	return (unsigned long *)&regs->regs[index];
}

static inline void tw_arch_syscall_argument_set(struct pt_regs *regs, long index, bool is_32_bit,
						unsigned long value)
{
	regs->regs[index] = value;
	if (!index)
		regs->orig_x0 = value;
}

/* Follows frame records by hand. Another task may wake, so no record is trusted. */
static inline void tw_walk_records(struct tw_kernel_walk *walk, struct task_struct *task,
				   unsigned long frame)
{
	struct {
		unsigned long frame, address;
	} record;

	for (int i = 0; i < TW_FRAMES_MAX; i++, frame = record.frame) {
		unsigned long address;

		if (!IS_ALIGNED(frame, sizeof(long)) ||
		    !tw_arch_is_kernel_range(frame, sizeof(record)) ||
		    !tw_arch_page_is_memory(frame) ||
		    copy_from_kernel_nofault(&record, (void *)frame, sizeof(record)) ||
		    !record.address)
			return;
		address = tw_unreplaced_return(task, tw_kernel_code_address(record.address),
					       record.frame);
		if (!walk->visit(walk, tw_kernel_code_address(address)))
			return;
	}
}

/* At its entry, a function has not yet put its return address in a frame. */
static inline bool tw_walk_innermost(struct tw_kernel_walk *walk, struct pt_regs *regs,
				     unsigned long pc)
{
	if (!walk->visit(walk, pc))
		return false;
	return !walk->is_function_entry(walk, pc) ||
	       walk->visit(walk, tw_arch_return_address_at_entry(regs));
}

/* No exported unwinder starts from registers, so walk from here until their place comes by. */
static inline void tw_walk_unwinder(struct tw_kernel_walk *walk, struct pt_regs *regs,
				    unsigned long pc)
{
	unsigned long frames[TW_FRAMES_AT_ONCE];
	unsigned int count = TW_FRAMES_AT_ONCE;
	bool started = !regs;

	for (unsigned int skip = 0; count == TW_FRAMES_AT_ONCE && skip < TW_FRAMES_MAX;
	     skip += count) {
		count = stack_trace_save(frames, TW_FRAMES_AT_ONCE, skip);
		for (unsigned int i = 0; i < count; i++) {
			if (started && !walk->visit(walk, frames[i]))
				return;
			if (started || frames[i] != pc)
				continue;
			started = true;
			if (!tw_walk_innermost(walk, regs, pc))
				return;
		}
	}
	if (!started && tw_walk_innermost(walk, regs, pc))
		tw_walk_records(walk, current, frame_pointer(regs));
}

static inline void tw_arch_walk_stack(struct tw_kernel_walk *walk, struct pt_regs *regs,
				      unsigned long pc)
{
	if (!TW_RETURNS_NEED_NOTES)
		tw_walk_unwinder(walk, regs, pc);
	else if (!regs)
		tw_walk_records(walk, current, (unsigned long)__builtin_frame_address(0));
	else if (tw_walk_innermost(walk, regs, pc))
		tw_walk_records(walk, current, frame_pointer(regs));
}

static inline void tw_arch_walk_task(struct tw_kernel_walk *walk, struct task_struct *task)
{
	if (!READ_ONCE(task->on_cpu) &&
	    walk->visit(walk, tw_kernel_code_address(thread_saved_pc(task))))
		tw_walk_records(walk, task, thread_saved_fp(task));
}

#endif
