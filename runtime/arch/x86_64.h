/* SPDX-License-Identifier: GPL-2.0-or-later */
/* x86-64, and 32-bit x86 programs on it. contract.h says what each name means. */
#ifndef TW_ARCH_X86_64_H
#define TW_ARCH_X86_64_H

#include <asm/desc.h>
#include <asm/prctl.h>
#include <asm/unwind.h>
#include <linux/sched/task_stack.h>

#include "compat/fpu.h"
#include "compat/kretprobes.h"

#define TW_ARCH_REGISTERS TW_X86_64_REGISTERS
#define TW_ARCH_ARGUMENT_COUNT 6
#define TW_ARCH_HAS_REGPARM true
#define TW_ARCH_CALL_PUSHES true
#define TW_ARCH_KNOWS_32_BIT true
#define TW_ARCH_DWARF_STACK TW_X86_64_DWARF(rsp)
#define TW_ARCH_DWARF_FRAME TW_X86_64_DWARF(rbp)
#define TW_ARCH_DWARF_SAVED TW_X86_64_SAVED
#define TW_ARCH_THREAD_VECTOR 8

#define TW_ARCH_DEVICES_BELOW (1UL << 20) /* the ISA range is always mapped */

#define TW_ARCH_ENTRY_LENGTH 8 /* a landing pad, and all but a byte of an ftrace call */
#define TW_ARCH_KPROBE_ADVANCE 1
#define TW_ARCH_KPROBE_DECODES_FUNCTION IS_ENABLED(CONFIG_OPTPROBES)

/* mov, push, nop, jmp, call; pop, ret; and the ret that is called */
#define TW_ARCH_STEP_SAMPLES "\x48\x89\xc0\x55\x90\xeb\x00\xe8\x02\x00\x00\x00\x5d\xc3\xc3"
#define TW_ARCH_STEP_OFFSETS 0, 3, 4, 5, 7, 14, 12

#define TW_ARCH_SYSCALL_NUMBERS(x86_64, arm64, i386) \
	{                                            \
		x86_64, i386                         \
	}
#define TW_ARCH_SYSCALL_FLAGS 0x40000000 /* x32's */
#define TW_ARCH_32_EXIT_GROUP 252
#define TW_ARCH_32_EXECVEAT 358
#define TW_ARCH_HAS_SOCKETCALL true
#define TW_ARCH_CLONE_IS_BACKWARDS false
#define TW_ARCH_EXEC_IS_RENUMBERED true
#define TW_ARCH_PRCTL_CODES(ROW) \
	ROW(ARCH_SET_GS), ROW(ARCH_SET_FS), ROW(ARCH_GET_FS), ROW(ARCH_GET_GS),
#define TW_ARCH_MMAP_FLAGS(ROW) ROW(MAP_32BIT),
#define TW_ARCH_PTRACE_REQUESTS(ROW)                                                              \
	ROW(PTRACE_GETREGS), ROW(PTRACE_SETREGS), ROW(PTRACE_GETFPREGS), ROW(PTRACE_SETFPREGS),   \
		ROW(PTRACE_GETFPXREGS), ROW(PTRACE_SETFPXREGS), ROW(PTRACE_OLDSETOPTIONS),        \
		ROW(PTRACE_GET_THREAD_AREA), ROW(PTRACE_SET_THREAD_AREA), ROW(PTRACE_ARCH_PRCTL), \
		ROW(PTRACE_SYSEMU), ROW(PTRACE_SYSEMU_SINGLESTEP), ROW(PTRACE_SINGLEBLOCK),

#define TW_NOP_CALL_LENGTH 5
#define TW_LONG_JUMP_MAX (64UL << 20) /* further is to another stack */

static inline bool tw_arch_is_32_bit(struct pt_regs *regs)
{
	return user_mode(regs) && !user_64bit_mode(regs);
}

static inline unsigned int tw_arch_argument_offset(struct pt_regs *regs, long index)
{
	static const unsigned char native[] = { TW_X86_64_ARGUMENTS };
	static const unsigned char regparm[] = { TW_X86_64(rax), TW_X86_64(rdx), TW_X86_64(rcx) };

	return tw_arch_is_32_bit(regs) ? regparm[index] : native[index];
}

static inline int tw_arch_go_argument_offset(long index)
{
	static const unsigned char offsets[] = { TW_X86_64(rax), TW_X86_64(rbx), TW_X86_64(rcx),
						 TW_X86_64(rdi), TW_X86_64(rsi), TW_X86_64(r8),
						 TW_X86_64(r9),	 TW_X86_64(r10), TW_X86_64(r11) };

	return index < ARRAY_SIZE(offsets) ? offsets[index] : -1;
}

static inline unsigned long tw_arch_frame_of_call(struct pt_regs *regs, bool has_returned)
{
	return regs->sp - has_returned * sizeof(long);
}

static inline unsigned long tw_arch_return_address_at_entry(struct pt_regs *regs)
{
	return tw_unreplaced_return(current, *(const unsigned long *)regs->sp, regs->sp);
}

static inline unsigned long tw_arch_user_code_address(unsigned long word)
{
	return word;
}

static inline unsigned long tw_arch_user_return_address(struct pt_regs *regs)
{
	return tw_user_word(regs, regs->sp);
}

/* Any later call would have written over it. The kernel may turn a probed nop into such a call. */
static inline bool tw_arch_user_has_returned(struct pt_regs *regs, unsigned long stack,
					     unsigned long address)
{
	unsigned long left = tw_user_word(regs, stack);

	return left == address || left == address + TW_NOP_CALL_LENGTH;
}

static inline bool tw_arch_branch_is_taken(struct pt_regs *regs, unsigned int condition)
{
	bool carry = regs->flags & X86_EFLAGS_CF, zero = regs->flags & X86_EFLAGS_ZF;
	bool sign = regs->flags & X86_EFLAGS_SF, overflow = regs->flags & X86_EFLAGS_OF;
	const bool holds[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       regs->flags & X86_EFLAGS_PF,
			       sign != overflow,
			       zero || sign != overflow };

	return condition >= TW_X86_ALWAYS || holds[condition / 2] != (condition & 1);
}

static inline unsigned long tw_user_thread_base(struct pt_regs *regs)
{
	unsigned int entry;

	if (!tw_arch_is_32_bit(regs))
		return tw_arch_thread_pointer();
	savesegment(gs, entry);
	entry = (entry >> 3) - GDT_ENTRY_TLS_MIN;
	return entry < GDT_ENTRY_TLS_ENTRIES ? get_desc_base(&current->thread.tls_array[entry]) : 0;
}

/* Assembly code, and 32-bit code, have it only in the thread's first variable. */
static inline unsigned long tw_arch_goroutine(struct pt_regs *regs, bool is_second_guess)
{
	if (!is_second_guess)
		return tw_arch_is_32_bit(regs) ? 0 : regs->r14;
	return tw_user_word(regs, tw_user_thread_base(regs) - (tw_arch_is_32_bit(regs) ? 4 : 8));
}

/* musl keeps it as it is. glibc rotates it, after mixing in a word of the thread's header. */
static inline unsigned long tw_arch_long_jump_stack(struct pt_regs *regs)
{
	unsigned long base = tw_user_thread_base(regs), kept, unmixed;

	if (tw_arch_is_32_bit(regs)) {
		kept = tw_user_word(regs, tw_user_word(regs, regs->sp + 4) + 4 * 4);
		unmixed = ror32(kept, 9) ^ tw_user_word(regs, base + 0x18);
	} else {
		kept = tw_user_word(regs, regs->di + 6 * 8);
		unmixed = ror64(kept, 17) ^ tw_user_word(regs, base + 0x30);
	}
	if (unmixed - regs->sp < TW_LONG_JUMP_MAX)
		return unmixed;
	return kept - regs->sp < TW_LONG_JUMP_MAX ? kept : 0;
}

/* The longest nops have a segment prefix. */
static inline int tw_arch_distance_to_probe(struct pt_regs *regs, const unsigned char *code)
{
	static const unsigned char long_nop[] = { 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0 };
	int distance = 0;

	while (distance < TW_X86_LENGTH_MAX - sizeof(long_nop) && code[distance] == 0x66)
		distance++;
	distance = memcmp(code + distance, long_nop, sizeof(long_nop)) ?
			   0 :
			   distance + sizeof(long_nop);
	return tw_x86_step_refusal(code + distance, !tw_arch_is_32_bit(regs)) ? -1 : distance;
}

static inline enum tw_step_class tw_arch_step_class(const unsigned char *code)
{
	if ((code[*code == 0x41] & 0xf8) == 0x50)
		return TW_STEP_PUSH;
	if (*code == 0x90)
		return TW_STEP_NOP;
	if (*code == 0xe9 || *code == 0xeb || (*code & 0xf0) == 0x70 ||
	    (*code == 0x0f && (code[1] & 0xf0) == 0x80))
		return TW_STEP_BRANCH;
	if (*code == 0xe8)
		return TW_STEP_CALL;
	return *code == 0xc2 || *code == 0xc3 ? TW_STEP_RETURN : TW_STEP_OTHER;
}

static inline void tw_arch_spin(unsigned long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

static inline long tw_arch_thread_pointer(void)
{
	return (long)__rdmsr(MSR_FS_BASE);
}

static inline long tw_saved_float_register(long number)
{
	const union fpregs_state *saved = tw_saved_fpu_registers(current);

	/* XSAVE leaves out registers that are all zero. */
	if (cpu_feature_enabled(X86_FEATURE_XSAVE) &&
	    !(saved->xsave.header.xfeatures & XFEATURE_MASK_SSE))
		return 0;
	return saved->fxsave.xmm_space[4 * number] | (long)saved->fxsave.xmm_space[4 * number + 1]
							     << 32;
}

#define TW_READ_XMM(n)                                              \
	case n:                                                     \
		asm volatile("movq %%xmm" #n ", %0" : "=r"(value)); \
		break

/* With interrupts off, the registers stay where they are: in the CPU, or saved in the task. */
static inline long tw_arch_float_register(long number)
{
	long value = 0;

	if (test_thread_flag(TIF_NEED_FPU_LOAD))
		return tw_saved_float_register(number);
	switch (number) {
		TW_READ_XMM(0);
		TW_READ_XMM(1);
		TW_READ_XMM(2);
		TW_READ_XMM(3);
		TW_READ_XMM(4);
		TW_READ_XMM(5);
		TW_READ_XMM(6);
		TW_READ_XMM(7);
		TW_READ_XMM(8);
		TW_READ_XMM(9);
		TW_READ_XMM(10);
		TW_READ_XMM(11);
		TW_READ_XMM(12);
		TW_READ_XMM(13);
		TW_READ_XMM(14);
		TW_READ_XMM(15);
	}
	return value;
}

/* x86 WARNs about a non-canonical address. */
static __always_inline bool tw_arch_is_kernel_range(unsigned long address, unsigned long size)
{
	return address >= -(1UL << __VIRTUAL_MASK_SHIFT) && address < VSYSCALL_ADDR &&
	       size <= VSYSCALL_ADDR - address;
}

/* Devices are mapped with caching turned off. */
static inline bool tw_entry_is_of_memory(unsigned long entry)
{
	return (entry & (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT)) == _PAGE_PRESENT;
}

static inline bool tw_arch_page_is_memory(unsigned long address)
{
	unsigned int level;
	const pte_t *place = lookup_address(address, &level);
	pte_t entry = place ? READ_ONCE(*place) : __pte(0);
	unsigned long inside = page_level_size(level) - 1;
	unsigned long physical = (PFN_PHYS(pte_pfn(entry)) & ~inside) | (address & inside);

	return tw_entry_is_of_memory(pte_flags(entry)) && physical >= TW_ARCH_DEVICES_BELOW &&
	       pfn_valid(PHYS_PFN(physical));
}

static inline bool tw_arch_user_page_is_memory(unsigned long address)
{
	pgd_t top = READ_ONCE(*pgd_offset(current->mm, address));
	p4d_t fourth;
	pud_t upper;
	pmd_t middle;

	if (!(pgd_flags(top) & _PAGE_PRESENT))
		return false;
	fourth = READ_ONCE(*p4d_offset(&top, address));
	if (!(p4d_flags(fourth) & _PAGE_PRESENT))
		return false;
	upper = READ_ONCE(*pud_offset(&fourth, address));
	if ((pud_flags(upper) & (_PAGE_PRESENT | _PAGE_PSE)) != _PAGE_PRESENT)
		return tw_entry_is_of_memory(pud_flags(upper));
	middle = READ_ONCE(*pmd_offset(&upper, address));
	if ((pmd_flags(middle) & (_PAGE_PRESENT | _PAGE_PSE)) != _PAGE_PRESENT)
		return tw_entry_is_of_memory(pmd_flags(middle));
	return tw_entry_is_of_memory(pte_flags(READ_ONCE(*pte_offset_kernel(&middle, address))));
}

/* While they are being pushed or popped, the stack pointer is among them or not the kernel's yet. */
static inline bool tw_arch_user_registers_are_saved(struct pt_regs *regs)
{
	if (user_mode(regs) || hardirq_count() > HARDIRQ_OFFSET || in_serving_softirq())
		return true;
	return regs->sp >= (unsigned long)current->stack &&
	       regs->sp <= (unsigned long)task_pt_regs(current);
}

static inline u64 tw_arch_cycles(void)
{
	return get_cycles();
}

static __always_inline bool tw_arch_syscall_is_32_bit(void)
{
	return in_ia32_syscall();
}

static __always_inline unsigned long *tw_arch_syscall_argument(struct pt_regs *regs, long index,
							       bool is_32_bit)
{
	static const unsigned char native[] = { TW_X86_64(rdi), TW_X86_64(rsi), TW_X86_64(rdx),
						TW_X86_64(r10), TW_X86_64(r8),	TW_X86_64(r9) };
	static const unsigned char compat[] = { TW_X86_64(rbx), TW_X86_64(rcx), TW_X86_64(rdx),
						TW_X86_64(rsi), TW_X86_64(rdi), TW_X86_64(rbp) };

	return (void *)regs + (is_32_bit ? compat[index] : native[index]);
}

static inline void tw_arch_syscall_argument_set(struct pt_regs *regs, long index, bool is_32_bit,
						unsigned long value)
{
	*tw_arch_syscall_argument(regs, index, is_32_bit) = value;
}

static inline void tw_unwinder_undo_return_probe(struct unwind_state *state)
{
#if defined(CONFIG_UNWINDER_ORC)
	state->ip = tw_return_as_noted(state->ip, state->sp - sizeof(long));
#elif defined(CONFIG_UNWINDER_FRAME_POINTER)
	state->ip = tw_return_as_noted(state->ip, (unsigned long)(state->bp + 1));
#endif
}

/*
 * An NMI may come between a task switch's change of stack and its change of current. Following
 * frame pointers from there has the kernel log a warning.
 */
static inline bool tw_unwinder_is_in_task_switch(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	return state->regs && !user_mode(state->regs) && state->task == current && in_nmi() &&
	       hardirq_count() == HARDIRQ_OFFSET && !in_serving_softirq() &&
	       !(object_is_on_stack((void *)state->regs->sp) &&
		 object_is_on_stack((void *)state->regs->bp));
#else
	return false;
#endif
}

static inline void tw_walk_unwinder(struct tw_kernel_walk *walk, struct task_struct *task,
				    struct pt_regs *regs)
{
	struct unwind_state state;

	for (unwind_start(&state, task, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		if (TW_RETURNS_NEED_NOTES)
			tw_unwinder_undo_return_probe(&state);
		if (!walk->visit(walk, unwind_get_return_address(&state)) ||
		    tw_unwinder_is_in_task_switch(&state))
			return;
	}
}

static inline void tw_arch_walk_stack(struct tw_kernel_walk *walk, struct pt_regs *regs,
				      unsigned long pc)
{
	struct pt_regs start;

	if (regs) {
		start = *regs;
		start.ip = pc;
		if (!walk->visit(walk, pc))
			return;
		/* At its entry a function has no frame yet, so frame pointers lead past its caller. */
		if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) &&
		    walk->is_function_entry(walk, pc) &&
		    !walk->visit(walk, tw_arch_return_address_at_entry(regs)))
			return;
	}
	tw_walk_unwinder(walk, current, regs ? &start : NULL);
}

static inline void tw_arch_walk_task(struct tw_kernel_walk *walk, struct task_struct *task)
{
	tw_walk_unwinder(walk, task, NULL);
}

#endif
