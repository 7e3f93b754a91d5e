// SPDX-License-Identifier: GPL-2.0-or-later
/* An index of a file's functions, globals and types. A large file's is cached by its build id. */
#include <stdlib.h>

#include "debuginfo/dwarf_reader.h"
#include "debuginfo/dwarf_split.h"

#define INDEX_KEY "dwarf-index-3-%s-%zu"
#define CACHED_ENTRIES_MIN 4096

/* The packed form: a count, the entries, and the strings. */
struct indexer {
	struct dwarf_file *file;
	struct arena arena;
	struct table known; /* from a string to its struct indexed_string */
	struct strbuf entries, strings;
	Dwarf_Die unit;
	const char *scope; /* the namespaces that the walk is in, each with its "::"; or NULL */
	bool in_supplement;
	uint64_t skeleton; /* the offset of the unit's skeleton, or 0 */
	bool has_skeletons;
};

struct indexed_string {
	uint32_t offset;
	const void *last_unit; /* that had a function of this name */
	const char *last_source;
	uint64_t type_tags; /* a bit for each tag that has had a type of this name */
};

static struct indexed_string *intern(struct indexer *indexer, const char *text)
{
	struct indexed_string *string = table_get(&indexer->known, text);

	if (string)
		return string;
	string = arena_new(&indexer->arena, struct indexed_string, indexer->strings.length);
	strbuf_add(&indexer->strings, text, strlen(text) + 1);
	table_put(&indexer->arena, &indexer->known, text, string);
	return string;
}

static void add(struct indexer *indexer, enum index_kind kind, const struct indexed_string *name,
		const char *source, Dwarf_Die *die)
{
	struct index_entry entry = { .name = name->offset,
				     .source = intern(indexer, source)->offset,
				     .die = indexer->skeleton << 32 | dwarf_dieoffset(die),
				     .kind = kind,
				     .in_supplement = indexer->in_supplement,
				     .is_split = indexer->skeleton != 0 };

	strbuf_add(&indexer->entries, &entry, sizeof(entry));
}

static void add_function(struct indexer *indexer, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die), *source = name ? die_source(die) : NULL;
	struct indexed_string *string = name ? intern(indexer, name) : NULL;

	if (!string || (string->last_unit == indexer->unit.addr && string->last_source == source))
		return;
	string->last_unit = indexer->unit.addr;
	string->last_source = source;
	add(indexer, INDEX_FUNCTION, string, source, &indexer->unit);
}

static bool is_named_type(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_enumeration_type ||
	       tag == DW_TAG_typedef || tag == DW_TAG_base_type;
}

static void add_type(struct indexer *indexer, Dwarf_Die *die, int tag)
{
	const char *name = dwarf_diename(die);
	struct indexed_string *full_name;

	if (!name || dwarf_hasattr(die, DW_AT_declaration))
		return;
	full_name = intern(indexer, indexer->scope ? arena_printf(&indexer->arena, "%s%s",
								  indexer->scope, name) :
						     name);
	if (full_name->type_tags >> tag & 1)
		return;
	full_name->type_tags |= 1ULL << tag;
	add(indexer, INDEX_TYPE, intern(indexer, name), "", die);
}

static void add_children(struct indexer *indexer, Dwarf_Die *parent, bool in_function, int depth)
{
	bool has_methods = dwarf_srclang(&indexer->unit) == DW_LANG_Rust;
	const char *scope = indexer->scope;

	die_for_each_child(die, parent)
	{
		int tag = dwarf_tag(&die);
		bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

		if (is_function && !die_entry(&die))
			continue;
		if (is_function)
			add_function(indexer, &die);
		else if (is_named_type(tag))
			add_type(indexer, &die, tag);
		else if (tag == DW_TAG_variable && !in_function && dwarf_diename(&die) &&
			 (dwarf_hasattr(&die, DW_AT_location) ||
			  dwarf_hasattr(&die, DW_AT_const_value) ||
			  dwarf_thread_offset(indexer->file, &die, &(uint64_t){ 0 })))
			add(indexer, INDEX_VARIABLE, intern(indexer, dwarf_diename(&die)),
			    dwarf_diename(&indexer->unit) ?: "", &die);
		if (tag == DW_TAG_namespace)
			indexer->scope = arena_printf(&indexer->arena, "%s%s::", scope ?: "",
						      dwarf_diename(&die) ?: "");
		if ((tag_holds_code(tag) || (has_methods && is_named_type(tag))) &&
		    depth < DWARF_DEPTH_MAX)
			add_children(indexer, &die, in_function || is_function, depth + 1);
		indexer->scope = scope;
	}
}

static void add_units(struct indexer *indexer, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Half version;
	uint8_t type;

	while (dwarf &&
	       dwarf_get_units(dwarf, unit, &unit, &version, &type, &indexer->unit, NULL) == 0) {
		uint64_t offset = dwarf_dieoffset(&indexer->unit);

		indexer->has_skeletons |= type == DW_UT_skeleton;
		indexer->skeleton = dwarf_enter_split_unit(&indexer->unit) ? offset : 0;
		if (indexer->unit.addr && (type != DW_UT_type || version >= 5))
			add_children(indexer, &indexer->unit, false, 0);
	}
}

static int compare_entries(const void *left, const void *right, void *strings)
{
	const struct index_entry *a = left, *b = right;

	if (a->name != b->name)
		return strcmp((const char *)strings + a->name, (const char *)strings + b->name);
	return (a->die > b->die) - (a->die < b->die);
}

static const uint64_t *build_index(struct dwarf_file *file, const char *key)
{
	struct indexer indexer = { file };
	const uint64_t *result;
	STRBUF(packed);
	uint64_t count;

	add_units(&indexer, file->dwarf);
	indexer.in_supplement = true;
	add_units(&indexer, dwarf_getalt(file->dwarf));
	count = indexer.entries.length / sizeof(struct index_entry);
	if (count)
		qsort_r(indexer.entries.data, count, sizeof(struct index_entry), compare_entries,
			indexer.strings.data);
	strbuf_add(&packed, &count, sizeof(count));
	strbuf_add(&packed, strbuf_text(&indexer.entries), indexer.entries.length);
	strbuf_add(&packed, strbuf_text(&indexer.strings), indexer.strings.length);
	if (key && !indexer.has_skeletons && count >= CACHED_ENTRIES_MIN)
		cache_put(file->cache, key, packed.data, packed.length);
	result = arena_copy(file->arena, packed.data, packed.length);
	strbuf_deinit(&indexer.entries);
	strbuf_deinit(&indexer.strings);
	arena_deinit(&indexer.arena);
	return result;
}

static void load_index(struct dwarf_file *file)
{
	const uint64_t *packed = NULL;
	const char *key = NULL;
	size_t size = 0;

	/* dwz moves the DIEs and keeps the build id, so the file's size is part of the key. */
	elf_rawfile(dwarf_getelf(file->dwarf), &size);
	if (file->build_id && file->cache) {
		key = arena_printf(file->arena, INDEX_KEY, file->build_id, size);
		packed = cache_get(file->cache, key, &size);
	}
	packed = packed ?: build_index(file, key);
	file->index.count = *packed;
	file->index.entries = (const struct index_entry *)(packed + 1);
	file->index.strings = (const char *)(file->index.entries + file->index.count);
}

/* How many entries come before those that start with the prefix; with @inclusive, those too. */
static size_t bound(const struct dwarf_index *index, const char *name, size_t length,
		    bool inclusive)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strncmp(index->strings + index->entries[middle].name, name, length) < inclusive)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct dwarf_index dwarf_index_range(struct dwarf_file *file, const char *name, size_t length)
{
	size_t first;

	if (!file->index.entries)
		load_index(file);
	first = bound(&file->index, name, length, false);
	return (struct dwarf_index){ file->index.entries + first,
				     bound(&file->index, name, length, true) - first,
				     file->index.strings };
}

bool dwarf_index_die(struct dwarf_file *file, const struct index_entry *entry, Dwarf_Die *die)
{
	if (entry->is_split)
		return dwarf_offdie(file->dwarf, (uint64_t)entry->die >> 32, die) &&
		       dwarf_enter_split_unit(die) &&
		       dwarf_offdie(dwarf_cu_getdwarf(die->cu), (uint32_t)entry->die, die);
	return dwarf_offdie(entry->in_supplement ? dwarf_getalt(file->dwarf) : file->dwarf,
			    entry->die, die);
}
