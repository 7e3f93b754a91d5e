// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/search.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cache.h"
#include "common/command_line.h"
#include "common/file.h"
#include "common/library_folders.h"

#define LINKS_MAX 40

static const char *read_link(struct arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target));

	return length > 0 ? arena_strndup(arena, target, length) : NULL;
}

const char *resolve_under(struct arena *arena, const char *root, const char *path)
{
	const char *done = "";
	int links = 0;

	if (!*root)
		return path_resolve(arena, path);
	while (*(path += strspn(path, "/"))) {
		const char *part = arena_strndup(arena, path, strcspn(path, "/")),
			   *target = read_link(arena,
					       arena_printf(arena, "%s%s/%s", root, done, part));

		path += strlen(part);
		if (target && ++links > LINKS_MAX)
			return NULL;
		if (target) {
			done = *target == '/' ? "" : done;
			path = arena_printf(arena, "%s%s", target, path);
		} else if (streq(part, "..")) {
			done = *done ? arena_strndup(arena, done, strrchr(done, '/') - done) : done;
		} else if (!streq(part, ".")) {
			done = arena_printf(arena, "%s/%s", done, part);
		}
	}
	return file_exists(arena_printf(arena, "%s%s", root, done)) ? done : NULL;
}

static const char *process_root(struct arena *arena, int64_t pid)
{
	return arena_printf(arena, "/proc/%" PRId64 "/root", pid);
}

/* Paths are those of the sysroot, or of a target that has its own view of files. */
static const char *default_root(struct probe_context *context)
{
	struct arena *arena = context->arena;
	const char *its = read_link(arena, arena_printf(arena, "/proc/%" PRId64 "/ns/mnt",
							context->target_pid)),
		   *root = read_link(arena, process_root(arena, context->target_pid));

	if (its && root &&
	    (!streq(its, read_link(arena, "/proc/self/ns/mnt") ?: "") || !streq(root, "/")))
		return process_root(arena, context->target_pid);
	return context->kernel->sysroot ?: "";
}

const char *foreign_root(struct probe_context *context)
{
	const struct kernel *kernel = context->kernel;
	struct arena *arena = context->arena;

	if (kernel->arch == arch_of_host() || kernel->sysroot)
		return NULL;
	return path_resolve(arena, arena_printf(arena, "%s/%s-root", cache_kernels_root(arena),
						kernel->arch->name));
}

const char *target_variable(struct probe_context *context, const char *name)
{
	vec_for_each(setting, &context->target_environment)
		if (starts_with(setting, name) && setting[strlen(name)] == '=')
			return setting + strlen(name) + 1;
	return getenv(name);
}

/* A host may have the same library for several. */
static bool is_for_another_machine(struct probe_context *context, const char *path)
{
	int fd CLEANUP(close_fd) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf32_Ehdr header;

	return read(fd, &header, sizeof(header)) == sizeof(header) &&
	       !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
	       header.e_machine != context->kernel->arch->native->machine;
}

static const char *search_path(struct probe_context *context, const char *root, const char *name)
{
	struct arena *arena = context->arena;
	struct strings folders =
		strings_split(arena, target_variable(context, "PATH") ?: "/usr/bin:/bin", ":");

	if (strchr(name, '/'))
		return resolve_under(arena, root, name);
	if (strstr(name, ".so")) {
		struct strings own = strings_split(
			arena, target_variable(context, "LD_LIBRARY_PATH") ?: "", ":");
		struct strings system = library_system_folders(arena, root);

		vec_extend(arena, &folders, &own);
		vec_extend(arena, &folders, &system);
	}
	vec_for_each(folder, &folders) {
		const char *path = resolve_under(arena, root, path_join(arena, folder, name));

		if (path && !is_directory(arena_printf(arena, "%s%s", root, path)) &&
		    (!strstr(name, ".so") ||
		     !is_for_another_machine(context, arena_printf(arena, "%s%s", root, path))))
			return path;
	}
	return NULL;
}

/* What runs a script; or NULL if @path is none. */
static const char *script_interpreter(struct probe_context *context, const char *root,
				      const char *path)
{
	struct arena *arena = context->arena;
	int fd CLEANUP(close_fd) =
		open(arena_printf(arena, "%s%s", root, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char line[256] = "";
	struct strings words;

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 2 || !starts_with(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	words = strings_split(arena, line + 2, " \t\r");
	vec_for_each(word, &words)
		if (!streq(path_base(word), "env") && *word != '-' && !strchr(word, '='))
			return search_path(context, root, word);
	return NULL;
}

static struct program_file *open_named(struct probe_context *context, const char *name,
				       const char **why_not)
{
	struct arena *arena = context->arena;
	const char *root = default_root(context), *path;
	bool is_through_proc = false;
	struct program_file *file;
	int length = 0;

	/* That link is followed by the kernel alone. */
	if (sscanf(name, "/proc/%*[0-9]/root%n", &length) == 0 && length && name[length] == '/') {
		root = arena_strndup(arena, name, length);
		name += length;
		is_through_proc = true;
	} else if (*name != '.' && foreign_root(context) &&
		   search_path(context, foreign_root(context), name)) {
		root = foreign_root(context);
	}
	path = search_path(context, root, name);
	*why_not = strchr(name, '/')   ? "there is no such file" :
		   strstr(name, ".so") ? "it is not in $PATH, or in the folders of libraries" :
					 "it is not in $PATH";
	if (!path)
		return NULL;
	file = program_file_open(context, root, script_interpreter(context, root, path) ?: path,
				 why_not);
	if (file && is_through_proc)
		file->run_path = file->host_path;
	return file;
}

const struct code_file *process_code_file(struct probe_context *context, const char *path)
{
	const char *why_not;
	struct program_file *file = open_named(context, path, &why_not);

	if (!file)
		return NULL;
	program_file_dwarf(context, file);
	return &file->code;
}

static struct program_file *open_running(struct probe_context *context, int64_t pid,
					 const char **why_not)
{
	struct arena *arena = context->arena;
	const char *link = arena_printf(arena, "/proc/%" PRId64 "/exe", pid),
		   *path = read_link(arena, link);
	struct program_file *file;

	*why_not = "there is no such process, or it is not ours to look at";
	if (!path)
		return NULL;
	if (!ends_with(path, " (deleted)"))
		return program_file_open(context, process_root(arena, pid), path, why_not);
	file = program_file_open(context, "", link, why_not);
	if (file)
		file->root = process_root(arena, pid);
	return file;
}

static struct program_files open_matching(struct probe_context *context, const char *pattern,
					  const char **why_not)
{
	const char *root = default_root(context);
	struct program_files files = {};
	struct program_file *file;
	glob_t found = {};

	if (!is_pattern(pattern)) {
		if ((file = open_named(context, pattern, why_not)))
			vec_push(context->arena, &files, file);
		return files;
	}
	glob(arena_printf(context->arena, "%s%s", root, pattern), GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if ((file = open_named(context,
				       arena_printf(context->arena, "%s%s",
						    strchr(pattern, '/') ? "" : "./",
						    found.gl_pathv[i] + strlen(root)),
				       why_not)))
			vec_add_once(context->arena, &files, file);
	globfree(&found);
	*why_not = "no program or library matches";
	return files;
}

struct mapping {
	uint64_t start, end, offset;
	const char *path;
};

struct mappings VEC_OF(struct mapping);

static struct mappings read_code_mappings(struct arena *arena, int64_t pid)
{
	struct strings lines = strings_split(
		arena,
		file_read_text(arena, arena_printf(arena, "/proc/%" PRId64 "/maps", pid)) ?: "",
		"\n");
	struct mappings mappings = {};

	vec_for_each(line, &lines) {
		struct strings fields = strings_split(arena, line, "- ");
		const char *rights = strchr(line, ' ');

		if (fields.count > 3 && strchr(line, '/') && rights && rights[3] == 'x')
			vec_push(arena, &mappings,
				 (struct mapping){ .start = strtoull(fields.items[0], NULL, 16),
						   .end = strtoull(fields.items[1], NULL, 16),
						   .offset = strtoull(rights + 6, NULL, 16),
						   .path = strchr(line, '/') });
	}
	return mappings;
}

struct program_file *find_mapped_file(struct probe_context *context, int64_t pid, uint64_t *address)
{
	struct mappings mappings = read_code_mappings(context->arena, pid);
	const char *why_not;

	vec_for_each(mapping, &mappings) {
		uint64_t offset = *address - mapping.start + mapping.offset;
		struct program_file *file;

		if (*address < mapping.start || *address >= mapping.end ||
		    !(file = program_file_open(context, process_root(context->arena, pid),
					       mapping.path, &why_not)))
			continue;
		vec_for_each(segment, &file->elf.segments) {
			if (segment.p_type != PT_LOAD ||
			    offset - segment.p_offset >= segment.p_filesz)
				continue;
			*address = offset - segment.p_offset + segment.p_vaddr;
			return file;
		}
	}
	return NULL;
}

static bool library_matches(const char *pattern, const struct program_file *library)
{
	struct strings names = user_elf_dynamic_strings(&library->elf, DT_SONAME);

	return pattern_matches(pattern, library->code.name) ||
	       pattern_matches(pattern, path_base(library->code.name)) ||
	       (names.count && pattern_matches(pattern, names.items[0]));
}

static struct program_files choose_libraries(struct probe_context *context, const char *pattern,
					     struct program_file *program, int64_t pid)
{
	struct arena *arena = context->arena;
	struct program_files known = {}, chosen = {};
	struct mappings mappings = read_code_mappings(arena, pid);
	struct program_file *file;
	const char *why_not, *path;

	/* Any file can be named, since dlopen may load it. */
	if (strchr(pattern, '/') && (path = resolve_under(arena, program->root, pattern)) &&
	    (file = program_file_open(context, program->root, path, &why_not))) {
		vec_push(arena, &chosen, file);
		return chosen;
	}
	if (!pid)
		known = find_libraries(context, program);
	vec_for_each(mapping, &mappings)
		if ((file = program_file_open(context, program->root, mapping.path, &why_not)))
			vec_add_once(arena, &known, file);
	vec_for_each(library, &known)
		if (library != program && library_matches(pattern, library))
			vec_push(arena, &chosen, library);
	return chosen;
}

struct program_files find_neighbours(struct probe_context *context,
				     const struct probed_file *probed)
{
	const char *name = probed->program, *why_not;
	struct program_files files = find_libraries(context, probed->file), more = {};
	struct program_file *program = NULL;

	if (!name && !probed->file->is_program)
		name = command_program(context->arena, context->command);
	if (name)
		program = open_named(context, name, &why_not);
	else if (!probed->file->is_program && (probed->pid || context->target_pid))
		program = open_running(context, probed->pid ?: context->target_pid, &why_not);
	if (program)
		more = find_libraries(context, program);
	vec_for_each(file, &more)
		vec_add_once(context->arena, &files, file);
	return files;
}

static struct program_files find_programs(struct probe_context *context,
					  const struct probe_point *point, int64_t pid)
{
	const char *name = point_string(point, "process"), *why_not;
	struct program_files programs = {};
	struct program_file *file;

	if (!point->components.items[0].argument) {
		name = command_program(context->arena, context->command);
		pid = context->target_pid;
	}
	if (name) {
		programs = open_matching(context, name, &why_not);
	} else if (pid) {
		name = arena_printf(context->arena, "process %" PRId64, pid);
		if ((file = open_running(context, pid, &why_not)))
			vec_push(context->arena, &programs, file);
	} else {
		name = "this process";
		why_not = "give it a path or a process id, or use -c or -x";
	}
	if (!programs.count)
		diag_error(context->diag, point->token, "cannot probe %s: %s", name, why_not);
	return programs;
}

struct probed_files find_probed_files(struct probe_context *context,
				      const struct probe_point *point)
{
	struct arena *arena = context->arena;
	int64_t pid = point_number(point, "process", 0);
	const char *library = point_string(point, "library");
	struct program_files programs = find_programs(context, point, pid);
	struct probed_files found = {};

	vec_for_each(program, &programs) {
		const char *prefix =
			pid ? arena_printf(arena, "process(%" PRId64 ")", pid) :
			      arena_printf(arena, "process(%s)", quoted(arena, program->run_path));
		bool is_running = !point->components.items[0].argument && !context->command;
		struct program_files libraries = {};

		if (library)
			libraries = choose_libraries(context, library, program,
						     is_running ? context->target_pid : pid);
		else
			vec_push(arena, &found,
				 (struct probed_file){ .file = program,
						       .prefix = prefix,
						       .program = NULL,
						       .pid = pid });
		vec_for_each(file, &libraries)
			vec_push(arena, &found,
				 (struct probed_file){
					 .file = file,
					 .prefix = arena_printf(arena, "%s.library(%s)", prefix,
								quoted(arena, file->code.name)),
					 .program = pid ? NULL : program->run_path,
					 .pid = pid });
	}
	if (programs.count && !found.count)
		diag_error(
			context->diag, point->token,
			"%s uses no library that matches '%s'; give the path of one that dlopen loads",
			programs.items[0]->code.name, library);
	return found;
}
