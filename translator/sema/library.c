// SPDX-License-Identifier: GPL-2.0-or-later
#include "sema/library.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/file.h"
#include "probes/syscall/aliases.h"
#include "sema/tapset_index.h"

#define DIRECTORY_DEPTH_MAX 8
#define ARGV_GLOBALS 32U /* at least */

const struct source *source_of_text(struct arena *arena, const char *name, const char *text,
				    enum source_kind kind)
{
	return arena_new(arena, struct source, .name = name, .text = text, .length = strlen(text),
			 .kind = kind);
}

const struct source *source_of_file(struct diagnostics *diag, const char *path,
				    enum source_kind kind)
{
	int fd CLEANUP(close_fd) =
		streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	STRBUF(text);

	if (fd < 0 || !fd_read_all(fd, &text, SOURCE_SIZE_MAX)) {
		diag_error(diag, NULL, "cannot read %s: %s", path,
			   errno == EFBIG ? "a script can be at most 16 MiB" : strerror(errno));
		return NULL;
	}
	if (strlen(strbuf_text(&text)) != text.length) {
		diag_error(
			diag, NULL,
			"%s has NUL bytes, so it is not a script; if it is UTF-16, save it as UTF-8",
			path);
		return NULL;
	}
	/* With no newline at all, a carriage return ends a line; else one comment would take the file. */
	if (!strchr(strbuf_text(&text), '\n'))
		for (size_t i = 0; i < text.length; i++)
			if (text.data[i] == '\r')
				text.data[i] = '\n';
	return source_of_text(diag->arena, streq(path, "-") ? "<input>" : path,
			      strbuf_finish(&text, diag->arena), kind);
}

static struct declarations *declarations_of(struct library *library, const char *name)
{
	struct arena *arena = library->diag->arena;

	if (!table_get(&library->names, name))
		table_put(arena, &library->names, name,
			  arena_alloc(arena, sizeof(struct declarations)));
	return table_get(&library->names, name);
}

/* Declarations stay in the order of their files, whichever was read first. */
#define insert_in_order(arena, list, item)                                                   \
	do {                                                                                 \
		unsigned at = (list)->count;                                                 \
                                                                                             \
		vec_push(arena, list, item);                                                 \
		for (; at && (list)->items[at - 1]->unit->order > (item)->unit->order; at--) \
			(list)->items[at] = (list)->items[at - 1];                           \
		(list)->items[at] = item;                                                    \
	} while (0)

static void index_unit(struct library *library, struct unit *unit, unsigned order)
{
	struct arena *arena = library->diag->arena;

	unit->order = order;
	vec_push(arena, &library->units, unit);
	vec_for_each(function, &unit->functions)
		insert_in_order(arena, &declarations_of(library, function->name)->functions,
				function);
	vec_for_each(global, &unit->globals)
		insert_in_order(arena, &declarations_of(library, global->name)->globals, global);
	vec_for_each(definition, &unit->aliases) {
		vec_for_each(name, &definition->names) {
			struct alias *alias =
				arena_new(arena, struct alias, name, definition, unit);

			insert_in_order(
				arena,
				&declarations_of(library, name->components.items[0].name)->aliases,
				alias);
		}
	}
}

struct unit *library_add(struct library *library, const struct source *source)
{
	struct unit *unit = parse_source(library->diag, library->settings, source);

	if (source->kind == SOURCE_USER)
		check_operator_uses(library, unit);
	index_unit(library, unit, library->files.count);
	return unit;
}

/* Gives NULL for macros, and for a file that is broken. */
static const struct unit *load_file(struct library *library, unsigned number)
{
	struct tapset_directory *file = &library->files.items[number];
	struct diagnostics *diag = library->diag;
	unsigned mark = diag_mark(diag);
	const struct source *source = source_of_file(diag, file->path, file->kind);
	struct unit *unit = NULL;
	struct diagnostic error;

	file->loaded = true;
	file->uses_arguments = source && source_uses_arguments(source);
	if (source && ends_with(file->path, ".stpm"))
		parse_macro_library(diag, library->settings, source);
	else if (source)
		unit = parse_source(diag, library->settings, source);
	if (diag_error_since(diag, mark)) {
		error = *diag_error_since(diag, mark);
		diag_drop_since(diag, mark);
		diag_warning(diag, error.token, "this tapset is left out: %s", error.message);
		return NULL;
	}
	if (unit)
		index_unit(library, unit, number);
	return unit;
}

static void load_declarers(struct library *library, enum index_kind kind, const char *name)
{
	struct arena *arena = library->diag->arena;
	const char *key = arena_printf(arena, "%c%s", kind, name);
	struct file_numbers numbers;

	if (!library->index || table_get(&library->asked, key))
		return;
	table_put(arena, &library->asked, key, key);
	numbers = tapset_index_find(arena, library->index, kind, name);
	vec_for_each(number, &numbers)
		if (number < library->files.count && !library->files.items[number].loaded)
			load_file(library, number);
}

void library_load_all(struct library *library)
{
	vec_for_each(file, &library->files)
		if (!file.loaded)
			load_file(library, file_at);
	library->index = NULL;
}

static bool is_version(const char *name)
{
	return name[0] >= '1' && name[0] <= '9' && strchr(name, '.') && !strstr(name, ".stp");
}

/* A folder named after an architecture or a kernel version is only for that one. */
static bool folder_applies(const struct conditions *target, const char *name)
{
	static const char *const others[] = { "i386",  "arm",  "powerpc", "s390", "mips",
					      "riscv", "ia64", "dyninst", "bpf" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (streq(name, others[i]))
			return false;
	if (arch_find(name))
		return arch_find(name) == arch_find(target->arch);
	if (is_version(name))
		return starts_with(target->kernel_release, name) &&
		       strchr(".-+", target->kernel_release[strlen(name)]);
	return true;
}

/* The first definition wins, so "6.1.0" goes before "6.1", that before "x86_64", and that before the rest. */
static struct strings most_specific_first(struct arena *arena, const struct strings *sorted)
{
	struct strings names = {};

	for (unsigned i = sorted->count; i-- > 0;)
		if (is_version(sorted->items[i]))
			vec_push(arena, &names, sorted->items[i]);
	vec_for_each(name, sorted)
		if (arch_find(name))
			vec_push(arena, &names, name);
	vec_for_each(name, sorted)
		if (!arch_find(name) && !is_version(name))
			vec_push(arena, &names, name);
	return names;
}

/* With no @conditions, every folder applies. */
static void find_files(struct arena *arena, const struct conditions *conditions,
		       struct tapset_directory directory, int depth, struct table *seen,
		       struct tapset_path *files)
{
	const char *identity = path_resolve(arena, directory.path);
	struct strings names;

	if (!identity || table_get(seen, identity) || depth > DIRECTORY_DEPTH_MAX)
		return;
	table_put(arena, seen, identity, identity);
	names = list_directory(arena, directory.path);
	names = most_specific_first(arena, &names);
	vec_for_each(name, &names) {
		struct tapset_directory inner = { path_join(arena, directory.path, name),
						  directory.kind };

		if (ends_with(name, ".stp") || ends_with(name, ".stpm"))
			vec_push(arena, files, inner);
		else if (is_directory(inner.path) &&
			 (!conditions || folder_applies(conditions, name)))
			find_files(arena, conditions, inner, depth + 1, seen, files);
	}
}

struct tapset_path tapset_files_in(struct arena *arena, const char *folder)
{
	struct tapset_path files = {};

	find_files(arena, NULL, (struct tapset_directory){ .path = folder }, 0, &(struct table){},
		   &files);
	return files;
}

/* argv is filled as the script starts, from globals that staprun can set. */
static void add_argv(struct library *library)
{
	unsigned given = library->settings->arguments.count, most = MAX(given, ARGV_GLOBALS);
	struct strbuf text = {};

	strbuf_printf(&text, "global argc = %u, argv[%u]\n", given, most + 1);
	for (unsigned i = 1; i <= most; i++)
		strbuf_printf(
			&text,
			i <= given ? "global argv_%1$u = @%1$u\n" : "global argv_%1$u = \"\"\n", i);
	strbuf_puts(&text, "probe begin(-9223372036854775808) {\n");
	for (unsigned i = 1; i <= most; i++)
		strbuf_printf(&text, "if (argc >= %1$u) argv[%1$u] = argv_%1$u\n", i);
	strbuf_puts(&text, "}\n");
	library_add(library,
		    source_of_text(library->diag->arena, "<argv>",
				   strbuf_finish(&text, library->diag->arena), SOURCE_STANDARD));
}

static void build_index(struct library *library, struct cache *cache, const char *key)
{
	STRBUF(index);

	vec_for_each(file, &library->files) {
		const struct unit *unit;

		if (file.loaded)
			continue;
		unit = load_file(library, file_at);
		tapset_index_add(&index, file_at,
				 library->files.items[file_at].uses_arguments ? NULL : unit);
	}
	cache_put(cache, key, strbuf_text(&index), index.length + 1);
}

void library_load(struct library *library, const struct tapset_path *path, struct kernel *kernel)
{
	struct arena *arena = library->diag->arena;
	struct strings paths = {}, facts = {};
	struct table seen = {};
	const char *key;
	size_t size;

	vec_for_each(directory, path)
		find_files(arena, &library->settings->conditions, directory, 0, &seen,
			   &library->files);
	strings_add(arena, &facts, kernel->identity);
	vec_for_each(file, &library->files) {
		vec_push(arena, &paths, file.path);
		if (ends_with(file.path, ".stpm"))
			load_file(library, file_at);
		library->macros_use_arguments |= library->files.items[file_at].uses_arguments;
	}
	if (library->macros_use_arguments)
		vec_extend(arena, &facts, &library->settings->arguments);
	key = tapset_index_key(arena, &paths, &library->settings->conditions,
			       strings_join(arena, &facts, "\n"));
	library->index = cache_get(kernel->cache, key, &size);
	if (library->index)
		load_declarers(library, INDEX_ALWAYS, "");
	else
		build_index(library, kernel->cache, key);
	add_argv(library);
}

const struct function_list *library_functions(struct library *library, const char *name)
{
	load_declarers(library, INDEX_FUNCTION, name);
	return &declarations_of(library, name)->functions;
}

const struct variable_list *library_globals(struct library *library, const char *name)
{
	load_declarers(library, INDEX_GLOBAL, name);
	return &declarations_of(library, name)->globals;
}

/* There are many, so only a script that names one pays for writing and reading them. */
static void add_generated_aliases(struct library *library, const char *root)
{
	struct arena *arena = library->diag->arena;
	struct declarations *declarations = declarations_of(library, root);

	if (declarations->has_generated_aliases)
		return;
	declarations->has_generated_aliases = true;
	if (!is_syscall_alias_root(root))
		return;
	for (int synonyms = 0; synonyms < 2; synonyms++) {
		const char *text = syscall_aliases(
			arena, root, arch_find(library->settings->conditions.arch), synonyms);

		library_add(library, source_of_text(arena, "<syscalls>", text, SOURCE_STANDARD))
			->hidden_from_wildcards = synonyms;
	}
}

const struct alias_list *library_aliases(struct library *library, const char *first_component)
{
	add_generated_aliases(library, first_component);
	load_declarers(library, INDEX_ALIAS, first_component);
	return &declarations_of(library, first_component)->aliases;
}

static struct strings names_of_kind(struct library *library, enum index_kind kind)
{
	struct arena *arena = library->diag->arena;
	struct strings all = table_keys(arena, &library->names), chosen = {};

	vec_for_each(name, &all) {
		const struct declarations *found = declarations_of(library, name);

		if (kind == INDEX_FUNCTION ? found->functions.count :
		    kind == INDEX_GLOBAL   ? found->globals.count :
					     found->aliases.count)
			vec_push(arena, &chosen, name);
	}
	return chosen;
}

struct strings library_function_names(struct library *library)
{
	library_load_all(library);
	return names_of_kind(library, INDEX_FUNCTION);
}

struct strings library_global_names(struct library *library)
{
	return names_of_kind(library, INDEX_GLOBAL);
}

struct strings library_alias_roots(struct library *library)
{
	library_load_all(library);
	add_generated_aliases(library, "syscall");
	add_generated_aliases(library, "nd_syscall");
	return names_of_kind(library, INDEX_ALIAS);
}
