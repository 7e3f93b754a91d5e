// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/btf.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xxhash.h>

#include "common/file.h"

#define NAME_BUCKETS 65536

struct btf_reader {
	struct arena *arena;
	struct btf_reader *base;
	struct btf *btf;
	uint32_t first; /* the lower ids are the base's */
	struct ctype **types; /* by id, as they are met */
	uint32_t *buckets, *chain; /* ids by name */
};

static const char *name_of(const struct btf_reader *reader, uint32_t offset)
{
	return btf__name_by_offset(reader->btf, offset) ?: "";
}

static uint32_t *bucket_of(const struct btf_reader *reader, const char *name)
{
	return &reader->buckets[XXH3_64bits(name, strlen(name)) % NAME_BUCKETS];
}

/* libbpf before 1.4 reads split BTF only from a file. */
static struct btf *parse_split(struct arena *arena, const void *data, size_t size, struct btf *base)
{
	int fd CLEANUP(close_fd) = memfd_create("btf", MFD_CLOEXEC);

	if (fd < 0 || !fd_write_all(fd, data, size))
		return NULL;
	return btf__parse_raw_split(arena_printf(arena, "/proc/self/fd/%d", fd), base);
}

struct btf_reader *btf_reader_open(struct arena *arena, const void *data, size_t size,
				   struct btf_reader *base)
{
	struct btf_reader *reader = arena_new(arena, struct btf_reader, arena, base);
	uint32_t count;

	libbpf_set_print(NULL);
	reader->btf = base ? parse_split(arena, data, size, base->btf) : btf__new(data, size);
	reader->first = base ? btf__type_cnt(base->btf) : 1;
	if (!reader->btf)
		return NULL;
	count = btf__type_cnt(reader->btf);
	reader->types = arena_alloc(arena, count * sizeof(struct ctype *));
	reader->chain = arena_alloc(arena, count * sizeof(*reader->chain));
	reader->buckets = arena_alloc(arena, NAME_BUCKETS * sizeof(*reader->buckets));
	for (uint32_t id = count - 1; id >= reader->first; id--) {
		uint32_t name = btf__type_by_id(reader->btf, id)->name_off, *bucket;

		if (!name)
			continue;
		bucket = bucket_of(reader, name_of(reader, name));
		reader->chain[id] = *bucket;
		*bucket = id;
	}
	return reader;
}

void btf_reader_close(struct btf_reader *reader)
{
	if (reader)
		btf__free(reader->btf);
}

/* The next type after @id with this name and one of the @kinds, a bit each; or 0. */
static uint32_t next_named(const struct btf_reader *reader, const char *name, unsigned kinds,
			   uint32_t id)
{
	for (id = id ? reader->chain[id] : *bucket_of(reader, name); id; id = reader->chain[id]) {
		const struct btf_type *raw = btf__type_by_id(reader->btf, id);

		if (kinds >> btf_kind(raw) & 1 && streq(name_of(reader, raw->name_off), name))
			break;
	}
	return id;
}

static struct ctype *type_of(struct btf_reader *reader, uint32_t id);

static void complete(struct ctype *type)
{
	struct btf_reader *reader = type->reader;
	const struct btf_type *raw = btf__type_by_id(reader->btf, type->id);

	if (!ctype_is_record(type))
		type->target =
			type_of(reader, btf_is_array(raw) ? btf_array(raw)->type : raw->type);
	for (uint32_t i = 0; i < btf_vlen(raw); i++) {
		struct cmember member;

		if (btf_is_composite(raw))
			member =
				(struct cmember){ .name = name_of(reader,
								  btf_members(raw)[i].name_off),
						  .type = type_of(reader, btf_members(raw)[i].type),
						  .bit_offset = btf_member_bit_offset(raw, i),
						  .bit_size = btf_member_bitfield_size(raw, i) };
		else if (btf_params(raw)[i].type)
			member = (struct cmember){ name_of(reader, btf_params(raw)[i].name_off),
						   type_of(reader, btf_params(raw)[i].type) };
		else
			break;
		vec_push(reader->arena, &type->members, member);
	}
}

static const char *tagged(struct btf_reader *reader, const char *tag, const char *name)
{
	return arena_printf(reader->arena, "%s %s", tag, *name ? name : "{...}");
}

static bool enum_is_signed(const struct btf_type *raw)
{
	if (btf_kflag(raw) || btf_is_enum64(raw))
		return btf_kflag(raw);
	/* Older encoders never set the flag. */
	for (uint32_t i = 0; i < btf_vlen(raw); i++)
		if (btf_enum(raw)[i].val < 0 && btf_enum(raw)[i].val > -65536)
			return true;
	return false;
}

static struct ctype describe(struct btf_reader *reader, uint32_t id)
{
	const struct btf_type *raw = btf__type_by_id(reader->btf, id);
	const char *name = name_of(reader, raw->name_off);
	struct ctype type = { .kind = CTYPE_VOID,
			      .name = "void",
			      .size = MAX(btf__resolve_size(reader->btf, id), 0),
			      .reader = reader,
			      .id = id };
	struct arena *arena = reader->arena;
	uint32_t defined;

	switch (btf_kind(raw)) {
	case BTF_KIND_INT:
		return (struct ctype){ .kind = CTYPE_INTEGER,
				       .name = name,
				       .size = raw->size,
				       .is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED,
				       .is_char = strstr(name, "char") };
	case BTF_KIND_FLOAT:
		return (struct ctype){ .kind = CTYPE_FLOAT, .name = name, .size = raw->size };
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return (struct ctype){ .kind = CTYPE_INTEGER,
				       .name = tagged(reader, "enum", name),
				       .size = raw->size,
				       .is_signed = enum_is_signed(raw) };
	case BTF_KIND_FWD:
		defined = next_named(reader, name,
				     1U << (btf_kflag(raw) ? BTF_KIND_UNION : BTF_KIND_STRUCT), 0);
		return defined ? *type_of(reader, defined) :
				 (struct ctype){ CTYPE_STRUCT,
						 tagged(reader, btf_kflag(raw) ? "union" : "struct",
							name) };
	case BTF_KIND_TYPEDEF:
	case BTF_KIND_CONST:
	case BTF_KIND_VOLATILE:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		type = *type_of(reader, raw->type);
		type.name = btf_is_typedef(raw) ? name :
			    btf_is_const(raw)	? arena_printf(arena, "%s const", type.name) :
						  type.name;
		return type;
	case BTF_KIND_PTR:
		type.kind = CTYPE_POINTER;
		type.name = ctype_pointer_name(arena, type_of(reader, raw->type));
		break;
	case BTF_KIND_ARRAY:
		type.kind = CTYPE_ARRAY;
		type.name =
			arena_printf(arena, "%s[]", type_of(reader, btf_array(raw)->type)->name);
		type.count = btf_array(raw)->nelems;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		type.kind = btf_is_struct(raw) ? CTYPE_STRUCT : CTYPE_UNION;
		type.name = tagged(reader, btf_is_struct(raw) ? "struct" : "union", name);
		break;
	case BTF_KIND_FUNC_PROTO:
		type.kind = CTYPE_FUNCTION;
		type.name = "function";
		break;
	default:
		return type;
	}
	type.complete = complete;
	return type;
}

static struct ctype *type_of(struct btf_reader *reader, uint32_t id)
{
	if (id >= btf__type_cnt(reader->btf))
		id = 0;
	if (reader->base && id < reader->first)
		return type_of(reader->base, id);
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
		{ "", 1U << BTF_KIND_TYPEDEF | 1U << BTF_KIND_INT | 1U << BTF_KIND_FLOAT },
		{ "struct ", 1U << BTF_KIND_STRUCT },
		{ "union ", 1U << BTF_KIND_UNION },
		{ "enum ", 1U << BTF_KIND_ENUM | 1U << BTF_KIND_ENUM64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		uint32_t id = next_named(
			reader, name + (starts_with(name, forms[i].tag) ? strlen(forms[i].tag) : 0),
			forms[i].kinds, 0);

		if (id)
			return type_of(reader, id);
	}
	return NULL;
}

struct ctype *btf_find_function(struct btf_reader *reader, const char *name)
{
	uint32_t id = next_named(reader, name, 1U << BTF_KIND_FUNC, 0);

	if (!id || next_named(reader, name, 1U << BTF_KIND_FUNC, id))
		return NULL;
	return type_of(reader, btf__type_by_id(reader->btf, id)->type);
}

bool btf_find_enumerator(struct btf_reader *reader, const char *name, int64_t *value)
{
	for (uint32_t id = reader->first; id < btf__type_cnt(reader->btf); id++) {
		const struct btf_type *raw = btf__type_by_id(reader->btf, id);

		for (uint32_t i = 0; btf_is_any_enum(raw) && i < btf_vlen(raw); i++) {
			if (!streq(name_of(reader, btf_is_enum(raw) ? btf_enum(raw)[i].name_off :
								      btf_enum64(raw)[i].name_off),
				   name))
				continue;
			*value = !btf_is_enum(raw) ?
					 (int64_t)btf_enum64_value(&btf_enum64(raw)[i]) :
				 enum_is_signed(raw) ? (int64_t)btf_enum(raw)[i].val :
						       (int64_t)(uint32_t)btf_enum(raw)[i].val;
			return true;
		}
	}
	return false;
}
