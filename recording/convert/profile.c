// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/profile.h"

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

bool profile_build(struct profile *profile, struct conversion *conversion)
{
	bool has_stacks = false, has_weight = false;
	struct arena *arena = conversion->arena;
	ROWS(rows, conversion);

	*profile = (struct profile){ { "all" }, conversion->weight ?: "samples" };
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
