/* SPDX-License-Identifier: GPL-2.0-or-later */
/* %( condition %? tokens %: tokens %), and the joining of adjacent strings. */
#ifndef TW_SYNTAX_CONDITIONALS_H
#define TW_SYNTAX_CONDITIONALS_H

#include "syntax/diagnostics.h"

#define CONDITIONAL_DEPTH_MAX 100

/* What a condition can ask about. */
struct conditions {
	const char *kernel_release;
	const char *arch;
	const char *language_version;
	const char *privilege;
	bool guru;
	const struct table *config; /* "CONFIG_X" to its value */
};

/* Whether --compatible asks for a language older than @version. */
static inline bool language_is_before(const struct conditions *conditions, const char *version)
{
	return strverscmp(conditions->language_version, version) < 0;
}

/* @tokens end with %?. A faulty condition is left for decide_conditionals() to report. */
bool condition_holds(struct diagnostics *diag, const struct token *const *tokens,
		     const struct conditions *conditions);

/* After an error the result is only its TOKEN_END. */
struct token_list decide_conditionals(struct diagnostics *diag, const struct token_list *tokens,
				      const struct conditions *conditions);

#endif
