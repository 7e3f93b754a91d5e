// SPDX-License-Identifier: GPL-2.0-or-later
/* The string operations that are not inline. Any context. */
#include <linux/string.h>

#include "script/text.h"

long tw_string_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return (unsigned char)*a - (unsigned char)*b;
}

static void tw_string_place(char *to, size_t offset, const char *from)
{
	size_t length = strnlen(from, MAXSTRINGLEN - 1 - offset);

	memmove(to + offset, from, length);
	to[offset + length] = '\0';
}

void tw_string_set(char *to, const char *from)
{
	tw_string_place(to, 0, from ?: "");
}

void tw_string_append(char *to, const char *from)
{
	tw_string_place(to, tw_string_length(to), from);
}
