/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A compiled regular expression, as the translator writes it and the runtime runs it. */
#ifndef TW_SHARED_REGEX_CODE_H
#define TW_SHARED_REGEX_CODE_H

enum tw_regex_op {
	TW_REGEX_BYTE, /* takes the byte @a */
	TW_REGEX_SET, /* takes a byte in set number @a */
	TW_REGEX_ACCEPT,
	TW_REGEX_FORK, /* goes on @a steps from here, and with less preference @b steps */
	TW_REGEX_JUMP, /* goes on @a steps from here */
	TW_REGEX_OPEN, /* group @a starts */
	TW_REGEX_CLOSE,
	TW_REGEX_START, /* ^ */
	TW_REGEX_END, /* $ */
};

struct tw_regex_step {
	short op, a, b;
};

struct tw_byte_set {
	unsigned long words[4];
};

struct tw_regex {
	const struct tw_regex_step *steps;
	const struct tw_byte_set *sets;
	int step_count;
	int group_count; /* the whole match is group 0 */
};

/* The bytes that matching needs for each step. */
#define TW_REGEX_STEP_ROOM 56

#endif
