// SPDX-License-Identifier: GPL-2.0-or-later
/* x86-64, and 32-bit x86 programs on it. */
#include <capstone/capstone.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"
#include "common/late_library.h"
#include "common/relocations.h"
#include "common/strbuf.h"

#define NO_TRACK_PREFIX 0x3e
#define XMM_COUNT 16

extern const struct arch arch_x86_64;

static const char *refusal_64(const unsigned char *code, uint64_t address UNUSED)
{
	return tw_x86_step_refusal(code, true);
}

static const char *refusal_32(const unsigned char *code, uint64_t address UNUSED)
{
	return tw_x86_step_refusal(code, false);
}

/* Capstone is loaded only for the scripts that need it. */
struct disassembler {
	csh handle;
	cs_insn *last;
	typeof(&cs_disasm_iter) next;
	typeof(&cs_reg_name) register_name;
};

static struct disassembler *disassembler(bool is_64_bit)
{
	static struct disassembler both[2];
	struct disassembler *one = &both[is_64_bit];
	void *library;

	if (one->last)
		return one;
	library = late_library_load("libcapstone.so." STRINGIFY(CS_API_MAJOR));
	if (!library || LATE_CALL(library, cs_open, CS_ARCH_X86,
				  is_64_bit ? CS_MODE_64 : CS_MODE_32, &one->handle))
		exit(EXIT_FAILURE);
	LATE_CALL(library, cs_option, one->handle, CS_OPT_DETAIL, CS_OPT_ON);
	one->last = LATE_CALL(library, cs_malloc, one->handle);
	one->next = dlsym(library, "cs_disasm_iter");
	one->register_name = dlsym(library, "cs_reg_name");
	return one;
}

/* Of a ModRM byte and what it calls for. */
static unsigned operand_length(const unsigned char *code)
{
	unsigned mode = *code >> 6, base = *code & 7, has_index = mode != 3 && base == 4;

	if (has_index)
		base = code[1] & 7;
	return 1 + has_index + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

/* Capstone lacks many of AVX-512's, and all of these have one form. None of them jumps. */
static void decode_vector(const unsigned char *code, int prefix, struct instruction *found)
{
	unsigned map = prefix == 2 ? 1 : code[1] & 7, opcode = code[prefix];
	bool has_byte =
		map == 3 || (map == 1 && tw_is_among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));

	found->size = prefix + 1;
	if (map != 1 || opcode != 0x77)
		found->size += operand_length(code + prefix + 1) + has_byte;
	found->only_sets_vectors =
		(map == 1 &&
		 tw_is_among(opcode,
			     "\x60\x61\x62\x6c\x6d\x6e\x6f\x70\x74\x75\x76\xd4\xeb\xef\xfa\xfb")) ||
		(map == 2 && tw_is_among(opcode, "\x78\x79\x7a\x7b\x7c"));
}

static enum instruction_kind kind_of(const cs_insn *last, bool is_direct)
{
	switch (last->id) {
	case X86_INS_NOP:
		return INSTRUCTION_NOP;
	case X86_INS_CALL:
		return INSTRUCTION_CALL;
	case X86_INS_JMP:
		if (is_direct)
			return INSTRUCTION_JUMP;
		return last->bytes[0] == NO_TRACK_PREFIX ? INSTRUCTION_SWITCH :
							   INSTRUCTION_INDIRECT_JUMP;
	case X86_INS_RET:
		return INSTRUCTION_RETURN;
	case X86_INS_INT3:
	case X86_INS_HLT:
		return INSTRUCTION_TRAP;
	default:
		if (streq(last->mnemonic, "ud2"))
			return INSTRUCTION_TRAP;
		return memchr(last->detail->groups, CS_GRP_BRANCH_RELATIVE,
			      last->detail->groups_count) ?
			       INSTRUCTION_BRANCH :
			       INSTRUCTION_PLAIN;
	}
}

static void read_condition(const cs_x86 *x86, struct instruction *found)
{
	bool is_long = x86->opcode[0] == 0x0f;

	found->has_condition =
		found->kind == INSTRUCTION_JUMP || is_long || x86->opcode[0] >> 4 == 7;
	found->condition =
		found->kind == INSTRUCTION_JUMP ? TW_X86_ALWAYS : x86->opcode[is_long] & 15;
}

static void read_operand(const struct disassembler *one, const cs_x86_op *operand, bool is_first,
			 struct instruction *found)
{
	struct named_register base;

	/* Code that is not position-independent has addresses as numbers. */
	if (operand->type == X86_OP_IMM && starts_with(one->last->mnemonic, "mov") &&
	    !found->has_operand) {
		found->has_operand = true;
		found->displacement = operand->imm;
	}
	if (operand->type != X86_OP_MEM)
		return;
	found->has_operand = true;
	found->is_store = is_first && one->last->detail->x86.op_count > 1 &&
			  one->last->id != X86_INS_CMP && one->last->id != X86_INS_TEST;
	found->access_size = operand->size;
	found->displacement = operand->mem.disp;
	if (operand->mem.base == X86_REG_RIP) {
		found->displacement += (int64_t)(one->last->address + one->last->size);
	} else if (operand->mem.base != X86_REG_INVALID) {
		base = register_named(&arch_x86_64,
				      one->register_name(one->handle, operand->mem.base));
		found->base = base.kind ? (int)base.position : NO_REGISTER;
	}
}

static bool decode(const unsigned char *code, struct instruction *found, bool is_64_bit)
{
	struct disassembler *one = disassembler(is_64_bit);
	int vector = tw_x86_vector_prefix_length(code, is_64_bit);
	const cs_x86 *x86 = &one->last->detail->x86;
	const unsigned char *at = code;
	bool is_known = one->next(one->handle, &at, &(size_t){ TW_X86_LENGTH_MAX },
				  &(uint64_t){ found->address }, one->last);

	if (is_known) {
		found->size = one->last->size;
		found->kind =
			kind_of(one->last, x86->op_count && x86->operands[0].type == X86_OP_IMM);
	}
	for (int i = 0; is_known && found->kind == INSTRUCTION_PLAIN && i < x86->op_count; i++)
		read_operand(one, &x86->operands[i], !i, found);
	if (vector)
		decode_vector(code, vector, found);
	/* Two zeros are an instruction, which no compiler makes. */
	if (vector || !is_known || (!code[0] && !code[1]))
		return vector;
	if (found->kind == INSTRUCTION_RETURN && x86->op_count)
		found->popped = x86->operands[0].imm;
	if ((instruction_has_target(found) || found->kind == INSTRUCTION_CALL) &&
	    x86->operands[0].type == X86_OP_IMM)
		found->target = x86->operands[0].imm;
	if (instruction_has_target(found))
		read_condition(x86, found);
	return true;
}

static bool decode_64(const unsigned char *code, struct instruction *found)
{
	return decode(code, found, true);
}

static bool decode_32(const unsigned char *code, struct instruction *found)
{
	return decode(code, found, false);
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
	.decode = decode_64,
	.pointer_relocation = R_X86_64_64,
	.ifunc_relocation = R_X86_64_IRELATIVE,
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
	.decode = decode_32,
	.ifunc_relocation = R_386_IRELATIVE,
};

static const struct tw_register registers[] = { TW_X86_64_REGISTERS(TW_REGISTER_ROW){} };

#ifdef __x86_64__
#define CLOCK_TRIES 8
#define CLOCK_COMPARISON_US 10000

struct clock_reading {
	int64_t nanoseconds, cycles, doubt;
};

/* The best of several, since we may be preempted between the two clocks. */
static struct clock_reading read_clocks(void)
{
	struct clock_reading best = { .doubt = INT64_MAX };

	for (int i = 0; i < CLOCK_TRIES; i++) {
		int64_t before = (int64_t)__builtin_ia32_rdtsc(), doubt;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		doubt = (int64_t)__builtin_ia32_rdtsc() - before;
		if (doubt < best.doubt)
			best = (struct clock_reading){ .nanoseconds = now.tv_sec * 1000000000L +
								      now.tv_nsec,
						       .cycles = before,
						       .doubt = doubt };
	}
	return best;
}

/* On a busy host a guest can fail to time its cycle counter, or distrust it, and then tells time by ticks. */
static const char *host_clock_arguments(struct arena *arena)
{
	struct clock_reading first = read_clocks(), last;

	usleep(CLOCK_COMPARISON_US);
	last = read_clocks();
	return arena_printf(arena, "tsc=reliable tsc_early_khz=%.0f",
			    1e6 * (double)(last.cycles - first.cycles) /
				    (double)(last.nanoseconds - first.nanoseconds));
}
#else
#define host_clock_arguments NULL
#endif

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
		/* It traps until SSE is on, and a kernel's zstd decompressor uses it earlier. */
		.faulty_before_qemu_7 = ",-bmi2",
		.kernel_arguments = "console=ttyS0 no5lvl no_timer_check",
		.clock_arguments = host_clock_arguments,
		.kvm_flags = { " vmx", " svm" },
	},
	.parse_operand = parse_operand,
	.other_register = other_register,
};
