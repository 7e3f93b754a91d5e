// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/btf_spelling.h"

#include "common/strbuf.h"

/* Deeper than any real type, so that damaged BTF cannot exhaust the stack. */
#define DEPTH_MAX 32

struct speller {
	struct arena *arena;
	const struct btf_table *table;
	struct strings *declarations;
	unsigned depth;
	bool failed;
};

static const char *spell(struct speller *speller, uint32_t id, const char *typedef_name,
			 bool needs_size);

static struct strings spell_each(struct speller *speller, const struct btf_type *prototype)
{
	const struct btf_parameter *parameters = (const struct btf_parameter *)prototype->words;
	struct strings types = {};

	for (uint32_t i = 0; i < prototype->count; i++)
		vec_push(speller->arena, &types,
			 parameters[i].type ? spell(speller, parameters[i].type, "", true) : "...");
	return types;
}

/* To the compiler's hash, a type with no tag has the name of its typedef. */
static const char *spell_tagged(struct speller *speller, const struct btf_type *raw,
				const char *typedef_name, bool needs_size)
{
	bool is_enum = raw->kind == BTF_ENUM || raw->kind == BTF_ENUM64;
	bool is_union = raw->kind == BTF_UNION || (raw->kind == BTF_FORWARD && raw->flag);
	const char *name = raw->name ? btf_name(speller->table, raw->name) : typedef_name;
	const char *type = arena_printf(speller->arena, "%s %s",
					is_enum	 ? "enum" :
					is_union ? "union" :
						   "struct",
					name);
	const char *body = "";

	if (is_enum)
		body = arena_printf(speller->arena, " : unsigned %s { tw_some_%s }",
				    raw->size == 1 ? "char" :
				    raw->size == 2 ? "short" :
				    raw->size == 8 ? "long" :
						     "int",
				    name);
	else if (needs_size)
		body = arena_printf(speller->arena, " { char bytes[%u]; }", raw->size);
	speller->failed |= !is_identifier(name);
	vec_push(speller->arena, speller->declarations,
		 arena_printf(speller->arena, "%s%s;", type, body));
	return type;
}

static const char *spell_kind(struct speller *speller, const struct btf_type *raw,
			      const char *typedef_name, bool needs_size)
{
	const struct btf_array *array = (const struct btf_array *)raw->words;
	const char *name = btf_name(speller->table, raw->name);
	struct arena *arena = speller->arena;
	struct strings parameters;

	switch (raw->kind) {
	case BTF_VOID:
		return "void";
	case BTF_INT:
	case BTF_FLOAT:
		speller->failed |= !is_identifier(replace_all(arena, name, " ", "_"));
		return name;
	case BTF_TYPEDEF:
		return spell(speller, raw->type, name, needs_size);
	case BTF_TYPE_TAG:
		return spell(speller, raw->type, typedef_name, needs_size);
	case BTF_CONST:
	case BTF_VOLATILE:
	case BTF_RESTRICT:
		return arena_printf(arena, "%s %s",
				    spell(speller, raw->type, typedef_name, needs_size),
				    raw->kind == BTF_CONST    ? "const" :
				    raw->kind == BTF_VOLATILE ? "volatile" :
								"restrict");
	case BTF_POINTER:
		return arena_printf(arena, "%s *", spell(speller, raw->type, "", false));
	case BTF_ARRAY:
		return arena_printf(arena, "typeof(%s [%u])", spell(speller, array->type, "", true),
				    array->count);
	case BTF_PROTOTYPE:
		parameters = spell_each(speller, raw);
		return arena_printf(arena, "typeof(%s (%s))", spell(speller, raw->type, "", false),
				    parameters.count ? strings_join(arena, &parameters, ", ") :
						       "void");
	default:
		return spell_tagged(speller, raw, typedef_name, needs_size);
	}
}

static const char *spell(struct speller *speller, uint32_t id, const char *typedef_name,
			 bool needs_size)
{
	const char *type = "";

	speller->failed |= ++speller->depth > DEPTH_MAX;
	if (!speller->failed)
		type = spell_kind(speller, btf_raw(speller->table, id), typedef_name, needs_size);
	speller->depth--;
	return type;
}

bool btf_spell_parameters(struct arena *arena, const struct btf_table *table, const char *function,
			  struct spelling *spelling)
{
	struct speller speller = { .arena = arena,
				   .table = table,
				   .declarations = &spelling->declarations };
	uint32_t id = btf_next_named(table, function, 1U << BTF_FUNCTION, 0);
	const struct btf_type *prototype = btf_raw(table, id ? btf_raw(table, id)->type : 0);

	if (prototype->kind != BTF_PROTOTYPE)
		return false;
	spelling->parameters = spell_each(&speller, prototype);
	return !speller.failed;
}
