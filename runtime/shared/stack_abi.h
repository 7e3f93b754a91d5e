/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The part of abi.h, under the same rules, by which staprun reads the stacks that a module stores.
 *
 * Where a stack does not fit a string, or is not known yet, the string has a token in place of the rest.
 * That reads as an address: "0x" and 16 digits. Whatever prints it puts the rest there.
 */
#ifndef TW_SHARED_STACK_ABI_H
#define TW_SHARED_STACK_ABI_H

#define TW_TOKEN_START "0x7a"
#define TW_TOKEN_LENGTH 18
#define TW_TOKEN_TAG 0x7aULL /* no CPU has such addresses */

/* From the top: the tag and 12 random bits of the session's, a style, its first frame, and its stack. */
#define TW_TOKEN_PREFIX(token) ((token) >> 44)
#define TW_TOKEN_STYLE(token) ((int)((token) >> 40 & 15))
#define TW_TOKEN_FIRST(token) ((unsigned int)((token) >> 28 & 4095))
#define TW_TOKEN_STACK(token) ((unsigned int)((token)&0xfffffff))
#define TW_TOKEN(prefix, style, first, stack)                                     \
	((unsigned long long)(prefix) << 44 | (unsigned long long)(style) << 40 | \
	 (unsigned long long)(first) << 28 | (stack))

#define TW_STACK_FRAMES_MAX 4000

enum tw_user_style {
	/* Of one address. */
	TW_STYLE_NAME, /* main */
	TW_STYLE_DATA, /* main+0x1c/0x40 [/bin/true] */
	TW_STYLE_MODULE, /* /bin/true */
	TW_STYLE_BUILD_ID, /* 9f3c...; empty if the file has none */
	TW_STYLE_FILE, /* true.c */
	TW_STYLE_LINE, /* 12 */
	TW_STYLE_FILE_LINE, /* true.c:12 */

	/* A line for each frame. */
	TW_STYLE_BRIEF, /* main+0x1c */
	TW_STYLE_SIMPLE, /* main+0x1c [true] */
	TW_STYLE_FULL, /* 0x401c : main+0x1c/0x40 [/bin/true] */
	TW_STYLE_FULL_LINE, /* 0x401c : main+0x1c/0x40 at true.c:12 [/bin/true] */

	TW_STYLE_ADDRESSES, /* 0x401c 0x4005 */
	TW_STYLE_FOLDED, /* _start;main */
	TW_STYLE_WHOLE, /* the same, but it is staprun that names the frames */
};

enum tw_frame_kind {
	TW_FRAME_UNKNOWN,
	TW_FRAME_FILE, /* its number, and an offset in it */
	TW_FRAME_GENERATED, /* the number of its process's code, and that code's generation */
	TW_FRAME_KERNEL,
	TW_FRAME_SCRIPT, /* of an interpreter; the address is a number that only the module knows */
	TW_FRAME_CUT, /* stands for the frames that were left out */
};

struct tw_stack_frame {
	unsigned long long address; /* 0 in a whole stack's files, so that processes share it */
	unsigned long long place;
};

#define TW_PLACE_KIND(place) ((enum tw_frame_kind)((place) >> 61))
#define TW_PLACE_AFTER_CALL (1ULL << 60) /* the instruction before it is the one to name */
#define TW_PLACE_FILE(place) ((unsigned int)((place) >> 40 & 0xffff))
#define TW_PLACE_OFFSET(place) ((place) & ((1ULL << 40) - 1))
#define TW_PLACE(kind, file, offset)                                           \
	((unsigned long long)(kind) << 61 | (unsigned long long)(file) << 40 | \
	 TW_PLACE_OFFSET(offset))

struct tw_stack_status {
	unsigned long long token_prefix;
	unsigned long long late_stacks; /* whose text a handler got before it was all known */
	unsigned long long cut_stacks; /* whole ones that were deeper than the limit */
	unsigned long long depth_limit;
	unsigned long long unstored_stacks; /* for lack of memory */
	unsigned long long native_stacks; /* that lack their interpreter's frames */
};

/* ENOENT: no such token. EAGAIN: not known yet. E2BIG: the size says how much room it needs. */
struct tw_stack_request {
	unsigned long long token;
	unsigned long long wait;
	unsigned long long address, size; /* of a buffer; the size comes back as what was used */
};

/* With a place of 0, the place is looked up among the addresses that scripts were given. */
struct tw_frame_name {
	struct tw_stack_frame frame;
	unsigned long long line; /* of a script */
	char name[4096]; /* as the file has it; or empty */
	char file[1024];
};

#define TW_IOC_STACK_STATUS _IOR('t', 0xd7, struct tw_stack_status)
#define TW_IOC_STACK_TEXT _IOWR('t', 0xd8, struct tw_stack_request) /* what the token stands for */
#define TW_IOC_STACK_FRAMES _IOWR('t', 0xd9, struct tw_stack_request) /* all, the innermost first */
#define TW_IOC_FRAME_NAME _IOWR('t', 0xda, struct tw_frame_name)
#define TW_IOC_GENERATED_RENEW _IO('t', 0xdb) /* takes its number; some of it has been replaced */

#endif
