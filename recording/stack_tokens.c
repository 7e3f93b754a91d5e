// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/stack_tokens.h"

#include <stdlib.h>

const char *stack_token_find(const char *text, size_t length, uint64_t *token)
{
	const char *end = text + length;

	for (; (text = memmem(text, end - text, TW_TOKEN_START, strlen(TW_TOKEN_START))) &&
	       end - text >= TW_TOKEN_LENGTH;
	     text++) {
		char word[TW_TOKEN_LENGTH + 1] = "";

		memcpy(word, text, TW_TOKEN_LENGTH);
		if (strspn(word + 2, "0123456789abcdef") == TW_TOKEN_LENGTH - 2) {
			*token = strtoull(word, NULL, 16);
			return text;
		}
	}
	return NULL;
}
