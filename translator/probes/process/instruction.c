// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/instruction.h"

#define NOT_STEPPED "the kernel cannot step its instruction"
#define X86_LENGTH_MAX 15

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

static const char *x86_refusal(const unsigned char *code, bool is_64_bit)
{
	static const char ports_and_traps[] =
		"\x6c\x6d\x6e\x6f\xcc\xcd\xce\xcf\xe4\xe5\xe6\xe7\xec\xed\xee\xef\xf1\xf4\xfa\xfb";
	static const char gone_from_64_bit[] =
		"\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61"
		"\x62\x82\x9a\xd4\xd5\xd6\xea";
	static const char jumps_and_returns[] =
		"\x70\x71\x72\x73\x74\x75\x76\x78\x79\x7a\x7b\x7c\x7d"
		"\x7e\x7f\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb";
	const unsigned char *end = code + X86_LENGTH_MAX;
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

static const char *arm64_refusal(uint32_t code)
{
	/* By their numbers: nop, xpaclri, and those that sign a pointer or mark a branch's target. */
	static const uint64_t stepped_hints = 0x550f000581;
	static const struct {
		uint32_t mask, value;
	} refused[] = {
		{ 0x3f800000, 0x08000000 }, /* exclusive loads and stores */
		{ 0x3b000000, 0x18000000 }, /* loads of literals */
		{ 0xff000000, 0xd4000000 }, /* svc and brk */
		{ 0xfff8f01f, 0xd500401f }, /* msr, of a number */
		{ 0xfff00000, 0xd5100000 }, /* msr, of a register */
		{ 0xfe1f0800, 0xd61f0800 }, /* branches that authenticate */
	};
	uint32_t hint = code >> 5 & 0x7f;

	if ((code & 0xfffff01f) == 0xd503201f)
		return hint < 64 && (stepped_hints >> hint & 1) ? NULL : NOT_STEPPED;
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if ((code & refused[i].mask) == refused[i].value)
			return NOT_STEPPED;
	return NULL;
}

const char *instruction_refusal(const struct user_elf *file, uint64_t address)
{
	unsigned char code[2 * X86_LENGTH_MAX] = {};
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);
	uint64_t offset;
	uint32_t word;

	if (!user_elf_is_code(file, address) || !user_elf_offset(file, address, &offset) ||
	    offset >= size)
		return "there is no code at that address";
	memcpy(code, bytes + offset, MIN(size - offset, sizeof(code)));
	if (file->header.e_machine != EM_AARCH64)
		return x86_refusal(code, file->header.e_machine == EM_X86_64);
	memcpy(&word, code, sizeof(word));
	return address % sizeof(word) ? "no instruction starts at that address" :
					arm64_refusal(word);
}
