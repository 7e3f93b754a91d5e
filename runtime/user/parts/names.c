// SPDX-License-Identifier: GPL-2.0-or-later
/* Names for the places of frames. Any context. */
#include "user/private.h"

int __weak tw_user_wants_lines;

struct tw_user_names {
	const char *module, *build_id, *symbol, *source; /* each NULL if it is not known */
	unsigned long offset; /* in the symbol, or else in the file */
	unsigned int size, line;
};

static const char *tw_image_name(const struct tw_image *image, unsigned int at)
{
	return at < image->tables->names_size ? image->names + at : NULL;
}

static struct tw_user_names tw_names_at(u64 place)
{
	const struct tw_image *image = tw_image_at(place);
	unsigned long inside = TW_PLACE_OFFSET(place) - !!(place & TW_PLACE_AFTER_CALL);
	struct tw_user_names names = {};
	const struct tw_user_symbol *symbol;
	const struct tw_user_line *line;

	if (!image || !tw_image_is_ready(image) || !image->tables)
		return names;
	names.module = image->names;
	names.build_id = tw_image_name(image, strlen(image->names) + 1);
	names.offset = TW_PLACE_OFFSET(place);
	symbol = tw_search(image->symbols, image->tables->symbol_count, sizeof(*symbol), inside);
	if (symbol && inside - symbol->start < symbol->size) {
		names.symbol = tw_image_name(image, symbol->name);
		names.offset -= symbol->start;
		names.size = symbol->size;
	}
	line = tw_search(image->lines, image->tables->line_count, sizeof(*line), inside);
	if (line && line->line) {
		names.source = tw_image_name(image, line->name);
		names.line = line->line;
	}
	return names;
}

static int tw_describe_symbol(char *to, size_t size, unsigned long address,
			      const struct tw_user_names *names, enum tw_user_style style)
{
	const char *module = names->module && style == TW_STYLE_SIMPLE ? kbasename(names->module) :
									 names->module;
	int at = 0;

	if (style >= TW_STYLE_FULL)
		at = scnprintf(to, size, " 0x%lx%s", address, names->symbol ? " : " : "");
	else if (!names->symbol)
		at = scnprintf(to, size, "0x%lx", address);
	if (names->symbol)
		at += scnprintf(to + at, size - at, "%s+0x%lx", names->symbol, names->offset);
	if (names->symbol && style != TW_STYLE_BRIEF && style != TW_STYLE_SIMPLE)
		at += scnprintf(to + at, size - at, "/0x%x", names->size);
	if (names->source && style == TW_STYLE_FULL_LINE)
		at += scnprintf(to + at, size - at, " at %s:%u", names->source, names->line);
	if (!module || style == TW_STYLE_BRIEF)
		return at;
	if (names->symbol)
		return at + scnprintf(to + at, size - at, " [%s]", module);
	return at + scnprintf(to + at, size - at, " [%s+0x%lx]", module, names->offset);
}

static int tw_describe_address(char *to, size_t size, unsigned long address,
			       const struct tw_user_names *names, enum tw_user_style style)
{
	if (style == TW_STYLE_DATA)
		return tw_describe_symbol(to, size, address, names, style);
	if (style == TW_STYLE_NAME && names->symbol)
		return scnprintf(to, size, "%s", names->symbol);
	if (style == TW_STYLE_MODULE && names->module)
		return scnprintf(to, size, "%s", names->module);
	if (style == TW_STYLE_BUILD_ID)
		return scnprintf(to, size, "%s", names->build_id ?: "");
	if (style == TW_STYLE_FILE && names->source)
		return scnprintf(to, size, "%s", names->source);
	if (style == TW_STYLE_LINE && names->source)
		return scnprintf(to, size, "%u", names->line);
	if (style == TW_STYLE_FILE_LINE && names->source)
		return scnprintf(to, size, "%s:%u", names->source, names->line);
	return scnprintf(to, size, "0x%lx", address);
}

static bool tw_style_has_lines(enum tw_user_style style)
{
	return style >= TW_STYLE_BRIEF && style <= TW_STYLE_FULL_LINE;
}

/* Returns its length, with the newline of a style that has lines. @size is at least 2. */
static int tw_describe_frame(char *to, size_t size, struct tw_stack_frame frame,
			     enum tw_user_style style)
{
	struct tw_user_names names = tw_names_at(style == TW_STYLE_ADDRESSES ? 0 : frame.place);
	int length;

	if (style == TW_STYLE_FOLDED)
		return scnprintf(to, size, names.symbol ? "%s" : "[%s]",
				 names.symbol ?: kbasename(names.module ?: "unknown"));
	if (!tw_style_has_lines(style))
		return tw_describe_address(to, size, frame.address, &names, style);
	length = tw_describe_symbol(to, size - 1, frame.address, &names, style);
	return length + scnprintf(to + length, 2, "\n");
}
