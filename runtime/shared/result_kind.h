/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a kernel function can return an error. */
#ifndef TW_SHARED_RESULT_KIND_H
#define TW_SHARED_RESULT_KIND_H

enum tw_result_kind {
	TW_RESULT_UNKNOWN,
	TW_RESULT_NO_ERROR, /* or its return cannot be followed */
	TW_RESULT_INT,
	TW_RESULT_WORD, /* a long or a pointer */
};

struct tw_function_result {
	int from_anchor;
	unsigned char kind;
};

#endif
