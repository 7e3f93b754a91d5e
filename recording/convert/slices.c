// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/slices.h"

#define SEPARATORS "._:- "

struct slice_type {
	const char *stem;
	enum slice_role role;
	int label_field, call_number_field;
};

const char *event_short_name(struct arena *arena, const char *name)
{
	const char *open = NULL, *colon;
	size_t length;

	for (const char *at = name; (at = strstr(at, "(\"")); at++)
		open = at + 2;
	if (!open)
		return name;
	length = strcspn(open, "@\"");
	colon = strstr(name, ".trace(") ? memchr(open, ':', length) : NULL;
	return colon ? arena_strndup(arena, colon + 1, open + length - colon - 1) :
		       arena_strndup(arena, open, length);
}

static enum slice_role role_of_word(const char *word, size_t length)
{
	static const char *const words[] = { "entry", "exit",  "enter", "leave", "begin",
					     "end",   "start", "stop",	"call",	 "return" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == length && !memcmp(words[i], word, length))
			return i % 2 ? SLICE_EXIT : SLICE_ENTRY;
	return SLICE_NONE;
}

/* "irq_handler_entry" is an entry of "irq_handler". A name with no such word may be an entry too. */
static struct slice_type classify(struct arena *arena, const char *full_name)
{
	const char *name = event_short_name(arena, full_name), *dot = strrchr(full_name, '.');
	enum slice_role role = dot ? role_of_word(dot + 1, strlen(dot + 1)) : SLICE_NONE;

	if (role)
		return (struct slice_type){
			name != full_name ? name : arena_strndup(arena, name, dot - name), role
		};
	if (strstr(full_name, "function("))
		return (struct slice_type){ name };
	for (const char *word = name; *word; word += strspn(word, SEPARATORS)) {
		size_t length = strcspn(word, SEPARATORS);

		role = role_of_word(word, length);
		if (role && word == name)
			return (struct slice_type){ word + length + !!word[length], role };
		if (role)
			return (struct slice_type){ arena_printf(arena, "%.*s%s",
								 (int)(word - name - 1), name,
								 word + length),
						    role };
		word += length;
	}
	return (struct slice_type){ name };
}

static const char *intern(struct slices *slices, const char *label)
{
	struct arena *arena = slices->threads->arena;
	const char *known = table_get(&slices->labels, label);

	if (!known) {
		known = arena_strdup(arena, label);
		table_put(arena, &slices->labels, known, known);
	}
	return known;
}

void slices_init(struct slices *slices)
{
	const struct record_formats *formats = &slices->rows->types;
	struct arena *arena = slices->threads->arena;
	struct table entries = {}, exits = {}, bare = {};

	slices->types = arena_alloc(arena, formats->count * sizeof(*slices->types));
	vec_for_each(format, formats) {
		struct slice_type *type = &slices->types[format_at];

		*type = classify(arena, format.name);
		type->stem = intern(slices, type->stem);
		type->label_field = find_field(&format, "name function func fn", true);
		type->call_number_field =
			streq(type->stem, "sys") ? find_field(&format, "id", false) : -1;
		table_put(arena,
			  type->role == SLICE_EXIT ? &exits :
			  type->role		   ? &entries :
						     &bare,
			  type->stem, type);
	}
	for (struct slice_type *type = slices->types; type < slices->types + formats->count;
	     type++) {
		if (!table_get(&exits, type->stem))
			type->role = SLICE_NONE;
		else if (!type->role && !table_get(&entries, type->stem))
			type->role = SLICE_ENTRY;
		slices->any_pair |= type->role == SLICE_ENTRY;
	}
}

static const char *label_of(struct slices *slices, const struct slice_type *type)
{
	const union tw_value *values = slices->rows->values;
	const char *label = *type->stem ? type->stem : slices->rows->type->name;
	char call[32];

	if (type->label_field >= 0) {
		label = values[type->label_field].string;
	} else if (type->call_number_field >= 0) {
		snprintf(call, sizeof(call), "syscall %ld", values[type->call_number_field].number);
		label = call;
	}
	if (slices->labels.count >= SLICE_LABELS_MAX)
		return table_get(&slices->labels, label) ?: type->stem;
	return intern(slices, label);
}

static void close_innermost(struct slices *slices, struct thread *thread, uint64_t end,
			    bool by_exit)
{
	uint64_t duration = end - vec_last(&thread->slices).start;

	slices->closing(slices, thread, end, by_exit);
	if (--thread->slices.count)
		vec_last(&thread->slices).in_children += duration;
}

enum slice_role slices_take(struct slices *slices, struct thread *thread)
{
	const struct slice_type *type = &slices->types[slices->rows->type_number];
	uint64_t time = slices->rows->event.time;
	unsigned depth = thread->slices.count;

	if (type->role == SLICE_ENTRY && depth < SLICE_DEPTH_MAX) {
		vec_push(slices->threads->arena, &thread->slices,
			 (struct open_slice){ .stem = type->stem,
					      .label = label_of(slices, type),
					      .start = time });
		return SLICE_ENTRY;
	}
	/* The exit of an entry that was too deep must not end an outer slice. */
	if (type->role && (type->role == SLICE_ENTRY || thread->too_deep) &&
	    type->stem == vec_last(&thread->slices).stem) {
		thread->too_deep += type->role == SLICE_ENTRY ? 1 : -1;
		return SLICE_NONE;
	}
	while (type->role == SLICE_EXIT && depth &&
	       thread->slices.items[depth - 1].stem != type->stem)
		depth--;
	if (type->role != SLICE_EXIT || !depth)
		return SLICE_NONE;
	thread->too_deep = 0;
	while (thread->slices.count >= depth)
		close_innermost(slices, thread, time, thread->slices.count == depth);
	return SLICE_EXIT;
}

void slices_finish(struct slices *slices, uint64_t end)
{
	vec_for_each(thread, &slices->threads->all)
		while (thread->slices.count)
			close_innermost(slices, thread, end, false);
}
