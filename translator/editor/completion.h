/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can be typed at a place in a script. */
#ifndef TW_EDITOR_COMPLETION_H
#define TW_EDITOR_COMPLETION_H

#include "editor/study.h"

#define CHOICES_MAX 2000

/* As the protocol numbers them. */
enum choice_kind {
	CHOICE_FUNCTION = 3,
	CHOICE_MEMBER = 5,
	CHOICE_VARIABLE = 6,
	CHOICE_KEYWORD = 14,
	CHOICE_FILE = 17,
	CHOICE_POINT = 23,
};

struct choice {
	const char *label;
	enum choice_kind kind;
	const char *detail, *summary; /* or NULL */
	const char *closing; /* what must come next, for a shell to add; or NULL */
};

struct choices {
	struct VEC_OF(struct choice) list;
	size_t start; /* of the text that each replaces */
	bool is_partial; /* typing more brings others */
};

struct choices complete(struct study *study, size_t offset);

#endif
