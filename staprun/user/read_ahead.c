// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/read_ahead.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/command_line.h"
#include "common/file.h"
#include "common/library_folders.h"
#include "common/table.h"
#include "runtime/shared/user_abi.h"

#define SCRIPT_START_SIZE 256

struct reading {
	struct module *module;
	struct arena *arena;
	const char *root;
	struct table seen;
	struct library_search search;
};

const char *process_root(struct arena *arena, long long pid)
{
	const char *root = arena_printf(arena, "/proc/%lld/root", pid);
	struct stat its, ours;

	if (stat(root, &its) || stat("/", &ours) ||
	    (its.st_dev == ours.st_dev && its.st_ino == ours.st_ino))
		return "";
	return root;
}

static void scan(struct module *module, int64_t pid, uintptr_t address)
{
	ioctl(module->control, TW_IOC_USER_SCAN,
	      &(struct tw_user_scan){ .pid = pid, .address = address });
}

/* The module knows a file by its mapping, so it is shown one. */
static void show_file(struct module *module, int fd)
{
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

	if (page == MAP_FAILED)
		return;
	scan(module, getpid(), (uintptr_t)page);
	munmap(page, 1);
}

/* With what it needs. Returns whether it is a file for the program's machine. */
static bool add_file(struct reading *reading, const char *path)
{
	struct arena *arena = reading->arena;
	struct user_elf file CLEANUP(user_elf_close) = {};
	struct strings needed, folders;
	int fd;

	if (table_get(&reading->seen, path))
		return true;
	fd = open(arena_printf(arena, "%s%s", reading->root, path),
		  O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || user_elf_open(&file, arena, fd, path, reading->root))
		return false;
	if (!reading->search.program) {
		reading->search.program = &file;
		reading->search.program_path = path;
	}
	if (file.header.e_machine != reading->search.program->header.e_machine)
		return false;
	table_put(arena, &reading->seen, path, path);
	show_file(reading->module, fd);
	if (user_elf_interpreter(&file))
		add_file(reading, user_elf_interpreter(&file));
	needed = user_elf_dynamic_strings(&file, DT_NEEDED);
	folders = library_folders(arena, &reading->search, &file, path);
	vec_for_each(name, &needed)
		vec_for_each(folder, &folders)
			if (add_file(reading,
				     strchr(name, '/') ? name : path_join(arena, folder, name)))
				break;
	if (reading->search.program == &file)
		reading->search.program = NULL;
	return true;
}

/* What runs @program if it begins with "#!"; or else itself. */
static const char *runner_of(struct arena *arena, const char *program)
{
	int fd CLEANUP(close_fd) = open(program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char start[SCRIPT_START_SIZE] = "";
	struct strings words;

	if (read(fd, start, sizeof(start) - 1) < 2 || !starts_with(start, "#!"))
		return program;
	words = strings_split(arena, arena_strndup(arena, start + 2, strcspn(start + 2, "\r\n")),
			      " \t");
	vec_for_each(word, &words)
		if (!ends_with(word, "/env") && *word != '-')
			return find_program(arena, word);
	return NULL;
}

static void add_program(struct reading *reading, const char *name)
{
	const char *program = name ? find_program(reading->arena, name) : NULL;
	struct stat status;

	if (!program || stat(program, &status) || !S_ISREG(status.st_mode) || access(program, X_OK))
		return;
	program = runner_of(reading->arena, program);
	if (program)
		add_file(reading, path_resolve(reading->arena, program) ?: program);
}

void read_ahead_for_target(struct module *module, pid_t target, const char *command)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct strings files = metadata_get_all(&arena, &module->metadata, "user_file");
	struct strings words = strings_split(&arena, command ?: "", " \t\n;&|()'\"");
	struct reading reading = { .module = module,
				   .arena = &arena,
				   .root = target ? process_root(&arena, target) : "" };

	reading.search =
		(struct library_search){ .variable = getenv("LD_LIBRARY_PATH"),
					 .system = library_system_folders(&arena, reading.root) };
	scan(module, getpid(), getauxval(AT_SYSINFO_EHDR));
	/* The C library, where the command waits. */
	scan(module, getpid(), (uintptr_t)execvp);
	add_program(&reading, command_program(&arena, command));
	/* Such as what timeout or a shell is told to run. A wrong guess only takes time. */
	vec_for_each(word, &words)
		add_program(&reading, word);
	if (target && !command)
		scan(module, target, 0);
	vec_for_each(path, &files)
		add_file(&reading, path);
}

void read_ahead_for_host(struct module *module)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct strings everyone = list_directory(&arena, "/proc");
	int64_t pid;

	vec_for_each(entry, &everyone)
		if (parse_number(entry, &pid) && pid != getpid())
			scan(module, pid, 0);
}
