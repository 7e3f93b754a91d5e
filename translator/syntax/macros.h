/* SPDX-License-Identifier: GPL-2.0-or-later */
/* @define and the expansion of macros. Branches of conditionals that are not taken are emptied unread. */
#ifndef TW_SYNTAX_MACROS_H
#define TW_SYNTAX_MACROS_H

#include "syntax/conditionals.h"

#define MACRO_DEPTH_MAX 100
#define MACRO_TOKENS_MAX 2000000

struct macro {
	const struct token *name;
	struct strings parameters;
	struct token_list body;
	bool expanding;
};

/*
 * Adds the definitions among @tokens to @defined, and expands the uses of those and of @library's.
 * After an error the result is only its TOKEN_END.
 */
struct token_list expand_macros(struct diagnostics *diag, const struct token_list *tokens,
				struct table *defined, const struct table *library,
				const struct conditions *conditions);

#endif
