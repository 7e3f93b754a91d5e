// SPDX-License-Identifier: GPL-2.0-or-later
/* arm64. Its 32-bit programs cannot be probed. */
#include <ctype.h>

#include "arch/arch.h"
#include "common/relocations.h"

#define NOT_STEPPED "the kernel cannot step its instruction"
#define PLT_HEADER_SIZE 32
#define PLT_ENTRY_SIZE 16
#define THREAD_HEADER_SIZE 16

extern const struct arch arch_arm64;

static const char *refusal(const unsigned char *bytes, uint64_t address)
{
	/* By their numbers: nop, xpaclri, and those that sign a pointer or mark a branch's target. */
	static const uint64_t stepped_hints = 0x550f000581;
	static const struct {
		uint32_t mask, value;
	} refused[] = {
		{ .mask = 0x3f800000, .value = 0x08000000 }, /* exclusive loads and stores */
		{ .mask = 0x3b000000, .value = 0x18000000 }, /* loads of literals */
		{ .mask = 0xff000000, .value = 0xd4000000 }, /* svc and brk */
		{ .mask = 0xfff8f01f, .value = 0xd500401f }, /* msr, of a number */
		{ .mask = 0xfff00000, .value = 0xd5100000 }, /* msr, of a register */
		{ .mask = 0xfe1f0800, .value = 0xd61f0800 }, /* branches that authenticate */
	};
	uint32_t code, hint;

	if (address % sizeof(code))
		return "no instruction starts at that address";
	memcpy(&code, bytes, sizeof(code));
	hint = code >> 5 & 0x7f;
	if ((code & 0xfffff01f) == 0xd503201f)
		return hint < 64 && (stepped_hints >> hint & 1) ? NULL : NOT_STEPPED;
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if ((code & refused[i].mask) == refused[i].value)
			return NOT_STEPPED;
	return NULL;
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
