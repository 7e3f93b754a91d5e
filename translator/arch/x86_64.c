// SPDX-License-Identifier: GPL-2.0-or-later
/* x86-64, and 32-bit x86 programs on it. */
#include "arch/arch.h"
#include "common/relocations.h"
#include "common/strbuf.h"

#define NOT_STEPPED "the kernel cannot step its instruction"
#define INSTRUCTION_LENGTH_MAX 15
#define XMM_COUNT 16

extern const struct arch arch_x86_64;

static bool is_among(unsigned char byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* The length of the VEX or EVEX prefix at @code; 0 if there is none. */
static int vector_prefix_length(const unsigned char *code, bool is_64_bit)
{
	if (!is_64_bit && code[1] < 0xc0)
		return 0;
	return *code == 0xc5 ? 2 : *code == 0xc4 ? 3 : *code == 0x62 ? 4 : 0;
}

static const char *refusal(const unsigned char *code, bool is_64_bit)
{
	static const char ports_and_traps[] =
		"\x6c\x6d\x6e\x6f\xcc\xcd\xce\xcf\xe4\xe5\xe6\xe7\xec\xed\xee\xef\xf1\xf4\xfa\xfb";
	static const char gone_from_64_bit[] =
		"\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61"
		"\x62\x82\x9a\xd4\xd5\xd6\xea";
	static const char jumps_and_returns[] =
		"\x70\x71\x72\x73\x74\x75\x76\x78\x79\x7a\x7b\x7c\x7d"
		"\x7e\x7f\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb";
	const unsigned char *end = code + INSTRUCTION_LENGTH_MAX;
	int vector;

	while (code < end &&
	       (is_among(*code, "\x64\x65\x66\x67\xf2\xf3") || (is_64_bit && *code >> 4 == 4)))
		code++;
	if (is_among(*code, "\x26\x2e\x36\x3e\xf0"))
		return "the kernel cannot step an instruction with a lock or segment prefix";
	/* The kernel judges an AVX instruction by the old meaning of its opcode. */
	vector = vector_prefix_length(code, is_64_bit);
	code += vector;
	if (is_among(*code, ports_and_traps) ||
	    ((is_64_bit || vector) && is_among(*code, gone_from_64_bit)))
		return NOT_STEPPED;
	if (vector && is_among(*code, jumps_and_returns))
		return "the kernel would take its AVX instruction for a jump, and corrupt the program";
	return NULL;
}

static const char *refusal_64(const unsigned char *code, uint64_t address UNUSED)
{
	return refusal(code, true);
}

static const char *refusal_32(const unsigned char *code, uint64_t address UNUSED)
{
	return refusal(code, false);
}

/* An entry is "jmp *slot(%rip)", perhaps after endbr64 and a prefix. */
static void read_plt_section(const struct user_elf *file, const char *section,
			     const struct relocations *slots, struct plt_entries *entries)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(file, section, &header), NULL);

	for (size_t at = 0; data && data->d_buf && at + 8 <= data->d_size;
	     at += MAX(header.sh_entsize ?: 16, 8)) {
		const unsigned char *code = (const unsigned char *)data->d_buf + at;
		size_t jump = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
		int32_t distance;

		jump += code[jump] == 0xf2;
		if (at + jump + 6 > data->d_size || code[jump] != 0xff || code[jump + 1] != 0x25)
			continue;
		memcpy(&distance, code + jump + 2, sizeof(distance));
		vec_for_each(slot, slots)
			if (slot.slot == header.sh_addr + at + jump + 6 + distance)
				vec_push(file->arena, entries,
					 (struct plt_entry){ slot.name, header.sh_addr + at });
	}
}

static void read_plt(const struct user_elf *file, struct plt_entries *entries)
{
	struct relocations slots = {};

	read_relocations(file, ".rela.plt", &slots);
	read_relocations(file, ".rela.dyn", &slots);
	read_plt_section(file, ".plt", &slots, entries);
	read_plt_section(file, ".plt.sec", &slots, entries);
	read_plt_section(file, ".plt.got", &slots, entries);
}

/* The block ends at the thread pointer. */
static int64_t thread_block_offset(uint64_t size, uint64_t alignment)
{
	return (int64_t)-round_up(size, alignment);
}

/* "%name" or "". */
static bool parse_register(const char *text, const char **name)
{
	if (*text == '%')
		*name = text + 1;
	return !*text || *text == '%';
}

/* What is between the brackets of "(base,index,scale)". */
static bool parse_registers(struct arena *arena, const char *text, struct marker_operand *operand)
{
	size_t base_length = strcspn(text, ",");
	struct strings rest = strings_split(arena, text + base_length, ",");
	int64_t scale = 1;

	if (!parse_register(arena_strndup(arena, text, base_length), &operand->base) ||
	    rest.count > 2)
		return false;
	/* A symbol stands for its own address, even beside %rip. */
	if (operand->base && streq(operand->base, "rip"))
		operand->base = NULL;
	if (rest.count > 0 && !parse_register(rest.items[0], &operand->index))
		return false;
	if (rest.count > 1 && !parse_number(rest.items[1], &scale))
		return false;
	if (scale != 1 && scale != 2 && scale != 4 && scale != 8)
		return false;
	operand->shift = __builtin_ctzll(scale);
	return true;
}

/* "$sum", "%register", or "%fs:sum(base,index,scale)" with any of its parts. */
static bool parse_operand(struct arena *arena, const char *written, struct marker_operand *operand)
{
	const char *text = replace_all(arena, written, " ", ""), *bracket;

	if (*text == '$') {
		*operand = (struct marker_operand){ .kind = OPERAND_NUMBER, .sum = text + 1 };
		return true;
	}
	if (*text == '%' && !strchr(text, ':')) {
		*operand = (struct marker_operand){ .kind = OPERAND_REGISTER, .base = text + 1 };
		return true;
	}
	*operand = (struct marker_operand){ .kind = OPERAND_MEMORY,
					    .from_thread_pointer = starts_with(text, "%fs:") };
	if (operand->from_thread_pointer)
		text += strlen("%fs:");
	bracket = strchrnul(text, '(');
	if (bracket > text)
		operand->sum = arena_strndup(arena, text, bracket - text);
	if (!*bracket)
		return operand->sum && *text != '%';
	return ends_with(bracket, ")") &&
	       parse_registers(arena, arena_strndup(arena, bracket + 1, strlen(bracket) - 2),
			       operand);
}

static struct named_register other_register(struct arena *arena, const char *name)
{
	int64_t index;

	if (starts_with(name, "xmm") && parse_number(name + 3, &index) && index >= 0 &&
	    index < XMM_COUNT)
		return (struct named_register){ .kind = REGISTER_FLOAT, .position = index };
	/* The low parts of r8 to r15, and of rsp. */
	if (ends_with(name, "w") || ends_with(name, "l"))
		return register_named(&arch_x86_64, arena_strndup(arena, name, strlen(name) - 1));
	return (struct named_register){ .kind = REGISTER_NONE };
}

static const struct instruction_set native = {
	.arch = &arch_x86_64,
	.machine = EM_X86_64,
	.word_size = 8,
	.first_float_register = 17,
	.float_register_count = XMM_COUNT,
	.instruction_refusal = refusal_64,
	.read_plt = read_plt,
	.thread_block_offset = thread_block_offset,
	.thread_relocations = { .distance = R_X86_64_TPOFF64,
				.descriptor = R_X86_64_TLSDESC,
				.module = R_X86_64_DTPMOD64 },
};

static const struct instruction_set compat = {
	.arch = &arch_x86_64,
	.machine = EM_386,
	.word_size = 4,
	.first_float_register = 21,
	.float_register_count = 8,
	.instruction_refusal = refusal_32,
};

static const struct tw_register registers[] = { TW_X86_64_REGISTERS(TW_REGISTER_ROW){} };

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.machine = "x86_64",
	.kbuild_name = "x86",
	.config_option = "CONFIG_X86_64",
	.built_image = "arch/x86/boot/bzImage",
	.compiler_flags = "",
	.registers = registers,
	.convention = {
		.arguments = { TW_X86_64_ARGUMENTS },
		.argument_count = 6,
		.results = { TW_X86_64(rax), TW_X86_64(rdx) },
		.stack = TW_X86_64(rsp),
		.stack_arguments_offset = 8,
		.large_result_is_argument = true,
		.copies_records_to_stack = true,
	},
	.native = &native,
	.compat = &compat,
	.syscalls = SYSCALLS_X86_64,
	.compat_syscalls = SYSCALLS_I386,
	.has_socketcall = true,
	.has_watchpoints = true,
	.emulation = {
		.board = "q35",
		.cpu = "max",
/* With these, the kernel and the C library copy a byte at a time. */
.quick_cpu = "max,-erms,-fsrm",
		.kernel_arguments = "console=ttyS0 no5lvl no_timer_check",
		.kvm_flags = { " vmx", " svm" },
	},
	.parse_operand = parse_operand,
	.other_register = other_register,
};
