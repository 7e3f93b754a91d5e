/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C types as plain data, whichever format described them. Typedefs and qualifiers are seen through. */
#ifndef TW_DEBUGINFO_CTYPE_H
#define TW_DEBUGINFO_CTYPE_H

#include "common/vec.h"

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER,
	CTYPE_FLOAT,
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_STRUCT,
	CTYPE_UNION,
	CTYPE_FUNCTION,
	CTYPE_STRING, /* a script's, as a tracepoint's field can be */
};

/* A member of a structure, or a function's parameter. */
struct cmember {
	const char *name; /* "" if it has none */
	struct ctype *type;
	uint64_t bit_offset;
	unsigned bit_size; /* 0 unless it is a bit-field */

	/* Of a virtual base: its offset is a word, this far before where the object's first word points. */
	unsigned table_slot, word_size;
};

struct cmember_list VEC_OF(struct cmember);

struct enumerator {
	const char *name;
	int64_t value;
};

struct enumerators VEC_OF(struct enumerator);

struct ctype {
	enum ctype_kind kind;
	const char *name; /* as a declaration spells it: "size_t", "struct file*" */
	uint64_t size;
	bool is_signed;
	bool is_char, is_enum;
	bool in_user_space; /* it belongs to a program, so its pointers are user addresses */
	uint64_t count; /* of an array's elements */

	/* Its reader fills in target, members and enumerators when they are first wanted. */
	void (*complete)(struct ctype *type);
	void *reader;
	uint64_t id;
	struct ctype *target;
	struct cmember_list members, virtual_bases;
	struct enumerators enumerators;
	bool has_own_rules; /* for being passed and returned, which are not those of its members */
};

/* What a pointer points to, an array holds, or a function returns. */
struct ctype *ctype_target(struct ctype *type);
const struct cmember_list *ctype_members(struct ctype *type);
const struct enumerators *ctype_enumerators(struct ctype *type);

/* Looks inside unnamed members too. The offset is from the start of @type. */
bool ctype_find_member(struct ctype *type, const char *name, struct cmember *found);
void ctype_member_names(struct arena *arena, struct ctype *type, struct strings *names);

const char *ctype_pointer_name(struct arena *arena, struct ctype *type);
struct ctype *ctype_pointer_to(struct arena *arena, struct ctype *type);
struct ctype *ctype_long(struct arena *arena);

static inline bool ctype_is_record(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

static inline bool ctype_is_scalar(const struct ctype *type)
{
	return (type->kind == CTYPE_INTEGER || type->kind == CTYPE_POINTER ||
		type->kind == CTYPE_FLOAT) &&
	       type->size <= 8;
}

#endif
