// SPDX-License-Identifier: GPL-2.0-or-later
/* Names for user addresses. Inside a handler. */
#include <linux/ctype.h>

#include "user/private.h"

int __weak tw_user_wants_lines;

struct tw_user_names {
	const char *module, *build_id, *symbol, *source; /* each NULL if it is not known */
	unsigned long offset; /* in the symbol, or else in the file */
	unsigned int size, line;
};

static struct tw_user_place tw_place_now(struct tw_context *c, unsigned long address)
{
	struct mm_struct *mm = tw_cpu_of(c)->may_sleep ? NULL : tw_map_lock();
	const struct vm_area_struct *area = mm ? tw_area_at(mm, address) : NULL;

	if (!area)
		return (struct tw_user_place){};
	return (struct tw_user_place){ tw_image_of(area, current->tgid),
				       tw_offset_in(area, address) };
}

/* A uprobe is surely about its process. Any other may be printing what another probe kept. */
static struct tw_user_place tw_place_of(struct tw_context *c, unsigned long address,
					bool *after_call)
{
	struct tw_user_place kept = tw_history_get(address, after_call), now;

	if (kept.image && (tw_cpu_of(c)->may_sleep || !__this_cpu_read(tw_cpus->map_lock.lent)))
		return kept;
	now = tw_place_now(c, address);
	return now.image ? now : kept;
}

#define TW_STEPS_PER_NAME 3000

static const char *tw_image_name(const struct tw_image *image, unsigned int at)
{
	return at < image->tables->names_size ? image->names + at : NULL;
}

static struct tw_user_names tw_names_of(struct tw_context *c, unsigned long address)
{
	struct tw_user_names names = {};
	const struct tw_user_symbol *symbol;
	const struct tw_user_line *line;
	bool after_call;
	struct tw_user_place place = tw_place_of(c, address, &after_call);
	const struct tw_image *image = place.image;
	unsigned long inside = place.offset - after_call;

	if (!tw_charge(c, TW_STEPS_PER_NAME))
		return names;
	if (image && !tw_image_is_ready(image) && tw_cpu_of(c)->may_sleep)
		tw_images_wait();
	if (!image || !tw_image_is_ready(image) || !image->tables)
		return names;
	names.module = image->names;
	names.build_id = tw_image_name(image, strlen(image->names) + 1);
	names.offset = place.offset;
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

bool tw_user_name(struct tw_context *c, char *to, long address, enum tw_user_style style)
{
	struct tw_user_names names = tw_names_of(c, address);

	if (style == TW_STYLE_DATA || style >= TW_STYLE_BRIEF)
		tw_describe_symbol(to, MAXSTRINGLEN, address, &names, style);
	else if (style == TW_STYLE_NAME && names.symbol)
		tw_string_set(to, names.symbol);
	else if (style == TW_STYLE_MODULE && names.module)
		tw_string_set(to, names.module);
	else if (style == TW_STYLE_BUILD_ID)
		tw_string_set(to, names.build_id ?: "");
	else if (style == TW_STYLE_FILE && names.source)
		tw_string_set(to, names.source);
	else if (style == TW_STYLE_LINE && names.source)
		scnprintf(to, MAXSTRINGLEN, "%u", names.line);
	else if (style == TW_STYLE_FILE_LINE && names.source)
		scnprintf(to, MAXSTRINGLEN, "%s:%u", names.source, names.line);
	else
		scnprintf(to, MAXSTRINGLEN, "0x%lx", address);
	return names.module;
}

static void tw_name_frame(struct tw_context *c, char *to, unsigned long address,
			  enum tw_user_style style)
{
	struct tw_user_names names = tw_names_of(c, address);
	char *line = tw_cpu_of(c)->scratch;
	int length = tw_describe_symbol(line, TW_FORMAT_MEMORY_MAX - 1, address, &names, style);

	line[length++] = '\n';
	line[length] = '\0';
	if (to)
		tw_string_append(to, line);
	else
		tw_output_bytes(c, TW_RECORD_TEXT, line, length);
}

void tw_user_name_stack(struct tw_context *c, char *to, const char *stack, enum tw_user_style style)
{
	if (to)
		to[0] = '\0';
	while (*stack) {
		char *end;
		unsigned long address = simple_strtoul(stack, &end, 16);

		if (address)
			tw_name_frame(c, to, address, style);
		for (stack = end; *stack && !isspace(*stack);)
			stack++;
		stack = skip_spaces(stack);
	}
}

void tw_user_name_backtrace(struct tw_context *c, char *to, enum tw_user_style style, long pc,
			    long sp, long fp)
{
	struct tw_walk walk;

	if (to)
		to[0] = '\0';
	for (bool more = tw_walk_start(&walk, c, tw_limits.max_backtrace, pc, sp, fp); more;
	     more = tw_walk_step(&walk))
		tw_name_frame(c, to, walk.pc, style);
}

void tw_user_fold_stack(struct tw_context *c, char *to, const char *stack)
{
	int length = 0;

	to[0] = '\0';
	for (const char *at = stack + strlen(stack); at-- > stack;) {
		struct tw_user_names names;

		if (isspace(*at) || (at > stack && !isspace(at[-1])))
			continue;
		names = tw_names_of(c, simple_strtoul(at, NULL, 16));
		length += scnprintf(to + length, MAXSTRINGLEN - length,
				    names.symbol ? "%s%s" : "%s[%s]", length ? ";" : "",
				    names.symbol ?: kbasename(names.module ?: "unknown"));
	}
}
