// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context. */
#include "registers.h"

#include <linux/compat.h>
#include <linux/ctype.h>
#include <linux/ptrace.h>

#include "script/script.h"
#include "script/run_state.h"
#include "shared/syscall_kind.h"
#include "writer.h"

#ifdef CONFIG_X86_64
#define TW_AT(member) offsetof(struct pt_regs, member)

/* The names of the whole, its low half, the whole again, its first byte and its second. */
static const struct tw_register {
	unsigned short offset;
	const char *names[5];
} tw_registers[] = {
	{ TW_AT(ip), { "rip", "eip", "ip" } },
	{ TW_AT(sp), { "rsp", "esp", "sp" } },
	{ TW_AT(flags), { "rflags", "eflags", "flags" } },
	{ TW_AT(ax), { "rax", "eax", "ax", "al", "ah" } },
	{ TW_AT(bx), { "rbx", "ebx", "bx", "bl", "bh" } },
	{ TW_AT(cx), { "rcx", "ecx", "cx", "cl", "ch" } },
	{ TW_AT(dx), { "rdx", "edx", "dx", "dl", "dh" } },
	{ TW_AT(si), { "rsi", "esi", "si", "sil" } },
	{ TW_AT(di), { "rdi", "edi", "di", "dil" } },
	{ TW_AT(bp), { "rbp", "ebp", "bp", "bpl" } },
#define TW_NUMBERED(name)                                 \
	{                                                 \
		TW_AT(name),                              \
		{                                         \
#name, #name "d", NULL, #name "b" \
		}                                         \
	}
	TW_NUMBERED(r8),
	TW_NUMBERED(r9),
	TW_NUMBERED(r10),
	TW_NUMBERED(r11),
	TW_NUMBERED(r12),
	TW_NUMBERED(r13),
	TW_NUMBERED(r14),
	TW_NUMBERED(r15),
	{ TW_AT(orig_ax), { "orig_rax", "orig_eax", "orig_ax" } },
	{ TW_AT(cs), { "xcs", NULL, "cs" } },
	{ TW_AT(ss), { "xss", NULL, "ss" } },
};

static const unsigned short tw_argument_offsets[] = { TW_AT(di), TW_AT(si), TW_AT(dx),
						      TW_AT(cx), TW_AT(r8), TW_AT(r9) };

#define TW_RETURN_ADDRESSES_ON_STACK 1

static bool tw_code_is_32_bit(struct pt_regs *regs)
{
	return user_mode(regs) && !user_64bit_mode(regs);
}
#else
#define TW_NUMBERED(n)                 \
	{                              \
		8 * (n),               \
		{                      \
			"x" #n, "w" #n \
		}                      \
	}
#define TW_TEN(tens)                                                                            \
	TW_NUMBERED(tens##0), TW_NUMBERED(tens##1), TW_NUMBERED(tens##2), TW_NUMBERED(tens##3), \
		TW_NUMBERED(tens##4), TW_NUMBERED(tens##5), TW_NUMBERED(tens##6),               \
		TW_NUMBERED(tens##7), TW_NUMBERED(tens##8), TW_NUMBERED(tens##9)

static const struct tw_register {
	unsigned short offset;
	const char *names[5];
} tw_registers[] = {
	{ offsetof(struct pt_regs, pc), { "pc" } },
	{ offsetof(struct pt_regs, sp), { "sp" } },
	{ offsetof(struct pt_regs, pstate), { "pstate" } },
	TW_TEN(),
	TW_TEN(1),
	TW_TEN(2),
	TW_NUMBERED(30),
	{ offsetof(struct pt_regs, orig_x0), { "orig_x0" } },
	{ 8 * 29, { "fp" } },
	{ 8 * 30, { "lr" } },
};

static const unsigned short tw_argument_offsets[] = { 0, 8, 16, 24, 32, 40, 48, 56 };

#define TW_RETURN_ADDRESSES_ON_STACK 0

static bool tw_code_is_32_bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}
#endif

static bool tw_has_registers(struct tw_context *c)
{
	if (!c->regs)
		tw_error(c, "this kind of probe has no registers");
	return c->regs;
}

static long tw_narrowed(long value, long size, bool is_signed)
{
	return is_signed ? sign_extend64(value, 8 * size - 1) : value & GENMASK(8 * size - 1, 0);
}

long tw_register_named(struct tw_context *c, const char *name, bool is_signed)
{
	static const unsigned char sizes[] = { 8, 4, 8, 1, 1 };

	if (!tw_has_registers(c))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(tw_registers); i++)
		for (size_t part = 0; part < ARRAY_SIZE(sizes); part++)
			if (tw_registers[i].names[part] &&
			    strcmp(tw_registers[i].names[part], name) == 0)
				return tw_narrowed(tw_event_register(c, tw_registers[i].offset) >>
							   (part == 4 ? 8 : 0),
						   sizes[part], is_signed);
	tw_error(c, "there is no register '%s'", name);
	return 0;
}

/* Such a probe has no registers, but its call's arguments and result are in c->args. */
static bool tw_is_syscall_probe(const struct tw_context *c)
{
	return !c->regs && str_has_prefix(c->probe->point, "kernel.syscall(");
}

void tw_regparm_set(struct tw_context *c, long count)
{
	if (!tw_has_registers(c))
		return;
	if (!IS_ENABLED(CONFIG_X86))
		tw_error(c, "regparm() is only for x86");
	else if (count < 0 || count > (tw_code_is_32_bit(c->regs) ? 3 : 6))
		tw_error(c, "this code cannot take %ld arguments in registers", count);
	else
		tw_run_state(c)->regparm = count + 1;
}

static long tw_arguments_in_registers(struct tw_context *c)
{
	if (tw_run_state(c)->regparm)
		return tw_run_state(c)->regparm - 1;
	return tw_code_is_32_bit(c->regs) ? 0 : ARRAY_SIZE(tw_argument_offsets);
}

static unsigned short tw_argument_offset(struct pt_regs *regs, long index)
{
#ifdef CONFIG_X86_64
	static const unsigned short offsets_32_bit[] = { TW_AT(ax), TW_AT(dx), TW_AT(cx) };

	if (tw_code_is_32_bit(regs))
		return offsets_32_bit[index];
#endif
	return tw_argument_offsets[index];
}

static long tw_argument_in_registers(struct tw_context *c, long index, long size)
{
	struct pt_regs *regs = c->regs;
	long in_registers = tw_arguments_in_registers(c), word = tw_code_is_32_bit(regs) ? 4 : 8;

	if (word == 4 && !IS_ENABLED(CONFIG_X86)) {
		tw_error(c, "a 32-bit program's arguments cannot be read by number");
		return 0;
	}
	if (index < in_registers)
		return tw_event_register(c, tw_argument_offset(regs, index));
	return (user_mode(regs) ? tw_read_user : tw_read_kernel)(
		c, regs->sp + word * (TW_RETURN_ADDRESSES_ON_STACK + index - in_registers), size);
}

long tw_argument_numbered(struct tw_context *c, long number, long size, bool is_signed)
{
	bool is_syscall = tw_is_syscall_probe(c);

	if (!is_syscall && !tw_has_registers(c))
		return 0;
	if (number < 1 || number > (is_syscall ? TW_SYSCALL_ARGS : 127)) {
		tw_error(c, "there is no argument %ld", number);
		return 0;
	}
	if (!size)
		size = (is_syscall ? in_compat_syscall() : tw_code_is_32_bit(c->regs)) ? 4 : 8;
	return tw_narrowed(is_syscall ? c->args[number - 1] :
					tw_argument_in_registers(c, number - 1, size),
			   size, is_signed);
}

void tw_argument_numbered_set(struct tw_context *c, long number, long value)
{
	if (!tw_has_registers(c))
		return;
	if (number < 1 || number > tw_arguments_in_registers(c))
		tw_error(c, "argument %ld is not in a register, so it cannot be set", number);
	else
		tw_event_register_set(c, tw_argument_offset(c->regs, number - 1), value);
}

long tw_result_value(struct tw_context *c)
{
	if (!strstr(c->probe->point, ".return")) {
		tw_error(c, "only a .return probe has a result");
		return 0;
	}
	if (tw_is_syscall_probe(c))
		return c->args[TW_SYSCALL_RESULT];
	if (!tw_has_registers(c))
		return 0;
	return tw_narrowed(regs_return_value((struct pt_regs *)c->regs),
			   tw_code_is_32_bit(c->regs) ? 4 : 8, true);
}

void tw_registers_write(struct tw_context *c, char *to)
{
	struct tw_writer writer;

	tw_writer_open(&writer, c, to);
	for (size_t i = 0; c->regs && i < ARRAY_SIZE(tw_registers); i++) {
		char name[16] = "";

		for (size_t at = 0; tw_registers[i].names[0][at]; at++)
			name[at] = toupper(tw_registers[i].names[0][at]);
		tw_writer_printf(&writer,
				 i % 3 == 2 || i + 1 == ARRAY_SIZE(tw_registers) ? "%s: %016x\n" :
										   "%s: %016x ",
				 { .string = name },
				 { tw_event_register(c, tw_registers[i].offset) });
	}
	tw_writer_close(&writer);
}
