// SPDX-License-Identifier: GPL-2.0-or-later
/* arm64. Its 32-bit programs cannot be probed. */
#include <ctype.h>

#include "arch/arch.h"
#include "common/relocations.h"

#define INSTRUCTION_SIZE 4
#define PLT_HEADER_SIZE 32
#define PLT_ENTRY_SIZE 16
#define THREAD_HEADER_SIZE 16

extern const struct arch arch_arm64;

static const char *refusal(const unsigned char *code, uint64_t address)
{
	return address % INSTRUCTION_SIZE ? "no instruction starts at that address" :
					    tw_arm64_step_refusal(code);
}

static int64_t signed_field(uint32_t code, unsigned first, unsigned bits)
{
	return (int64_t)((uint64_t)code << (64 - first - bits)) >> (64 - bits);
}

static bool decode_control(uint32_t code, struct instruction *found)
{
	static const struct {
		uint32_t mask, value;
		enum instruction_kind kind;
		unsigned first, bits; /* of the distance to its target */
	} forms[] = {
		{ .mask = 0xffffffff, .value = 0xd503201f, .kind = INSTRUCTION_NOP },
		{ .mask = 0xfc000000, .value = 0x14000000, .kind = INSTRUCTION_JUMP, .bits = 26 },
		{ .mask = 0xfc000000, .value = 0x94000000, .kind = INSTRUCTION_CALL, .bits = 26 },
		{ .mask = 0xff000000,
		  .value = 0x54000000,
		  .kind = INSTRUCTION_BRANCH,
		  .first = 5,
		  .bits = 19 },
		{ .mask = 0x7e000000,
		  .value = 0x34000000,
		  .kind = INSTRUCTION_BRANCH,
		  .first = 5,
		  .bits = 19 },
		{ .mask = 0x7e000000,
		  .value = 0x36000000,
		  .kind = INSTRUCTION_BRANCH,
		  .first = 5,
		  .bits = 14 },
		{ .mask = 0xffffffff, .value = 0xd65f03c0, .kind = INSTRUCTION_RETURN },
		{ .mask = 0xfffffbff,
		  .value = 0xd65f0bff,
		  .kind = INSTRUCTION_RETURN }, /* it authenticates */
		{ .mask = 0xfeff0000, .value = 0xd63f0000, .kind = INSTRUCTION_CALL },
		{ .mask = 0xfebf0000, .value = 0xd61f0000, .kind = INSTRUCTION_INDIRECT_JUMP },
		{ .mask = 0xffe0001f, .value = 0xd4200000, .kind = INSTRUCTION_TRAP },
		{ .mask = 0xffff0000, .value = 0x00000000, .kind = INSTRUCTION_TRAP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if ((code & forms[i].mask) != forms[i].value)
			continue;
		found->kind = forms[i].kind;
		if (forms[i].bits)
			found->target = found->address +
					INSTRUCTION_SIZE *
						signed_field(code, forms[i].first, forms[i].bits);
		found->has_condition = instruction_has_target(found);
		found->condition = code;
		return true;
	}
	return false;
}

static void decode_operand(uint32_t code, struct instruction *found)
{
	bool is_vector = code >> 26 & 1, is_load = code >> 22 & 1;
	bool is_indexed = (code & 0x3b200c00) == 0x38200800;
	unsigned scale = is_vector && code >> 23 & 1 ? 4 : code >> 30;

	found->has_operand = true;
	found->base = 8 * (int)(code >> 5 & 31);
	if ((code & 0x1f000000) == 0x10000000) { /* adr, adrp */
		int64_t distance = signed_field(code, 5, 19) * 4 + (code >> 29 & 3);

		found->base = NO_REGISTER;
		found->displacement =
			code >> 31 ? (int64_t)(found->address & ~0xfffUL) + distance * 4096 :
				     (int64_t)found->address + distance;
		found->page_register = code >> 31 ? 8 * (int)(code & 31) : NO_REGISTER;
	} else if ((code & 0xffc00000) == 0x91000000) { /* add, of a number */
		found->displacement = code >> 10 & 0xfff;
	} else if ((code & 0x3b000000) == 0x39000000 || (code & 0x3b200000) == 0x38000000 ||
		   is_indexed) { /* ldr, str */
		found->access_size = 1 << scale;
		found->has_operand = !is_indexed;
		if (!is_indexed)
			found->displacement = code >> 24 & 1 ?
						      (int64_t)(code >> 10 & 0xfff) << scale :
						      signed_field(code, 12, 9);
		found->is_store = !is_load && (is_vector || !(code >> 23 & 1));
	} else if ((code & 0x3a000000) == 0x28000000) { /* ldp, stp */
		found->access_size = 8 << (is_vector ? code >> 30 : code >> 31);
		found->displacement = signed_field(code, 15, 7) * (found->access_size / 2);
		found->is_store = !is_load;
	} else if ((code & 0xff000000) == 0x4c000000) { /* ld1 to st4, of whole vectors */
		found->access_size = 16;
		found->is_store = !is_load;
	} else {
		found->has_operand = false;
		found->base = NO_REGISTER;
	}
}

/* Every word is an instruction, and the few that matter are known by their masks. */
static bool decode(const unsigned char *bytes, struct instruction *found)
{
	uint32_t code;

	memcpy(&code, bytes, sizeof(code));
	found->size = INSTRUCTION_SIZE;
	found->only_authenticates = (code & 0xffffffbf) == 0xd50323bf; /* autiasp, autibsp */
	if (!decode_control(code, found))
		decode_operand(code, found);
	return found->address % INSTRUCTION_SIZE == 0;
}

static void read_plt(const struct user_elf *file, struct plt_entries *entries)
{
	struct relocations slots = {};
	GElf_Shdr header;

	read_relocations(file, ".rela.plt", &slots);
	if (!user_elf_section(file, ".plt", &header) ||
	    header.sh_size != PLT_HEADER_SIZE + (uint64_t)slots.count * PLT_ENTRY_SIZE)
		return;
	vec_for_each(slot, &slots) {
		uint64_t offset = PLT_HEADER_SIZE + (uint64_t)slot_at * PLT_ENTRY_SIZE;

		vec_push(file->arena, entries,
			 (struct plt_entry){ slot.name, header.sh_addr + offset });
	}
}

/* The block follows the thread's header. */
static int64_t thread_block_offset(uint64_t size UNUSED, uint64_t alignment)
{
	return (int64_t)round_up(THREAD_HEADER_SIZE, alignment);
}

static bool is_number(const char *text)
{
	return *text == '#' || *text == '-' || isdigit((unsigned char)*text);
}

static const char *without_hash(const char *text)
{
	return text + (*text == '#');
}

/* A number, the part of a symbol's address that lies inside its page, or a register. */
static void parse_offset(const char *text, struct marker_operand *operand)
{
	if (starts_with(without_hash(text), ":lo12:")) {
		operand->sum = without_hash(text) + strlen(":lo12:");
		operand->sum_mask = 0xfff;
	} else if (is_number(text)) {
		operand->sum = without_hash(text);
	} else {
		operand->index = text;
	}
}

static bool parse_extension(const char *text, struct marker_operand *operand)
{
	operand->index_is_signed = streq(text, "sxtw");
	operand->index_is_32_bit = operand->index_is_signed || streq(text, "uxtw");
	return operand->index &&
	       (operand->index_is_32_bit || streq(text, "lsl") || streq(text, "sxtx"));
}

/* What is between the brackets of "[base]", "[base, offset]" or "[base, index, lsl N]". */
static bool parse_address(struct arena *arena, const char *text, struct marker_operand *operand)
{
	struct strings words = strings_split(arena, text, ", ");
	int64_t shift = 0;

	if (!words.count || words.count > 4)
		return false;
	*operand = (struct marker_operand){ .kind = OPERAND_MEMORY, .base = words.items[0] };
	if (words.count > 1)
		parse_offset(words.items[1], operand);
	if (words.count > 2 && !parse_extension(words.items[2], operand))
		return false;
	if (words.count > 3 && !parse_number(without_hash(words.items[3]), &shift))
		return false;
	operand->shift = shift;
	return shift >= 0 && shift < 64;
}

static bool parse_operand(struct arena *arena, const char *text, struct marker_operand *operand)
{
	if (*text == '[')
		return ends_with(text, "]") &&
		       parse_address(arena, arena_strndup(arena, text + 1, strlen(text) - 2),
				     operand);
	if (is_number(text))
		*operand = (struct marker_operand){ .kind = OPERAND_NUMBER,
						    .sum = without_hash(text) };
	else
		*operand = (struct marker_operand){ .kind = OPERAND_REGISTER, .base = text };
	return true;
}

static struct named_register other_register(struct arena *arena UNUSED, const char *name)
{
	bool is_zero = streq(name, "xzr") || streq(name, "wzr");

	return (struct named_register){ .kind = is_zero ? REGISTER_ZERO : REGISTER_NONE };
}

static const struct instruction_set native = {
	.arch = &arch_arm64,
	.machine = EM_AARCH64,
	.word_size = 8,
	.instruction_refusal = refusal,
	.decode = decode,
	.pointer_relocation = R_AARCH64_ABS64,
	.ifunc_relocation = R_AARCH64_IRELATIVE,
	.read_plt = read_plt,
	.thread_block_offset = thread_block_offset,
	.thread_relocations = { .distance = R_AARCH64_TLS_TPREL,
				.descriptor = R_AARCH64_TLSDESC,
				.module = R_AARCH64_TLS_DTPMOD },
	.thread_variables_lack_locations = true,
};

static const struct tw_register registers[] = { TW_ARM64_REGISTERS(TW_REGISTER_ROW){} };

const struct arch arch_arm64 = {
	.name = "arm64",
	.machine = "aarch64",
	.kbuild_name = "arm64",
	.config_option = "CONFIG_ARM64",
	.built_image = "arch/arm64/boot/Image",
	.compiler_flags = "-mno-outline-atomics",
	.patch_area = 8,
	.registers = registers,
	.convention = {
		.arguments = { TW_ARM64_ARGUMENTS },
		.argument_count = 8,
		.results = { TW_ARM64(x0), TW_ARM64(x1) },
		.stack = TW_ARM64(sp),
	},
	.native = &native,
	.syscalls = SYSCALLS_ARM64,
	/* The access would trap again for ever: the kernel steps over it only for its own handlers. */
	.has_watchpoints = false,
	.emulation = {
		.board = "virt,gic-version=max",
		.cpu = "cortex-a57",
		.quick_cpu = "cortex-a57",
		.exception = { .option = "CONFIG_ARM64_16K_PAGES", .cpu = "cortex-a76" },
		.kernel_arguments = "console=ttyAMA0",
		.counts_instructions = true,
	},
	.parse_operand = parse_operand,
	.other_register = other_register,
};
