// SPDX-License-Identifier: GPL-2.0-or-later
/* The libraries that a program needs. */
#include "common/file.h"
#include "common/library_folders.h"
#include "probes/process/search.h"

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
	struct library_search search = { .program = &program->elf,
					 .program_path = program->code.name,
					 .variable = target_variable(context, "LD_LIBRARY_PATH"),
					 .system = library_system_folders(arena, system_root) };
	struct program_files found = {};

	vec_push(arena, &found, program);
	vec_for_each(user, &found) {
		struct strings needed = user_elf_dynamic_strings(&user->elf, DT_NEEDED),
			       folders =
				       library_folders(arena, &search, &user->elf, user->code.name);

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
