// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/table_loader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/command_line.h"
#include "common/file.h"
#include "runtime/shared/user_abi.h"
#include "staprun/user/tables.h"

/* With no target, the script starts after this long even if files are still to be read. */
#define PRELOAD_SECONDS 5

static int open_vdso(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0)
		fd_write_all(fd, image,
			     image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	return fd;
}

/* Where a process's debug files are, if it has a root folder of its own. */
static const char *root_of(struct arena *arena, long long pid)
{
	const char *root = arena_printf(arena, "/proc/%lld/root", pid);
	struct stat its, ours;

	if (stat(root, &its) || stat("/", &ours) ||
	    (its.st_dev == ours.st_dev && its.st_ino == ours.st_ino))
		return "";
	return root;
}

/* Returns false if no file is wanted. */
static bool load_one(struct table_loader *loader, bool wait)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct user_elf file CLEANUP(user_elf_close) = {};
	struct tw_user_wanted wanted = { wait };
	int control = loader->module->control;
	const char *problem;
	STRBUF(built);

	if (ioctl(control, TW_IOC_USER_NEXT, &wanted))
		return false;
	problem = user_elf_open(&file, &arena, wanted.fd < 0 ? open_vdso() : (int)wanted.fd,
				wanted.path, root_of(&arena, wanted.pid));
	user_tables_build(problem ? NULL : &file, wanted.path, loader->with_lines, &built);
	if (ioctl(control, TW_IOC_USER_LOAD,
		  &(struct tw_user_load){ .number = wanted.number,
					  .tables = (uintptr_t)built.data,
					  .size = built.length }) &&
	    !loader->hide_warnings)
		fprintf(stderr, "WARNING: there are no stacks or names for %s: %s\n", wanted.path,
			errno == E2BIG ?
				"the tables of user files would pass their limit; raise it with -DSTP_MAXMEMORY" :
				strerror(errno));
	return true;
}

static void *keep_loading(void *data)
{
	struct table_loader *loader = data;

	while (!atomic_load(&loader->finishing))
		load_one(loader, true);
	return NULL;
}

static void scan(struct table_loader *loader, int64_t pid, uintptr_t address)
{
	ioctl(loader->module->control, TW_IOC_USER_SCAN,
	      &(struct tw_user_scan){ .pid = pid, .address = address });
}

/* The module knows a file by its mapping, so it is shown one. */
static void scan_file(struct table_loader *loader, const char *path)
{
	int fd CLEANUP(close_fd) = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

	if (page == MAP_FAILED)
		return;
	scan(loader, getpid(), (uintptr_t)page);
	munmap(page, 1);
}

static const char *interpreter_of(struct arena *arena, const char *program)
{
	struct user_elf file CLEANUP(user_elf_close) = {};
	int fd = program ? open(program, O_RDONLY | O_CLOEXEC) : -1;

	return fd < 0 || user_elf_open(&file, arena, fd, program, "") ? NULL :
									user_elf_interpreter(&file);
}

/* Has the target wait for tables whenever the dynamic linker @name has mapped something. */
static void watch_linker(struct table_loader *loader, pid_t target, const char *name)
{
	struct arena *arena = loader->module->arena;
	struct user_elf file CLEANUP(user_elf_close) = {};
	const char *path = name ? arena_printf(arena, "%s%s", root_of(arena, target), name) : NULL;
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	uint64_t offset;

	scan_file(loader, path);
	if (fd < 0 || user_elf_open(&file, arena, fd, path, ""))
		return;
	vec_for_each(symbol, user_elf_symbols(&file))
		if (streq(symbol.name, "_dl_debug_state") &&
		    user_elf_offset(&file, symbol.address, &offset))
			ioctl(loader->module->control, TW_IOC_USER_LOADER,
			      &(struct tw_user_loader){ .fd = fd, .offset = offset });
}

/* Until it calls exec, a command is a copy of staprun, whose linker most programs share. */
static void watch_linkers(struct table_loader *loader, pid_t target, const char *command)
{
	struct arena *arena = loader->module->arena;
	const char *now = interpreter_of(arena, arena_printf(arena, "/proc/%d/exe", target)),
		   *later = interpreter_of(arena, command);

	watch_linker(loader, target, now);
	if (later && !streq(later, now ?: ""))
		watch_linker(loader, target, later);
}

static void preload(struct table_loader *loader)
{
	struct arena *arena = loader->module->arena;
	const char *name = command_program(arena, loader->command);
	const char *command = name ? find_program(arena, name) : NULL;
	double until = monotonic_seconds() + PRELOAD_SECONDS;
	pid_t target = loader->target;
	struct strings everyone = {};
	int64_t pid;

	scan(loader, getpid(), getauxval(AT_SYSINFO_EHDR));
	/* The C library, where the command waits. */
	scan(loader, getpid(), (uintptr_t)execvp);
	if (target)
		watch_linkers(loader, target, command);
	else
		everyone = list_directory(arena, "/proc");
	if (name)
		scan_file(loader, command);
	else if (target)
		scan(loader, target, 0);
	vec_for_each(entry, &everyone)
		if (parse_number(entry, &pid) && pid != getpid())
			scan(loader, pid, 0);
	while ((target || monotonic_seconds() < until) && load_one(loader, false))
		continue;
}

bool table_loader_start(struct table_loader *loader)
{
	struct module *module = loader->module;
	struct tw_user_status status;

	if (ioctl(module->control, TW_IOC_USER_NAMESPACES, loader->namespace_pid) &&
	    errno == ESRCH && loader->namespace_pid)
		return complain("cannot use the namespaces of process %lld: it is not running",
				(long long)loader->namespace_pid);
	if (ioctl(module->control, TW_IOC_USER_STATUS, &status))
		return errno == ENOTTY ||
		       complain("cannot prepare for user stacks: %s", strerror(errno));
	loader->with_lines = status.wants_lines;
	if (!metadata_get(&module->metadata, "waits_for_tables"))
		preload(loader);
	errno = pthread_create(&loader->thread, NULL, keep_loading, loader);
	loader->running = !errno;
	return loader->running || complain("cannot start a thread: %s", strerror(errno));
}

static void report(unsigned long long count, const char *what)
{
	if (count)
		fprintf(stderr, "WARNING: %llu %s\n", count, what);
}

void table_loader_finish(struct table_loader *loader)
{
	struct tw_user_status status = {};

	if (!loader->running)
		return;
	ioctl(loader->module->control, TW_IOC_USER_STATUS, &status);
	atomic_store(&loader->finishing, true);
	ioctl(loader->module->control, TW_IOC_USER_FINISH, 0);
	pthread_join(loader->thread, NULL);
	loader->running = false;
	if (loader->hide_warnings)
		return;
	report(status.early_stacks,
	       "user stack(s) were cut short at a file that had not been read yet");
	report(status.locked_stacks,
	       "user stack(s) were cut short because the process was changing its memory map");
	report(status.forgotten_addresses,
	       "user address(es) can be named only inside their process: too many were seen");
	report(status.refused_files,
	       "user address(es) have no name or caller: too many files were seen");
}
