/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each architecture's registers, for the translator, the runtime and staprun. A row is
 * R(name, member of struct pt_regs, its offset, DWARF's number, that in 32-bit code, other names).
 * -1 is no number. The runtime checks the offsets against the kernel's headers.
 */
#ifndef TW_SHARED_REGISTERS_H
#define TW_SHARED_REGISTERS_H

// clang-format off
#define TW_X86_64_REGISTERS(R) \
	R(rip, ip, 128, 16, 8, "eip", "ip") \
	R(rsp, sp, 152, 7, 4, "esp", "sp") \
	R(rflags, flags, 144, -1, -1, "eflags", "flags") \
	R(rax, ax, 80, 0, 0, "eax", "ax", "al", "ah") \
	R(rbx, bx, 40, 3, 3, "ebx", "bx", "bl", "bh") \
	R(rcx, cx, 88, 2, 1, "ecx", "cx", "cl", "ch") \
	R(rdx, dx, 96, 1, 2, "edx", "dx", "dl", "dh") \
	R(rsi, si, 104, 4, 6, "esi", "si", "sil") \
	R(rdi, di, 112, 5, 7, "edi", "di", "dil") \
	R(rbp, bp, 32, 6, 5, "ebp", "bp", "bpl") \
	R(r8, r8, 72, 8, -1, "r8d", NULL, "r8b") \
	R(r9, r9, 64, 9, -1, "r9d", NULL, "r9b") \
	R(r10, r10, 56, 10, -1, "r10d", NULL, "r10b") \
	R(r11, r11, 48, 11, -1, "r11d", NULL, "r11b") \
	R(r12, r12, 24, 12, -1, "r12d", NULL, "r12b") \
	R(r13, r13, 16, 13, -1, "r13d", NULL, "r13b") \
	R(r14, r14, 8, 14, -1, "r14d", NULL, "r14b") \
	R(r15, r15, 0, 15, -1, "r15d", NULL, "r15b") \
	R(orig_rax, orig_ax, 120, -1, -1, "orig_eax", "orig_ax") \
	R(xcs, cs, 136, -1, -1, NULL, "cs") \
	R(xss, ss, 160, -1, -1, NULL, "ss")

#define TW_ARM64_REGISTERS(R) \
	R(pc, pc, 256, 32, -1, NULL) \
	R(sp, sp, 248, 31, -1, NULL) \
	R(pstate, pstate, 264, -1, -1, NULL) \
	R(x0, regs[0], 0, 0, -1, "w0") \
	R(x1, regs[1], 8, 1, -1, "w1") \
	R(x2, regs[2], 16, 2, -1, "w2") \
	R(x3, regs[3], 24, 3, -1, "w3") \
	R(x4, regs[4], 32, 4, -1, "w4") \
	R(x5, regs[5], 40, 5, -1, "w5") \
	R(x6, regs[6], 48, 6, -1, "w6") \
	R(x7, regs[7], 56, 7, -1, "w7") \
	R(x8, regs[8], 64, 8, -1, "w8") \
	R(x9, regs[9], 72, 9, -1, "w9") \
	R(x10, regs[10], 80, 10, -1, "w10") \
	R(x11, regs[11], 88, 11, -1, "w11") \
	R(x12, regs[12], 96, 12, -1, "w12") \
	R(x13, regs[13], 104, 13, -1, "w13") \
	R(x14, regs[14], 112, 14, -1, "w14") \
	R(x15, regs[15], 120, 15, -1, "w15") \
	R(x16, regs[16], 128, 16, -1, "w16") \
	R(x17, regs[17], 136, 17, -1, "w17") \
	R(x18, regs[18], 144, 18, -1, "w18") \
	R(x19, regs[19], 152, 19, -1, "w19") \
	R(x20, regs[20], 160, 20, -1, "w20") \
	R(x21, regs[21], 168, 21, -1, "w21") \
	R(x22, regs[22], 176, 22, -1, "w22") \
	R(x23, regs[23], 184, 23, -1, "w23") \
	R(x24, regs[24], 192, 24, -1, "w24") \
	R(x25, regs[25], 200, 25, -1, "w25") \
	R(x26, regs[26], 208, 26, -1, "w26") \
	R(x27, regs[27], 216, 27, -1, "w27") \
	R(x28, regs[28], 224, 28, -1, "w28") \
	R(x29, regs[29], 232, 29, -1, "w29") \
	R(x30, regs[30], 240, 30, -1, "w30") \
	R(orig_x0, orig_x0, 272, -1, -1, NULL) \
	R(fp, regs[29], 232, -1, -1, NULL) \
	R(lr, regs[30], 240, -1, -1, NULL)
// clang-format on

/* The order of a row's names. */
enum tw_register_part {
	TW_PART_WHOLE,
	TW_PART_LOW_HALF,
	TW_PART_WHOLE_AGAIN,
	TW_PART_FIRST_BYTE,
	TW_PART_SECOND_BYTE,
	TW_PARTS
};

struct tw_register {
	const char *names[TW_PARTS];
	unsigned short offset;
	signed char dwarf, dwarf32;
};

#define TW_REGISTER_ROW(name, member, at, number, number32, ...) \
	{ .names = { #name, __VA_ARGS__ },                       \
	  .offset = (at),                                        \
	  .dwarf = (number),                                     \
	  .dwarf32 = (number32) },

/* TW_X86_64(rdi) is that register's offset, and TW_X86_64_DWARF(rdi) its number. */
#define TW_X86_64(name) TW_X86_64_AT_##name
#define TW_X86_64_DWARF(name) TW_X86_64_NUMBER_##name
#define TW_X86_64_NAME(name, member, at, number, ...) \
	TW_X86_64_AT_##name = (at), TW_X86_64_NUMBER_##name = (number),
enum { TW_X86_64_REGISTERS(TW_X86_64_NAME) };

#define TW_ARM64(name) TW_ARM64_AT_##name
#define TW_ARM64_DWARF(name) TW_ARM64_NUMBER_##name
#define TW_ARM64_NAME(name, member, at, number, ...) \
	TW_ARM64_AT_##name = (at), TW_ARM64_NUMBER_##name = (number),
enum { TW_ARM64_REGISTERS(TW_ARM64_NAME) };

/* A function's first arguments. */
#define TW_X86_64_ARGUMENTS \
	TW_X86_64(rdi), TW_X86_64(rsi), TW_X86_64(rdx), TW_X86_64(rcx), TW_X86_64(r8), TW_X86_64(r9)
#define TW_ARM64_ARGUMENTS                                                                  \
	TW_ARM64(x0), TW_ARM64(x1), TW_ARM64(x2), TW_ARM64(x3), TW_ARM64(x4), TW_ARM64(x5), \
		TW_ARM64(x6), TW_ARM64(x7)

/* Those that a struct tw_user_rule follows, from TW_SAVED_RETURN on. */
#define TW_X86_64_SAVED TW_X86_64_DWARF(rip), TW_X86_64_DWARF(rbp), TW_X86_64_DWARF(rbx)
#define TW_ARM64_SAVED TW_ARM64_DWARF(x30), TW_ARM64_DWARF(x29), TW_ARM64_DWARF(x19)

#endif
