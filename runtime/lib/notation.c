// SPDX-License-Identifier: GPL-2.0-or-later
#include "notation.h"

#include <linux/kernel.h>
#include <linux/string.h>

#include "script/memory.h"

#define TW_STEPS_PER_NOTED_SYMBOL 50000

void tw_word_notation(struct tw_context *c, char *to, long word, const char *notation)
{
	char format[16] = "%p";

	*to = '\0';
	strscpy(format + 2, notation, sizeof(format) - 2);
	if (tw_charge(c, *notation == 's' || *notation == 'S' ? TW_STEPS_PER_NOTED_SYMBOL : 0))
		snprintf(to, MAXSTRINGLEN, format, (void *)word);
}

void tw_memory_notation(struct tw_context *c, char *to, long address, unsigned long size,
			const char *notation)
{
	unsigned long bytes[4] = {};

	if (!tw_copy_kernel(bytes, address, min(size, sizeof(bytes))))
		tw_error(c, "read fault at 0x%lx", address);
	tw_word_notation(c, to, (long)bytes, notation);
}
