// SPDX-License-Identifier: GPL-2.0-or-later
/* The dynamic loader's search, done by reading: asking the loader would run the user's code. */
#include "common/file.h"
#include "probes/process/search.h"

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
			    const struct program_file *file, int64_t tag)
{
	struct strings lists = user_elf_dynamic_strings(&file->elf, tag);

	vec_for_each(list, &lists)
		add_folders(arena, folders, list, path_directory(arena, file->code.name));
}

static struct strings system_folders(struct arena *arena, const char *root)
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

static struct program_file *find_in(struct probe_context *context, const struct program_file *user,
				    const char *root, const struct strings *folders,
				    const char *name)
{
	vec_for_each(folder, folders) {
		const char *path = resolve_under(context->arena, root,
						 strchr(name, '/') ?
							 name :
							 path_join(context->arena, folder, name)),
			   *why_not;
		struct program_file *file =
			path ? program_file_open(context, root, path, &why_not) : NULL;

		if (file && file->elf.header.e_machine == user->elf.header.e_machine)
			return file;
	}
	return NULL;
}

struct program_files find_libraries(struct probe_context *context, struct program_file *program)
{
	struct arena *arena = context->arena;
	const char *system_root = foreign_root(context) ?: program->root;
	struct strings system = system_folders(arena, system_root);
	struct program_files found = {};

	vec_push(arena, &found, program);
	vec_for_each(user, &found) {
		struct strings needed = user_elf_dynamic_strings(&user->elf, DT_NEEDED),
			       folders = {};

		add_own_folders(arena, &folders, user, DT_RPATH);
		add_own_folders(arena, &folders, program, DT_RPATH);
		add_folders(arena, &folders, target_variable(context, "LD_LIBRARY_PATH"), "");
		add_own_folders(arena, &folders, user, DT_RUNPATH);
		vec_extend(arena, &folders, &system);
		vec_for_each(name, &needed) {
			struct program_file *library =
				find_in(context, user, program->root, &folders, name) ?:
					find_in(context, user, system_root, &folders, name);

			if (library)
				vec_add_once(arena, &found, library);
		}
	}
	return found;
}
