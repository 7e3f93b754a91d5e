// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/registers.h"

#include <elf.h>

#include "lower/place.h"

#define ARM64_REGISTERS 33 /* x0 to x30, sp and pc */

int dwarf_register_offset(unsigned machine, uint64_t number)
{
	/* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip */
	static const int x86_64[] = { 80, 96, 88, 40, 104, 112, 32, 152, 72,
				      64, 56, 48, 24, 16,  8,	0,  128 };
	/* eax, ecx, edx, ebx, esp, ebp, esi, edi, eip */
	static const int x86_32[] = { 80, 88, 96, 40, 152, 32, 104, 112, 128 };

	if (machine == EM_X86_64 && number < ARRAY_SIZE(x86_64))
		return x86_64[number];
	if (machine == EM_386 && number < ARRAY_SIZE(x86_32))
		return x86_32[number];
	return machine == EM_AARCH64 && number < ARM64_REGISTERS ? 8 * (int)number : -1;
}

unsigned arch_machine(const struct arch *arch)
{
	return streq(arch->name, "arm64") ? EM_AARCH64 : EM_X86_64;
}

struct node *event_float_register(struct probe_context *context, const struct token *at,
				  unsigned machine, uint64_t number)
{
	uint64_t index = number - (machine == EM_386 ? X86_32_XMM0 : X86_64_XMM0);
	struct node *node;

	if (machine == EM_AARCH64 || index >= (machine == EM_386 ? 8 : 16))
		return NULL;
	node = intrinsic(context->arena, at, "tw_float_register", 0,
			 nodes(context->arena, node_number(context->arena, at, (int64_t)index)));
	node->header = "lib/float_register.h";
	return node;
}

struct node *event_register(struct probe_context *context, const struct token *at, unsigned offset)
{
	const struct arch *arch = context->kernel->arch;
	bool is_cheap = offset == arch->stack_register || offset == arch->return_register;

	for (unsigned i = 0; i < arch->argument_register_count; i++)
		is_cheap |= offset == arch->argument_registers[i];
	return intrinsic(context->arena, at, "tw_event_register",
			 INTRINSIC_WRITABLE | (is_cheap ? 0 : INTRINSIC_FULL_REGS),
			 nodes(context->arena, node_number(context->arena, at, offset)));
}
