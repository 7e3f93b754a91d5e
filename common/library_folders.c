// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/library_folders.h"

#include "common/file.h"

#define LOADER_FOLDERS "/etc/ld.so.conf.d"

static void add_folders(struct arena *arena, struct strings *folders, const char *list,
			const char *origin)
{
	struct strings parts = strings_split(arena, list ?: "", ":\n");

	vec_for_each(part, &parts)
		if (*part != '#' && !starts_with(part, "include "))
			vec_push(arena, folders,
				 replace_all(arena, replace_all(arena, part, "${ORIGIN}", origin),
					     "$ORIGIN", origin));
}

static void add_own_folders(struct arena *arena, struct strings *folders,
			    const struct user_elf *file, const char *path, int64_t tag)
{
	struct strings lists = user_elf_dynamic_strings(file, tag);

	vec_for_each(list, &lists)
		add_folders(arena, folders, list, path_directory(arena, path));
}

struct strings library_system_folders(struct arena *arena, const char *root)
{
	const char *more = arena_printf(arena, "%s" LOADER_FOLDERS, root);
	struct strings folders = {}, names = list_directory(arena, more);

	add_folders(arena, &folders,
		    file_read_text(arena, arena_printf(arena, "%s/etc/ld.so.conf", root)), "");
	vec_for_each(name, &names)
		add_folders(arena, &folders, file_read_text(arena, path_join(arena, more, name)),
			    "");
	strings_add(arena, &folders, "/lib64", "/usr/lib64", "/lib", "/usr/lib");
	return folders;
}

struct strings library_folders(struct arena *arena, const struct library_search *search,
			       const struct user_elf *user, const char *user_path)
{
	struct strings folders = {};

	add_own_folders(arena, &folders, user, user_path, DT_RPATH);
	add_own_folders(arena, &folders, search->program, search->program_path, DT_RPATH);
	add_folders(arena, &folders, search->variable, "");
	add_own_folders(arena, &folders, user, user_path, DT_RUNPATH);
	vec_extend(arena, &folders, &search->system);
	return folders;
}
