/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the string tapsets do. Any context. @to is a string buffer, and no argument's. */
#ifndef TW_LIB_STRINGS_H
#define TW_LIB_STRINGS_H

#include "script/context.h"

void tw_substring(char *to, const char *text, long start, long length);
void tw_string_replace(char *to, const char *text, const char *old, const char *new);
long tw_string_to_number(const char *text, long base);

/* With C's escapes, in at most @limit bytes (0: as many as fit). A quoted text that is cut ends in "... */
void tw_string_escape(char *to, const char *text, long limit, _Bool quoted);

/* Goes on with the handler's last input if @input is "". */
void tw_tokenize(struct tw_context *c, char *to, const char *input, const char *delimiters);

#endif
