/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A machine instruction, as far as following code needs it. */
#ifndef TW_ARCH_INSTRUCTION_H
#define TW_ARCH_INSTRUCTION_H

#include "common/util.h"

enum instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_NOP,
	INSTRUCTION_CALL, /* its target is 0 if it is indirect */
	INSTRUCTION_BRANCH, /* it may go on to the next, or to its target */
	INSTRUCTION_JUMP,
	INSTRUCTION_INDIRECT_JUMP,
	INSTRUCTION_SWITCH, /* an indirect jump that is marked as staying in its function */
	INSTRUCTION_RETURN,
	INSTRUCTION_TRAP,
};

#define NO_REGISTER (-1)

struct instruction {
	uint64_t address, target;
	unsigned size;
	enum instruction_kind kind;

	/* For tw_arch_branch_is_taken(), of a jump or a branch that has_condition. */
	unsigned condition;
	bool has_condition;
	unsigned popped; /* the bytes of arguments that a return takes off the stack */

	/* The address that it reaches or computes, if any. Registers are offsets in struct pt_regs. */
	bool has_operand, is_store;
	int base; /* or NO_REGISTER */
	int64_t displacement;
	unsigned access_size;
	int page_register; /* it only puts the operand here, for others to add to; or NO_REGISTER */

	bool only_sets_vectors; /* it changes no general register, flag or memory */
	bool only_authenticates; /* the return address, which the kernel cannot step */
};

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->size;
}

static inline bool instruction_has_target(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_BRANCH || instruction->kind == INSTRUCTION_JUMP;
}

static inline bool instruction_goes_on(const struct instruction *instruction)
{
	return instruction->kind <= INSTRUCTION_BRANCH;
}

#endif
