// SPDX-License-Identifier: GPL-2.0-or-later
#include "names.h"

#include <linux/kernel.h>

#define TW_STEPS_PER_NAME 8

void tw_name_of(struct tw_context *c, char *to, long table, long value, long unnamed)
{
	const struct tw_name *first = (const struct tw_name *)table, *row = first;

	while (row->name && row->value != value)
		row++;
	tw_charge(c, (row - first) * TW_STEPS_PER_NAME);
	if (row->name)
		tw_string_set(to, row->name);
	else if (unnamed == TW_UNNAMED_HEX)
		snprintf(to, MAXSTRINGLEN, "0x%lx", value);
	else
		snprintf(to, MAXSTRINGLEN, unnamed == TW_UNNAMED_SIGNED ? "%ld" : "%lu", value);
}

void tw_names_of_flags(struct tw_context *c, char *to, long table, long flags,
		       const char *delimiter)
{
	const char *before = "";
	char rest[24];

	*to = '\0';
	for (const struct tw_name *row = (const struct tw_name *)table; flags && row->name; row++) {
		if ((flags & row->value) != row->value)
			continue;
		flags &= ~row->value;
		tw_string_append(to, before);
		tw_string_append(to, row->name);
		before = delimiter;
	}
	if (!flags)
		return;
	snprintf(rest, sizeof(rest), "0x%lx", flags);
	tw_string_append(to, before);
	tw_string_append(to, rest);
}
