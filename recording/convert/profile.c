// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/profile.h"

#include <errno.h>
#include <stdlib.h>

#include "common/file.h"
#include "recording/convert/slices.h"

static struct call_node *descend(struct arena *arena, struct call_node *parent, const char *name,
				 uint64_t weight)
{
	struct call_node *child = table_get(&parent->children, name);

	if (!child) {
		child = arena_new(arena, struct call_node, arena_strdup(arena, name));
		table_put(arena, &parent->children, child->name, child);
	}
	child->total += weight;
	return child;
}

static struct call_node *start_stack(struct arena *arena, struct profile *profile,
				     const char *thread_name, uint64_t weight)
{
	profile->root.total += weight;
	return descend(arena, &profile->root, *thread_name ? thread_name : "?", weight);
}

static void add_slice(struct slices *slices, struct thread *thread, uint64_t end, bool by_exit)
{
	uint64_t weight =
		end - vec_last(&thread->slices).start - vec_last(&thread->slices).in_children;
	struct arena *arena = slices->threads->arena;
	struct call_node *node;

	if (!by_exit || !weight)
		return;
	node = start_stack(arena, slices->data, thread->name, weight);
	vec_for_each(slice, &thread->slices)
		node = descend(arena, node, slice.label, weight);
	node->self += weight;
}

static bool add_slices(struct profile *profile, struct rows *rows)
{
	struct slices slices = { .rows = rows,
				 .threads = threads_open(rows->conversion->arena),
				 .closing = add_slice,
				 .data = profile };

	slices_init(&slices);
	if (!slices.any_pair)
		return complain("the recording has no stacks, and no entry and exit events; "
				"record some as in record(\"sample\", \"stack\", backtrace())");
	profile->unit = "ns";
	while (rows_next(rows))
		slices_take(&slices, thread_of(slices.threads, &rows->event));
	return true;
}

static int weight_field(const struct record_format *type, const char *name)
{
	vec_for_each(field, &type->fields)
		if (name && !field_is_text(field) && streq(field.name, name))
			return (int)field_at;
	return -1;
}

static bool add_recording(struct profile *profile, struct conversion *conversion)
{
	bool has_stacks = false, has_weight = false;
	struct arena *arena = conversion->arena;
	ROWS(rows, conversion);

	rows->skips_symbols = true;
	vec_for_each(type, &rows->types) {
		has_stacks |= type.has_stack;
		has_weight |= type.has_stack && weight_field(&type, conversion->weight) >= 0;
	}
	if (conversion->weight && !has_weight)
		return complain("no event with a stack has a number field '%s'",
				conversion->weight);
	if (!has_stacks)
		return add_slices(profile, rows);
	while (rows_next(rows)) {
		int field = weight_field(rows->type, conversion->weight);
		long weight = field >= 0 ? rows->values[field].number : !conversion->weight;
		struct call_node *node;

		if (!rows->type->has_stack || weight <= 0)
			continue;
		frames_of_event(&rows->frames, &conversion->recording, &rows->event);
		node = start_stack(arena, profile, rows->event.thread_name, weight);
		for (unsigned i = 0; i < rows->frames.count; i++)
			node = descend(arena, node, frames_name(&rows->frames, i), weight);
		node->self += weight;
	}
	return true;
}

/* "thread;outer;inner COUNT" */
static bool add_folded_line(struct profile *profile, struct arena *arena, char *line)
{
	char *count = strrchr(line, ' ');
	struct call_node *node = &profile->root;
	int64_t weight;

	if (!count || count == line || !count[1] || count[1 + strspn(count + 1, "0123456789")])
		return false;
	*count++ = '\0';
	if (!parse_number(count + MIN(strspn(count, "0"), strlen(count) - 1), &weight) ||
	    weight < 0)
		return false;
	node->total += weight;
	for (const char *name; (name = strsep(&line, ";"));)
		node = descend(arena, node, name, weight);
	node->self += weight;
	return true;
}

static bool add_folded_file(struct profile *profile, struct arena *arena, const char *path)
{
	FILE *file = fopen(path, "re");
	bool fine = file;
	char *line = NULL;
	size_t room = 0;

	for (unsigned long number = 1; fine && getline(&line, &room, file) >= 0; number++) {
		char *text = line + (number == 1 && starts_with(line, BYTE_ORDER_MARK) ?
					     strlen(BYTE_ORDER_MARK) :
					     0);
		size_t length = strlen(text);

		while (length && strchr(" \t\r\n", text[length - 1]))
			text[--length] = '\0';
		fine = !length || add_folded_line(profile, arena, text) ||
		       complain(
			       "%s is not a Tapwright recording, nor folded stacks: line %lu does not end in a count",
			       path, number);
	}
	if (!file || ferror(file))
		fine = complain("cannot read %s: %s", path, strerror(errno));
	if (file)
		fclose(file);
	free(line);
	return fine;
}

static bool add_input(struct profile *profile, struct conversion *conversion)
{
	*profile = (struct profile){ .root.name = "all",
				     .unit = conversion->unit		?:
						     conversion->weight ?:
									  "samples" };
	if (!conversion->is_folded)
		return add_recording(profile, conversion);
	if (conversion->weight)
		return complain("--weight is for recordings");
	vec_for_each(path, &conversion->paths)
		if (!add_folded_file(profile, conversion->arena, path))
			return false;
	return true;
}

/* What only the base has is added with no weight of its own. */
static void join_base(struct arena *arena, struct call_node *node, const struct call_node *base)
{
	node->base_self = base->self;
	node->base_total = base->total;
	for (size_t i = 0; i < base->children.room; i++) {
		const struct call_node *child = base->children.slots[i].value;

		if (child)
			join_base(arena, descend(arena, node, child->name, 0), child);
	}
}

bool profile_build(struct profile *profile, struct conversion *conversion)
{
	struct conversion earlier = { .arena = conversion->arena, .weight = conversion->weight };
	struct profile base;
	bool fine;

	if (!add_input(profile, conversion))
		return false;
	if (!conversion->base_path)
		return true;
	vec_push(conversion->arena, &earlier.paths, conversion->base_path);
	fine = conversion_open(&earlier, true) && add_input(&base, &earlier);
	if (fine)
		join_base(conversion->arena, &profile->root, &base.root);
	return conversion_close(&earlier) && fine;
}
