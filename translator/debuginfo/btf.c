// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/btf.h"

#include "common/table.h"
#include "debuginfo/btf_table.h"

#define ENUMS (1U << BTF_ENUM | 1U << BTF_ENUM64)

struct btf_reader {
	struct arena *arena;
	struct btf_table table;
	struct btf_reader *base;
	struct btf_reader *whole; /* of a distilled base: the kernel's, which defines its types */
	struct ctype **types; /* by id, as they are met */
	struct table enumerators; /* from a name to its value, once one is looked for */
};

static const char *name_of(const struct btf_reader *reader, uint32_t offset)
{
	return btf_name(&reader->table, offset);
}

struct btf_reader *btf_reader_open(struct arena *arena, const void *data, size_t size,
				   struct btf_reader *base)
{
	struct btf_reader *reader =
		arena_new(arena, struct btf_reader, .arena = arena, .base = base);

	if (!btf_table_read(&reader->table, arena, data, size, base ? &base->table : NULL))
		return NULL;
	reader->types = arena_alloc(arena, reader->table.end * sizeof(struct ctype *));
	return reader;
}

struct btf_reader *btf_reader_open_distilled(const void *data, size_t size,
					     struct btf_reader *whole)
{
	struct btf_reader *reader = btf_reader_open(whole->arena, data, size, NULL);

	if (reader)
		reader->whole = whole;
	return reader;
}

const struct btf_table *btf_reader_table(const struct btf_reader *reader)
{
	return &reader->table;
}

static struct ctype *type_of(struct btf_reader *reader, uint32_t id);

static struct cmember member_of(struct btf_reader *reader, const struct btf_type *raw,
				uint32_t index)
{
	const struct btf_member *member = (const struct btf_member *)raw->words + index;

	return (struct cmember){
		.name = name_of(reader, member->name),
		.type = type_of(reader, member->type),
		.bit_offset = raw->flag ? member->offset & 0xffffff : member->offset,
		.bit_size = raw->flag ? member->offset >> 24 : 0,
	};
}

static void complete(struct ctype *type)
{
	struct btf_reader *reader = type->reader;
	const struct btf_type *raw = btf_raw(&reader->table, type->id);
	const struct btf_parameter *parameters = (const struct btf_parameter *)raw->words;

	if (ctype_is_record(type)) {
		for (uint32_t i = 0; i < raw->count; i++)
			vec_push(reader->arena, &type->members, member_of(reader, raw, i));
		return;
	}
	type->target = type_of(reader, raw->kind == BTF_ARRAY ?
					       ((const struct btf_array *)raw->words)->type :
					       raw->type);
	/* One with no type stands for "...". */
	for (uint32_t i = 0; raw->kind == BTF_PROTOTYPE && i < raw->count && parameters[i].type;
	     i++)
		vec_push(reader->arena, &type->members,
			 (struct cmember){ .name = name_of(reader, parameters[i].name),
					   .type = type_of(reader, parameters[i].type) });
}

static const char *tagged(struct btf_reader *reader, const char *tag, const char *name)
{
	return arena_printf(reader->arena, "%s %s", tag, *name ? name : "{...}");
}

static const struct btf_enumerator *enumerator_of(const struct btf_type *raw, uint32_t index)
{
	return (const struct btf_enumerator *)(raw->words +
					       (size_t)index * (raw->kind == BTF_ENUM ? 2 : 3));
}

static bool enum_is_signed(const struct btf_type *raw)
{
	if (raw->flag || raw->kind == BTF_ENUM64)
		return raw->flag;
	/* Older encoders never set the flag. */
	for (uint32_t i = 0; i < raw->count; i++)
		if (enumerator_of(raw, i)->low > (uint32_t)-65536)
			return true;
	return false;
}

static struct enumerator enumerator_at(const struct btf_reader *reader, const struct btf_type *raw,
				       uint32_t index, bool is_signed)
{
	const struct btf_enumerator *stored = enumerator_of(raw, index);
	struct enumerator found = { .name = name_of(reader, stored->name), .value = stored->low };

	if (raw->kind == BTF_ENUM64)
		found.value = (int64_t)((uint64_t)stored->high << 32 | stored->low);
	else if (is_signed)
		found.value = (int32_t)stored->low;
	return found;
}

static void complete_enum(struct ctype *type)
{
	struct btf_reader *reader = type->reader;
	const struct btf_type *raw = btf_raw(&reader->table, type->id);

	for (uint32_t i = 0; i < raw->count; i++)
		vec_push(reader->arena, &type->enumerators,
			 enumerator_at(reader, raw, i, enum_is_signed(raw)));
}

static struct ctype describe_forward(struct btf_reader *reader, const struct btf_type *raw)
{
	const char *name = name_of(reader, raw->name);
	uint32_t defined =
		btf_next_named(&reader->table, name, 1U << (raw->flag ? BTF_UNION : BTF_STRUCT), 0);

	if (defined)
		return *type_of(reader, defined);
	return (struct ctype){ .kind = CTYPE_STRUCT,
			       .name = tagged(reader, raw->flag ? "union" : "struct", name) };
}

static struct ctype describe_alias(struct btf_reader *reader, const struct btf_type *raw)
{
	struct ctype type = *type_of(reader, raw->type);

	if (raw->kind == BTF_TYPEDEF)
		type.name = name_of(reader, raw->name);
	else if (raw->kind == BTF_CONST)
		type.name = arena_printf(reader->arena, "%s const", type.name);
	return type;
}

static struct ctype describe(struct btf_reader *reader, uint32_t id)
{
	const struct btf_type *raw = btf_raw(&reader->table, id);
	const struct btf_array *array = (const struct btf_array *)raw->words;
	const char *name = name_of(reader, raw->name);
	struct ctype type = { .complete = complete, .reader = reader, .id = id };

	switch (raw->kind) {
	case BTF_INT:
		return (struct ctype){ .kind = CTYPE_INTEGER,
				       .name = name,
				       .size = raw->size,
				       .is_signed = raw->words[0] & BTF_INT_IS_SIGNED,
				       .is_char = strstr(name, "char") };
	case BTF_FLOAT:
		return (struct ctype){ .kind = CTYPE_FLOAT, .name = name, .size = raw->size };
	case BTF_ENUM:
	case BTF_ENUM64:
		return (struct ctype){ .kind = CTYPE_INTEGER,
				       .name = tagged(reader, "enum", name),
				       .size = raw->size,
				       .is_signed = enum_is_signed(raw),
				       .is_enum = true,
				       .complete = complete_enum,
				       .reader = reader,
				       .id = id };
	case BTF_FORWARD:
		return describe_forward(reader, raw);
	case BTF_TYPEDEF:
	case BTF_CONST:
	case BTF_VOLATILE:
	case BTF_RESTRICT:
	case BTF_TYPE_TAG:
		return describe_alias(reader, raw);
	case BTF_POINTER:
		type.kind = CTYPE_POINTER;
		type.name = ctype_pointer_name(reader->arena, type_of(reader, raw->type));
		type.size = sizeof(uint64_t);
		return type;
	case BTF_ARRAY:
		type.kind = CTYPE_ARRAY;
		type.name = arena_printf(reader->arena, "%s[]", type_of(reader, array->type)->name);
		type.count = array->count;
		type.size = array->count * type_of(reader, array->type)->size;
		return type;
	case BTF_STRUCT:
	case BTF_UNION:
		type.kind = raw->kind == BTF_STRUCT ? CTYPE_STRUCT : CTYPE_UNION;
		type.name = tagged(reader, raw->kind == BTF_STRUCT ? "struct" : "union", name);
		type.size = raw->size;
		return type;
	case BTF_PROTOTYPE:
		type.kind = CTYPE_FUNCTION;
		type.name = "function";
		return type;
	default:
		return (struct ctype){ .kind = CTYPE_VOID, .name = "void" };
	}
}

/* A distilled base has only the names and sizes of the kernel's types. NULL if there is no such. */
static struct ctype *definition_of(struct btf_reader *reader, uint32_t id)
{
	const struct btf_type *raw = btf_raw(&reader->table, id);
	const struct btf_table *whole = &reader->whole->table;
	unsigned kinds = raw->kind == BTF_ENUM ? ENUMS : 1U << raw->kind;
	const char *name = name_of(reader, raw->name);
	uint32_t first, found;

	if (raw->kind == BTF_FORWARD)
		kinds = 1U << (raw->flag ? BTF_UNION : BTF_STRUCT);
	first = btf_next_named(whole, name, kinds, 0);
	found = first;
	while (found && btf_raw(whole, found)->size != raw->size)
		found = btf_next_named(whole, name, kinds, found);
	found = found ?: first;
	return found ? type_of(reader->whole, found) : NULL;
}

static struct ctype *type_of(struct btf_reader *reader, uint32_t id)
{
	if (id >= reader->table.end)
		id = 0;
	if (reader->base && id < reader->table.first)
		return type_of(reader->base, id);
	if (!reader->types[id] && reader->whole)
		reader->types[id] = definition_of(reader, id);
	if (!reader->types[id]) {
		/* Stored first, so that damaged BTF with a cycle of typedefs ends as void. */
		reader->types[id] = arena_new(reader->arena, struct ctype, CTYPE_VOID, "void");
		*reader->types[id] = describe(reader, id);
	}
	return reader->types[id];
}

struct ctype *btf_find_type(struct btf_reader *reader, const char *name)
{
	static const struct {
		const char *tag;
		unsigned kinds;
	} forms[] = {
		{ "", 1U << BTF_TYPEDEF | 1U << BTF_INT | 1U << BTF_FLOAT },
		{ "struct ", 1U << BTF_STRUCT },
		{ "union ", 1U << BTF_UNION },
		{ "enum ", ENUMS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		uint32_t id = btf_next_named(
			&reader->table,
			name + (starts_with(name, forms[i].tag) ? strlen(forms[i].tag) : 0),
			forms[i].kinds, 0);

		if (id)
			return type_of(reader, id);
	}
	return NULL;
}

struct ctype *btf_find_function(struct btf_reader *reader, const char *name)
{
	uint32_t id = btf_next_named(&reader->table, name, 1U << BTF_FUNCTION, 0);

	if (!id || btf_next_named(&reader->table, name, 1U << BTF_FUNCTION, id))
		return NULL;
	return type_of(reader, btf_raw(&reader->table, id)->type);
}

static void index_enumerators(struct btf_reader *reader)
{
	vec_for_each(raw, &reader->table.types) {
		bool is_signed = ENUMS >> raw->kind & 1 && enum_is_signed(raw);

		for (uint32_t i = 0; ENUMS >> raw->kind & 1 && i < raw->count; i++) {
			struct enumerator found = enumerator_at(reader, raw, i, is_signed);

			if (!table_get(&reader->enumerators, found.name))
				table_put(reader->arena, &reader->enumerators, found.name,
					  arena_new(reader->arena, int64_t, found.value));
		}
	}
}

bool btf_find_enumerator(struct btf_reader *reader, const char *name, int64_t *value)
{
	const int64_t *found;

	if (!reader->enumerators.count)
		index_enumerators(reader);
	found = table_get(&reader->enumerators, name);
	if (found)
		*value = *found;
	return found;
}
