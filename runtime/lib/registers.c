// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context. */
#include "registers.h"

#include <linux/compat.h>
#include <linux/ctype.h>
#include <linux/ptrace.h>

#include "arch/contract.h"
#include "script/script.h"
#include "script/run_state.h"
#include "shared/syscall_kind.h"
#include "shared/user_site.h"
#include "writer.h"

static const struct tw_register tw_registers[] = { TW_ARCH_REGISTERS(TW_REGISTER_ROW) };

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

static long tw_register_part(long whole, enum tw_register_part part, bool is_signed)
{
	switch (part) {
	case TW_PART_LOW_HALF:
		return tw_narrowed(whole, 4, is_signed);
	case TW_PART_FIRST_BYTE:
		return tw_narrowed(whole, 1, is_signed);
	case TW_PART_SECOND_BYTE:
		return tw_narrowed(whole >> 8, 1, is_signed);
	default:
		return whole;
	}
}

long tw_register_named(struct tw_context *c, const char *name, bool is_signed)
{
	if (!tw_has_registers(c))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(tw_registers); i++)
		for (enum tw_register_part part = 0; part < TW_PARTS; part++)
			if (tw_registers[i].names[part] &&
			    strcmp(tw_registers[i].names[part], name) == 0)
				return tw_register_part(
					tw_event_register(c, tw_registers[i].offset), part,
					is_signed);
	tw_error(c, "there is no register '%s'", name);
	return 0;
}

void tw_regparm_set(struct tw_context *c, long count)
{
	if (!tw_has_registers(c))
		return;
	if (!TW_ARCH_HAS_REGPARM)
		tw_error(c, "regparm() is only for x86");
	else if (count < 0 || count > (tw_arch_is_32_bit(c->regs) ? 3 : 6))
		tw_error(c, "this code cannot take %ld arguments in registers", count);
	else
		tw_run_state(c)->regparm = count + 1;
}

static long tw_arguments_in_registers(struct tw_context *c)
{
	if (tw_run_state(c)->regparm)
		return tw_run_state(c)->regparm - 1;
	return tw_arch_is_32_bit(c->regs) ? 0 : TW_ARCH_ARGUMENT_COUNT;
}

static bool tw_is_past_prologue(struct tw_context *c)
{
	return c->probe->kind->in_user_code && c->args[TW_USER_IS_PAST_PROLOGUE];
}

/* In struct pt_regs; -1 if it is not in a register. */
static long tw_argument_offset(struct tw_context *c, long index)
{
	if (c->probe->kind->is_go)
		return tw_arch_go_argument_offset(index);
	if (index >= tw_arguments_in_registers(c))
		return -1;
	return tw_arch_argument_offset(c->regs, index);
}

static bool tw_has_numbered_arguments(struct tw_context *c)
{
	if (c->probe->kind->lacks_convention && c->probe->kind->is_go)
		tw_error(c, "%s takes its arguments on Go's stack; use their $names",
			 c->probe->function);
	else if (c->probe->kind->lacks_convention)
		tw_error(
			c,
			"the compiler has inlined this copy of %s or changed its arguments, so they have no numbers; use their $names",
			c->probe->function);
	return !c->probe->kind->lacks_convention && tw_has_registers(c);
}

static long tw_argument_in_registers(struct tw_context *c, long index, long size)
{
	struct pt_regs *regs =
		tw_is_past_prologue(c) ? (void *)c->args[TW_USER_ENTRY_REGISTERS] : c->regs;
	long in_registers = tw_arguments_in_registers(c), word = tw_arch_is_32_bit(regs) ? 4 : 8;
	long offset = tw_argument_offset(c, index), address;

	if (word == 4 && !TW_ARCH_KNOWS_32_BIT) {
		tw_error(c, "a 32-bit program's arguments cannot be read by number");
		return 0;
	}
	if (offset >= 0)
		return *(long *)((char *)regs + offset);
	if (c->probe->kind->is_go) {
		tw_error(c, "argument %ld of a Go function is not in a register; use its $name",
			 index + 1);
		return 0;
	}
	address = (long)regs->sp + word * (TW_ARCH_CALL_PUSHES + index - in_registers);
	return user_mode(regs) ? tw_read_user(c, address, size) : tw_read_kernel(c, address, size);
}

long tw_argument_numbered(struct tw_context *c, long number, long size, bool is_signed)
{
	bool is_syscall = c->probe->kind->is_syscall;

	if (!is_syscall && !tw_has_numbered_arguments(c))
		return 0;
	if (number < 1 || number > (is_syscall ? TW_SYSCALL_ARGS : 127)) {
		tw_error(c, "there is no argument %ld", number);
		return 0;
	}
	if (!size)
		size = (is_syscall ? in_compat_syscall() : tw_arch_is_32_bit(c->regs)) ? 4 : 8;
	return tw_narrowed(is_syscall ? c->args[number - 1] :
					tw_argument_in_registers(c, number - 1, size),
			   size, is_signed);
}

void tw_argument_numbered_set(struct tw_context *c, long number, long value)
{
	if (!tw_has_numbered_arguments(c))
		return;
	if (number < 1 || tw_argument_offset(c, number - 1) < 0)
		tw_error(c, "argument %ld is not in a register, so it cannot be set", number);
	else if (tw_is_past_prologue(c))
		tw_error(
			c,
			"the function has stored argument %ld already; assign to its $name, or use --prologue-searching=never",
			number);
	else
		tw_event_register_set(c, tw_argument_offset(c, number - 1), value);
}

long tw_result_value(struct tw_context *c)
{
	if (!c->probe->kind->has_result) {
		tw_error(c, "only a .return probe has a result");
		return 0;
	}
	if (c->probe->kind->is_syscall)
		return c->args[TW_SYSCALL_RESULT];
	if (c->probe->kind->lacks_convention && c->probe->kind->is_go) {
		tw_error(c, "%s leaves its results on Go's stack, and none in a register",
			 c->probe->function);
		return 0;
	}
	if (!tw_has_registers(c))
		return 0;
	return tw_narrowed(regs_return_value((struct pt_regs *)c->regs),
			   tw_arch_is_32_bit(c->regs) ? 4 : 8, true);
}

void tw_registers_write(struct tw_context *c, char *to)
{
	struct tw_writer writer;

	tw_writer_open(&writer, c, to);
	for (size_t i = 0; c->regs && i < ARRAY_SIZE(tw_registers); i++) {
		char name[16] = "";

		for (size_t at = 0; tw_registers[i].names[TW_PART_WHOLE][at]; at++)
			name[at] = toupper(tw_registers[i].names[TW_PART_WHOLE][at]);
		tw_writer_printf(&writer,
				 i % 3 == 2 || i + 1 == ARRAY_SIZE(tw_registers) ? "%s: %016x\n" :
										   "%s: %016x ",
				 { .string = name },
				 { tw_event_register(c, tw_registers[i].offset) });
	}
	tw_writer_close(&writer);
}
