// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/palette.h"

#include "common/vec.h"

static const char *const keys[PAINT_END_] = {
	[PAINT_ERROR] = "error=", [PAINT_WARNING] = "warning=", [PAINT_NOTE] = "note=",
	[PAINT_PLACE] = "token=", [PAINT_SOURCE] = "source=",	[PAINT_CARET] = "caret=",
};

static bool set_colour(struct palette *palette, const char *item)
{
	for (enum paint paint = PAINT_ERROR; paint < PAINT_END_; paint++) {
		if (!starts_with(item, keys[paint]))
			continue;
		item += strlen(keys[paint]);
		palette->codes[paint] = item;
		return !item[strspn(item, "0123456789;")];
	}
	return false;
}

struct palette palette_read(struct arena *arena, const char *setting)
{
	struct strings items = strings_split(
		arena, setting ?: "error=1;31:warning=1;35:note=1;36:token=1:caret=1;32", ":");
	struct palette palette = {};

	vec_for_each(item, &items)
		if (!set_colour(&palette, item))
			return (struct palette){};
	return palette;
}
