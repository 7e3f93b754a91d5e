// SPDX-License-Identifier: GPL-2.0-or-later
#include "sema/library.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/file.h"
#include "probes/syscall_aliases.h"
#include "target/arch.h"

#define DIRECTORY_DEPTH_MAX 8

const struct source *source_of_text(struct arena *arena, const char *name, const char *text,
				    enum source_kind kind)
{
	return arena_new(arena, struct source, name, text, strlen(text), kind);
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
	return source_of_text(diag->arena, streq(path, "-") ? "<input>" : path,
			      strbuf_finish(&text, diag->arena), kind);
}

static void *list_for(struct arena *arena, struct table *table, const char *name)
{
	if (!table_get(table, name))
		table_put(arena, table, name, arena_alloc(arena, sizeof(struct strings)));
	return table_get(table, name);
}

static void index_unit(struct library *library, struct unit *unit)
{
	struct arena *arena = library->diag->arena;

	vec_push(arena, &library->units, unit);
	vec_for_each(function, &unit->functions)
		vec_push(arena,
			 (struct function_list *)list_for(arena, &library->functions,
							  function->name),
			 function);
	vec_for_each(global, &unit->globals)
		vec_push(arena,
			 (struct variable_list *)list_for(arena, &library->globals, global->name),
			 global);
	vec_for_each(definition, &unit->aliases)
		vec_for_each(name, &definition->names)
			vec_push(arena,
				 (struct alias_list *)list_for(arena, &library->aliases,
							       name->components.items[0].name),
				 (struct alias){ name, definition });
}

struct unit *library_add(struct library *library, const struct source *source)
{
	struct unit *unit = parse_source(library->diag, library->settings, source);

	index_unit(library, unit);
	return unit;
}

static void load_file(struct library *library, const struct tapset_directory *file)
{
	struct diagnostics *diag = library->diag;
	unsigned mark = diag_mark(diag);
	const struct source *source = source_of_file(diag, file->path, file->kind);
	struct unit *unit = NULL;
	struct diagnostic error;

	if (source && ends_with(file->path, ".stpm"))
		parse_macro_library(diag, library->settings, source);
	else if (source)
		unit = parse_source(diag, library->settings, source);
	if (diag_error_since(diag, mark)) {
		error = *diag_error_since(diag, mark);
		diag_drop_since(diag, mark);
		diag_warning(diag, error.token, "this tapset is left out: %s", error.message);
	} else if (unit) {
		index_unit(library, unit);
	}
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
	if (name[0] >= '1' && name[0] <= '9' && strchr(name, '.'))
		return starts_with(target->kernel_release, name) &&
		       strchr(".-+", target->kernel_release[strlen(name)]);
	return true;
}

static void find_files(struct library *library, struct tapset_directory directory, int depth,
		       struct table *seen, struct tapset_path *files)
{
	struct arena *arena = library->diag->arena;
	const char *identity = path_resolve(arena, directory.path);
	struct strings names;

	if (!identity || table_get(seen, identity) || depth > DIRECTORY_DEPTH_MAX)
		return;
	table_put(arena, seen, identity, identity);
	names = list_directory(arena, directory.path);
	vec_for_each(name, &names) {
		struct tapset_directory inner = { path_join(arena, directory.path, name),
						  directory.kind };

		if (ends_with(name, ".stp") || ends_with(name, ".stpm"))
			vec_push(arena, files, inner);
		else if (is_directory(inner.path) &&
			 folder_applies(&library->settings->conditions, name))
			find_files(library, inner, depth + 1, seen, files);
	}
}

static void add_argv(struct library *library)
{
	const struct strings *arguments = &library->settings->arguments;
	struct strbuf text = {};

	strbuf_printf(&text, "global argc = %u, argv[%u]\nprobe begin(-9223372036854775808) {\n",
		      arguments->count, arguments->count + 1);
	strbuf_puts(&text, "argv[0] = \"\"; delete argv[0]\n");
	for (unsigned i = 1; i <= arguments->count; i++)
		strbuf_printf(&text, "argv[%u] = @%u\n", i, i);
	strbuf_puts(&text, "}\n");
	library_add(library,
		    source_of_text(library->diag->arena, "<argv>",
				   strbuf_finish(&text, library->diag->arena), SOURCE_STANDARD));
}

void library_load(struct library *library, const struct tapset_path *path)
{
	struct tapset_path files = {};
	struct table seen = {};

	vec_for_each(directory, path)
		find_files(library, directory, 0, &seen, &files);
	vec_for_each(file, &files)
		if (ends_with(file.path, ".stpm"))
			load_file(library, &file);
	vec_for_each(file, &files)
		if (ends_with(file.path, ".stp"))
			load_file(library, &file);
	add_argv(library);
}

static const void *look_up(const struct table *table, const char *name)
{
	static const struct strings empty;

	return table_get(table, name) ?: &empty;
}

const struct function_list *library_functions(struct library *library, const char *name)
{
	return look_up(&library->functions, name);
}

const struct variable_list *library_globals(struct library *library, const char *name)
{
	return look_up(&library->globals, name);
}

/* There are many, so only a script that names one pays for reading them. */
static void add_syscall_aliases(struct library *library, const char *root)
{
	struct arena *arena = library->diag->arena;

	if (!is_syscall_alias_root(root) || strings_contain(&library->syscall_roots, root))
		return;
	vec_push(arena, &library->syscall_roots, root);
	for (int synonyms = 0; synonyms < 2; synonyms++) {
		const char *text =
			syscall_aliases(arena, root, library->settings->conditions.arch, synonyms);

		library_add(library, source_of_text(arena, "<syscalls>", text, SOURCE_STANDARD))
			->hidden_from_wildcards = synonyms;
	}
}

const struct alias_list *library_aliases(struct library *library, const char *first_component)
{
	add_syscall_aliases(library, first_component);
	return look_up(&library->aliases, first_component);
}

struct strings library_function_names(struct library *library)
{
	return table_keys(library->diag->arena, &library->functions);
}

struct strings library_alias_roots(struct library *library)
{
	add_syscall_aliases(library, "syscall");
	add_syscall_aliases(library, "nd_syscall");
	return table_keys(library->diag->arena, &library->aliases);
}
