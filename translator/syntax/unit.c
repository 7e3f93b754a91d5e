// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/unit.h"

bool embedded_has_tag(const struct node *node, const char *tag)
{
	for (const char *at = node->text; (at = strstr(at, "/* ")); at += 3)
		if (starts_with(at + 3, tag) && starts_with(at + 3 + strlen(tag), " */"))
			return true;
	return false;
}
