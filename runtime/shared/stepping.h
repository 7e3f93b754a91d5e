/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instructions that uprobes cannot step, or step wrongly. Each function takes TW_CODE_ROOM bytes,
 * and gives the reason or NULL. Its includer has string functions.
 */
#ifndef TW_SHARED_STEPPING_H
#define TW_SHARED_STEPPING_H

#define TW_CODE_ROOM 40
#define TW_NOT_STEPPED "the kernel cannot step its instruction"
#define TW_X86_LENGTH_MAX 15
#define TW_X86_ALWAYS 16 /* follows the condition codes */

/* A kernel emulates some instructions under a uprobe, which costs far less than stepping them. */
enum tw_step_class {
	TW_STEP_OTHER,
	TW_STEP_PUSH,
	TW_STEP_NOP,
	TW_STEP_BRANCH,
	TW_STEP_CALL,
	TW_STEP_RETURN,
	TW_STEP_CLASSES
};

static inline _Bool tw_is_among(unsigned char byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* The length of the VEX or EVEX prefix at @code; 0 if there is none. */
static inline int tw_x86_vector_prefix_length(const unsigned char *code, _Bool is_64_bit)
{
	if (!is_64_bit && code[1] < 0xc0)
		return 0;
	return *code == 0xc5 ? 2 : *code == 0xc4 ? 3 : *code == 0x62 ? 4 : 0;
}

static inline const char *tw_x86_step_refusal(const unsigned char *code, _Bool is_64_bit)
{
	static const char ports_and_traps[] =
		"\x6c\x6d\x6e\x6f\xcc\xcd\xce\xcf\xe4\xe5\xe6\xe7\xec\xed\xee\xef\xf1\xf4\xfa\xfb";
	static const char gone_from_64_bit[] =
		"\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61"
		"\x62\x82\x9a\xd4\xd5\xd6\xea";
	static const char jumps_and_returns[] =
		"\x70\x71\x72\x73\x74\x75\x76\x78\x79\x7a\x7b\x7c\x7d"
		"\x7e\x7f\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb";
	const unsigned char *end = code + TW_X86_LENGTH_MAX;
	int vector;

	while (code < end &&
	       (tw_is_among(*code, "\x64\x65\x66\x67\xf2\xf3") || (is_64_bit && *code >> 4 == 4)))
		code++;
	if (tw_is_among(*code, "\x26\x2e\x36\x3e\xf0"))
		return "the kernel cannot step an instruction with a lock or segment prefix";
	/* The kernel judges an AVX instruction by the old meaning of its opcode. */
	vector = tw_x86_vector_prefix_length(code, is_64_bit);
	code += vector;
	if (tw_is_among(*code, ports_and_traps) ||
	    ((is_64_bit || vector) && tw_is_among(*code, gone_from_64_bit)))
		return TW_NOT_STEPPED;
	if (vector && tw_is_among(*code, jumps_and_returns))
		return "the kernel would take its AVX instruction for a jump, and corrupt the program";
	return NULL;
}

static inline const char *tw_arm64_step_refusal(const unsigned char *bytes)
{
	/* By their numbers: nop, xpaclri, and those that sign a pointer or mark a branch's target. */
	static const unsigned long long stepped_hints = 0x550f000581;
	static const struct {
		unsigned int mask, value;
	} refused[] = {
		{ .mask = 0x3f800000, .value = 0x08000000 }, /* exclusive loads and stores */
		{ .mask = 0x3b000000, .value = 0x18000000 }, /* loads of literals */
		{ .mask = 0xff000000, .value = 0xd4000000 }, /* svc and brk */
		{ .mask = 0xfff8f01f, .value = 0xd500401f }, /* msr, of a number */
		{ .mask = 0xfff00000, .value = 0xd5100000 }, /* msr, of a register */
		{ .mask = 0xfe1f0800, .value = 0xd61f0800 }, /* branches that authenticate */
	};
	unsigned int code, hint;

	memcpy(&code, bytes, sizeof(code));
	hint = code >> 5 & 0x7f;
	if ((code & 0xfffff01f) == 0xd503201f)
		return hint < 64 && (stepped_hints >> hint & 1) ? NULL : TW_NOT_STEPPED;
	for (unsigned int i = 0; i < sizeof(refused) / sizeof(*refused); i++)
		if ((code & refused[i].mask) == refused[i].value)
			return TW_NOT_STEPPED;
	return NULL;
}

#endif
