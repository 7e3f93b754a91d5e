// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/unwind_rules.h"

#include <dwarf.h>
#include <stdlib.h>

#include "runtime/shared/registers.h"
#include "runtime/shared/user_abi.h"

/* A frame's description, in a file for @machine. */
struct frame {
	Dwarf_Frame *dwarf;
	unsigned machine;
};

static const struct tw_register x86_registers[] = { TW_X86_64_REGISTERS(TW_REGISTER_ROW) };

/* Rules have the numbers of 64-bit code. These turn one of those into the file's own, and back. */
static int own_number(const struct frame *frame, int number)
{
	for (size_t i = 0; frame->machine == EM_386 && i < ARRAY_SIZE(x86_registers); i++)
		if (x86_registers[i].dwarf == number)
			return x86_registers[i].dwarf32;
	return number;
}

static unsigned rule_number(const struct frame *frame, unsigned number)
{
	for (size_t i = 0; frame->machine == EM_386 && i < ARRAY_SIZE(x86_registers); i++)
		if (x86_registers[i].dwarf32 == (int64_t)number)
			return (unsigned char)x86_registers[i].dwarf;
	return number;
}

static bool is_based(const struct frame *frame, const Dwarf_Op *op, unsigned *base, int64_t *offset)
{
	if (op->atom != DW_OP_bregx && (op->atom < DW_OP_breg0 || op->atom > DW_OP_breg31))
		return false;
	*base = op->atom == DW_OP_bregx ? op->number : op->atom - (unsigned)DW_OP_breg0;
	*offset = (int64_t)(op->atom == DW_OP_bregx ? op->number2 : op->number);
	*base = rule_number(frame, *base);
	return true;
}

static bool read_frame_address(const struct frame *frame, struct tw_user_rule *rule)
{
	unsigned base;
	int64_t offset;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame->dwarf, &ops, &count) || !count ||
	    !is_based(frame, ops, &base, &offset) || base > UINT8_MAX || offset != (int)offset)
		return false;
	rule->base = base;
	rule->offset = (int)offset;
	if (count == 2 && ops[1].atom == DW_OP_deref)
		rule->flags |= TW_RULE_INDIRECT;
	else if (count == 9 && ops[2].atom == DW_OP_lit15 && ops[4].atom == DW_OP_lit11)
		rule->flags |= TW_RULE_PLT;
	else if (count != 1)
		return false;
	return true;
}

/* Returns false if the register is somewhere that a rule cannot say. */
static bool read_saved(const struct frame *frame, int index, struct tw_user_rule *rule)
{
	static const int x86_64[] = { TW_X86_64_SAVED }, arm64[] = { TW_ARM64_SAVED };
	const int *numbers = frame->machine == EM_AARCH64 ? arm64 : x86_64;
	Dwarf_Op room[3], *ops;
	int64_t offset = 0;
	unsigned base;
	size_t count;

	if (dwarf_frame_register(frame->dwarf, own_number(frame, numbers[index]), room, &ops,
				 &count))
		return false;
	if (!count) {
		/* Undefined, as opposed to unchanged. */
		if (ops && index == TW_SAVED_RETURN)
			rule->flags |= TW_RULE_OUTERMOST;
		return true;
	}
	if (ops->atom == DW_OP_call_frame_cfa) {
		ops++;
		count--;
	}
	if (count != 1)
		return false;
	if (ops->atom == DW_OP_plus_uconst)
		offset = (int64_t)ops->number;
	else if (is_based(frame, ops, &base, &offset) && base == rule->base)
		rule->flags |= TW_RULE_FROM_BASE << index;
	else
		return false;
	rule->saved[index] = (short)offset;
	return offset == (short)offset;
}

/* A rule's frame address is the caller's stack pointer. A signal frame may instead say where that is saved. */
static void follow_saved_stack_pointer(const struct frame *frame, struct tw_user_rule *rule)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if ((rule->flags & TW_RULE_INDIRECT) ||
	    dwarf_frame_register(frame->dwarf,
				 own_number(frame, frame->machine == EM_AARCH64 ?
							   TW_ARM64_DWARF(sp) :
							   TW_X86_64_DWARF(rsp)),
				 room, &ops, &count) ||
	    count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return;
	for (int i = 0; i < TW_SAVED_COUNT; i++) {
		if (rule->saved[i] && !(rule->flags & TW_RULE_FROM_BASE << i)) {
			rule->saved[i] = (short)(rule->saved[i] + rule->offset);
			rule->flags |= TW_RULE_FROM_BASE << i;
		}
	}
	rule->offset += (int)ops[1].number;
	rule->flags |= TW_RULE_INDIRECT;
}

static struct tw_user_rule rule_of(const struct frame *frame, bool is_signal)
{
	struct tw_user_rule rule = { .flags = TW_RULE_KNOWN | (is_signal ? TW_RULE_SIGNAL : 0) };

	/* A stack that ends early is better than one that is wrong. */
	if (!read_frame_address(frame, &rule) || !read_saved(frame, TW_SAVED_RETURN, &rule))
		rule.flags |= TW_RULE_OUTERMOST;
	read_saved(frame, TW_SAVED_FRAME, &rule);
	read_saved(frame, TW_SAVED_SPARE, &rule);
	if (is_signal)
		follow_saved_stack_pointer(frame, &rule);
	return rule;
}

struct frame_source {
	Dwarf_CFI *cfi;
	Dwarf_Addr bias;
	unsigned machine;
};

/* Moves *address past the stretch that the rule is for. */
static struct tw_user_rule rule_at(const struct frame_source sources[2], uint64_t *address)
{
	for (const struct frame_source *source = sources; source < sources + 2; source++) {
		struct tw_user_rule rule;
		Dwarf_Frame *frame;
		Dwarf_Addr end = 0;
		bool is_signal;

		if (!source->cfi ||
		    dwarf_cfi_addrframe(source->cfi, *address - source->bias, &frame))
			continue;
		dwarf_frame_info(frame, NULL, &end, &is_signal);
		rule = rule_of(&(struct frame){ frame, source->machine }, is_signal);
		free(frame);
		*address = MAX(end + source->bias, *address + 1);
		return rule;
	}
	++*address;
	return (struct tw_user_rule){};
}

/* Where x86-64's struct ucontext has the registers; it is at the stack pointer. */
static const struct tw_user_rule go_signal_rule = {
	.base = TW_X86_64_DWARF(rsp),
	.offset = 160,
	.saved = { [TW_SAVED_RETURN] = 168, [TW_SAVED_FRAME] = 120 },
	.flags = TW_RULE_KNOWN | TW_RULE_SIGNAL | TW_RULE_INDIRECT |
		 TW_RULE_FROM_BASE << TW_SAVED_RETURN | TW_RULE_FROM_BASE << TW_SAVED_FRAME,
};

/* Moves *address as rule_at() does. */
static struct tw_user_rule go_rule_at(const struct go_table *table,
				      const struct go_function *function, unsigned machine,
				      uint64_t *address)
{
	int size = (int)go_table_frame_size(table, function, address), word = (int)table->word_size;
	bool is_arm64 = machine == EM_AARCH64;
	struct tw_user_rule rule = { .base = is_arm64 ? TW_ARM64_DWARF(sp) : TW_X86_64_DWARF(rsp),
				     .offset = size + (is_arm64 ? 0 : word),
				     .flags = TW_RULE_KNOWN };

	if (function->ends_signal && machine == EM_X86_64) {
		rule = go_signal_rule;
	} else if (function->is_outermost || (function->changes_stack && word == 4)) {
		rule.flags |= TW_RULE_OUTERMOST;
	} else if (function->changes_stack) {
		/* The frame pointer leads back to the goroutine's stack, which may be anywhere. */
		rule = (struct tw_user_rule){
			.base = is_arm64 ? TW_ARM64_DWARF(x29) : TW_X86_64_DWARF(rbp),
			.offset = is_arm64 ? 8 : 16,
			.saved = { [TW_SAVED_RETURN] = -8, [TW_SAVED_FRAME] = -16 },
			.flags = TW_RULE_KNOWN | (is_arm64 ? TW_RULE_OUTERMOST : TW_RULE_SIGNAL),
		};
	} else if (is_arm64) {
		rule.flags |= size ? TW_RULE_FROM_BASE << TW_SAVED_RETURN : 0;
	} else {
		rule.saved[TW_SAVED_RETURN] = (short)-word;
		rule.saved[TW_SAVED_FRAME] = size && word == 8 ? -16 : 0;
	}
	return rule;
}

static void find_sources(struct user_elf *file, bool is_go, struct frame_source sources[2])
{
	GElf_Shdr header;

	sources[0].machine = sources[1].machine = file->header.e_machine;
	sources[0].cfi = dwfl_module_eh_cfi(file->module, &sources[0].bias);
	sources[0].bias -= file->bias;
	/* Opening DWARF can take long, and .eh_frame nearly always has it all. */
	if (!is_go && (!sources[0].cfi || user_elf_section(file, ".debug_frame", &header) ||
		       user_elf_section(file, ".zdebug_frame", &header)))
		sources[1].cfi = dwfl_module_dwarf_cfi(file->module, &sources[1].bias);
	sources[1].bias -= file->bias;
}

unsigned unwind_rules_add(struct user_elf *file, const struct go_table *go, struct strbuf *out)
{
	struct frame_source sources[2] = {};
	struct tw_user_rule last = {};
	unsigned count = 0, last_start = 0;

	find_sources(file, go->count, sources);
	vec_for_each(segment, &file->segments) {
		uint64_t address = segment.p_vaddr;

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    segment.p_offset + segment.p_filesz > UINT32_MAX ||
		    (!sources[0].cfi && !sources[1].cfi && !go->count))
			continue;
		while (address - segment.p_vaddr < segment.p_filesz) {
			unsigned start = address - segment.p_vaddr + segment.p_offset;
			struct go_function function = {};
			struct tw_user_rule rule =
				go_table_function_at(go, address, &function) ?
					go_rule_at(go, &function, file->header.e_machine,
						   &address) :
					rule_at(sources, &address);

			if (memcmp(&rule, &last, sizeof(rule)) == 0)
				continue;
			/* A walk looks at the byte before a return address. */
			start -= function.ends_signal && start > last_start + 1;
			last_start = start;
			last = rule;
			rule.start = start;
			strbuf_add(out, &rule, sizeof(rule));
			count++;
		}
	}
	return count;
}
