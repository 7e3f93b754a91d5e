// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/ctype.h"

static void complete(struct ctype *type)
{
	void (*fill)(struct ctype * type) = type->complete;

	type->complete = NULL;
	if (fill)
		fill(type);
}

struct ctype *ctype_target(struct ctype *type)
{
	complete(type);
	return type->target;
}

const struct cmember_list *ctype_members(struct ctype *type)
{
	complete(type);
	return &type->members;
}

const struct enumerators *ctype_enumerators(struct ctype *type)
{
	complete(type);
	return &type->enumerators;
}

bool ctype_find_member(struct ctype *type, const char *name, struct cmember *found)
{
	vec_for_each(member, ctype_members(type)) {
		if (streq(member.name, name)) {
			*found = member;
			return true;
		}
		if (!*member.name && ctype_is_record(member.type) &&
		    ctype_find_member(member.type, name, found)) {
			found->bit_offset += member.bit_offset;
			return true;
		}
	}
	return false;
}

void ctype_member_names(struct arena *arena, struct ctype *type, struct strings *names)
{
	vec_for_each(member, ctype_members(type)) {
		if (*member.name)
			vec_push(arena, names, member.name);
		else if (ctype_is_record(member.type))
			ctype_member_names(arena, member.type, names);
	}
}

const char *ctype_pointer_name(struct arena *arena, struct ctype *type)
{
	struct strings parameters = {};

	if (type->kind != CTYPE_FUNCTION || !streq(type->name, "function"))
		return arena_printf(arena, "%s*", type->name);
	vec_for_each(parameter, ctype_members(type))
		vec_push(arena, &parameters, parameter.type->name);
	return arena_printf(arena, "%s (*) (%s)",
			    ctype_target(type) ? ctype_target(type)->name : "void",
			    strings_join(arena, &parameters, ", "));
}

struct ctype *ctype_pointer_to(struct arena *arena, struct ctype *type)
{
	return arena_new(arena, struct ctype, .kind = CTYPE_POINTER,
			 .name = ctype_pointer_name(arena, type), .size = 8,
			 .in_user_space = type->in_user_space, .target = type);
}

struct ctype *ctype_long(struct arena *arena)
{
	return arena_new(arena, struct ctype, .kind = CTYPE_INTEGER, .name = "long int", .size = 8,
			 .is_signed = true);
}
