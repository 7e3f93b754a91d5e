/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the DWARF reader share. Nothing outside this folder sees libdw. */
#ifndef TW_DEBUGINFO_DWARF_READER_H
#define TW_DEBUGINFO_DWARF_READER_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "debuginfo/dwarf_layout.h"
#include "debuginfo/dwarf_scope.h"

/* Deeper than any compiler nests, so that damaged DWARF cannot exhaust the stack. */
#define DWARF_DEPTH_MAX 200

enum index_kind { INDEX_FUNCTION, INDEX_VARIABLE, INDEX_TYPE };

struct index_entry {
	uint32_t name, source; /* offsets among the index's strings */
	uint64_t die : 60; /* its offset; for a function, that of a unit with a copy of it */
	uint64_t kind : 2;
	uint64_t in_supplement : 1; /* the file that dwz shares between programs */
	uint64_t is_split : 1; /* in a .dwo file; die has its skeleton's offset from bit 32 */
};

struct dwarf_index {
	const struct index_entry *entries; /* sorted by name */
	size_t count;
	const char *strings;
};

struct dwarf_file {
	struct arena *arena;
	struct cache *cache;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf_Addr bias;
	const char *build_id; /* or NULL */
	const char *problem; /* why there is no DWARF */
	const struct instruction_set *instructions; /* NULL if they are not known */
	bool in_user_space;
	struct dwarf_index index;
	struct table types, units; /* by their DIEs */
	struct table thread_symbols;
	bool has_read_thread_symbols;
};

struct dwarf_function {
	struct dwarf_file *file;
	Dwarf_Die die;
	const struct dwarf_function *inlined_in; /* or NULL */
	const char *name, *source;
	int line;
	uint64_t entry;

	/* Found when they are first needed. */
	int line_limit;
	enum line_style line_style;
	bool has_line_style;
};

struct dwarf_functions VEC_OF(struct dwarf_function *);

#define die_for_each_child(child, parent)                                                      \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &(child)) ? NULL : &(child); \
	     child##_more; child##_more = dwarf_siblingof(&(child), &(child)) ? NULL : &(child))

/* These see through abstract origins and specifications. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_flag(Dwarf_Die *die, unsigned attribute);
const char *die_source(Dwarf_Die *die);

/* Where the code of a function or a label starts; 0 if it has none. */
uint64_t die_entry(Dwarf_Die *die);

/* Whether functions may be defined inside a DIE with this tag. */
bool tag_holds_code(int tag);

/* A key for tables, in @buffer. */
const char *die_key(const Dwarf_Die *die, char buffer[24]);

/* Opens a file that is known to hold the DWARF itself. */
struct dwarf_file *dwarf_file_open_exactly(struct debuginfo *info, const char *path,
					   bool in_user_space, const char **why_not);

/* Asks the servers in $DEBUGINFOD_URLS. Returns the downloaded file's path, or NULL. */
const char *dwarf_download(struct arena *arena, const char *build_id);

/* The folders that hold separate debuginfo. */
struct strings dwarf_search_folders(struct debuginfo *info);

/* The entries whose names start with the first @length bytes of @name. */
struct dwarf_index dwarf_index_range(struct dwarf_file *file, const char *name, size_t length);
bool dwarf_index_die(struct dwarf_file *file, const struct index_entry *entry, Dwarf_Die *die);

/* For a global with no location: whether it is thread-local, and where in the TLS segment. */
bool dwarf_thread_offset(struct dwarf_file *file, Dwarf_Die *variable, uint64_t *offset);

/* The type that @die has: void if none. */
struct ctype *dwarf_type_of(struct dwarf_file *file, Dwarf_Die *die);

/* Every copy of a function in a unit, each before those that are inlined in it. */
const struct dwarf_functions *dwarf_unit_functions(struct dwarf_file *file, Dwarf_Die *unit);

bool dwarf_is_from_gcc(const struct dwarf_function *function);

/* As dwarf_function_lines(), but with every line that has an instruction. */
struct code_points dwarf_function_code_lines(const struct dwarf_function *function);

/* Whether the parameters' locations are slots in the frame that the prologue has yet to fill. */
bool dwarf_needs_prologue(const struct dwarf_function *function);
bool die_is_frame_slot(const struct dwarf_function *function, Dwarf_Die *variable);

/* Shell wildcards; a source pattern may leave out leading folders. */
bool name_matches(const char *pattern, const char *name);
bool source_matches(const char *pattern, const char *path);

/* Takes the C++ namespaces and classes off the front of *name, and returns them; or NULL. */
const char *take_scope(struct arena *arena, const char **name);
bool scope_matches(const char *pattern, const Dwarf_Die *member);

#endif
