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
static bool supply_one(struct supplier *supplier, bool wait)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct user_elf file CLEANUP(user_elf_close) = {};
	struct tw_user_wanted wanted = { wait };
	int control = supplier->module->control;
	const char *problem;
	STRBUF(tables);

	if (ioctl(control, TW_IOC_USER_NEXT, &wanted))
		return false;
	problem = user_elf_open(&file, &arena, wanted.fd < 0 ? open_vdso() : (int)wanted.fd,
				wanted.path, root_of(&arena, wanted.pid));
	user_tables_build(problem ? NULL : &file, wanted.path, supplier->with_lines, &tables);
	if (ioctl(control, TW_IOC_USER_SUPPLY,
		  &(struct tw_user_supply){ wanted.number, (uintptr_t)tables.data,
					    tables.length }) &&
	    !supplier->hide_warnings)
		fprintf(stderr, "WARNING: there are no stacks or names for %s: %s\n", wanted.path,
			errno == E2BIG ?
				"the tables of user files would pass their limit; raise it with -DSTP_MAXMEMORY" :
				strerror(errno));
	return true;
}

static void *run_supplier(void *data)
{
	struct supplier *supplier = data;

	while (!atomic_load(&supplier->finishing))
		supply_one(supplier, true);
	return NULL;
}

static void scan(struct supplier *supplier, int64_t pid, uintptr_t address)
{
	ioctl(supplier->module->control, TW_IOC_USER_SCAN, &(struct tw_user_scan){ pid, address });
}

/* The module knows a file by its mapping, so it is shown one. */
static void scan_file(struct supplier *supplier, const char *path)
{
	int fd CLEANUP(close_fd) = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

	if (page == MAP_FAILED)
		return;
	scan(supplier, getpid(), (uintptr_t)page);
	munmap(page, 1);
}

static const char *interpreter_of(struct arena *arena, const char *program)
{
	struct user_elf file CLEANUP(user_elf_close) = {};
	int fd = program ? open(program, O_RDONLY | O_CLOEXEC) : -1;

	return fd < 0 || user_elf_open(&file, arena, fd, program, "") ? NULL :
									user_elf_interpreter(&file);
}

/* Has the target wait for tables whenever the dynamic loader @name has mapped something. */
static void watch_loader(struct supplier *supplier, pid_t target, const char *name)
{
	struct arena *arena = supplier->module->arena;
	struct user_elf file CLEANUP(user_elf_close) = {};
	const char *path = name ? arena_printf(arena, "%s%s", root_of(arena, target), name) : NULL;
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	uint64_t offset;

	scan_file(supplier, path);
	if (fd < 0 || user_elf_open(&file, arena, fd, path, ""))
		return;
	vec_for_each(symbol, user_elf_symbols(&file))
		if (streq(symbol.name, "_dl_debug_state") &&
		    user_elf_offset(&file, symbol.address, &offset))
			ioctl(supplier->module->control, TW_IOC_USER_LOADER,
			      &(struct tw_user_loader){ fd, offset });
}

/* Until it calls exec, a command is a copy of staprun, whose loader most programs share. */
static void watch_loaders(struct supplier *supplier, pid_t target, const char *command)
{
	struct arena *arena = supplier->module->arena;
	const char *now = interpreter_of(arena, arena_printf(arena, "/proc/%d/exe", target)),
		   *later = interpreter_of(arena, command);

	watch_loader(supplier, target, now);
	if (later && !streq(later, now ?: ""))
		watch_loader(supplier, target, later);
}

/* A uprobe waits for the tables that it needs, so only other probes need them beforehand. */
static bool needs_preloading(struct module *module)
{
	struct strings points = metadata_get_all(module->arena, &module->metadata, "probe");

	vec_for_each(point, &points)
		if (!starts_with(point, "begin") && !starts_with(point, "end") &&
		    !(starts_with(point, "process") &&
		      (strstr(point, ".function(") || strstr(point, ".statement(") ||
		       strstr(point, ".mark("))))
			return true;
	return false;
}

static void preload(struct supplier *supplier, const struct run_options *options, pid_t target)
{
	struct arena *arena = supplier->module->arena;
	struct strings words = strings_split(arena, options->command ?: "", " \t"), everyone = {};
	const char *command = words.count ? find_program(arena, words.items[0]) : NULL;
	double until = monotonic_seconds() + PRELOAD_SECONDS;
	int64_t pid;

	scan(supplier, getpid(), getauxval(AT_SYSINFO_EHDR));
	/* The C library, where the command waits. */
	scan(supplier, getpid(), (uintptr_t)execvp);
	if (target)
		watch_loaders(supplier, target, command);
	else
		everyone = list_directory(arena, "/proc");
	if (words.count)
		scan_file(supplier, command);
	else if (target)
		scan(supplier, target, 0);
	vec_for_each(name, &everyone)
		if (parse_number(name, &pid) && pid != getpid())
			scan(supplier, pid, 0);
	while ((target || monotonic_seconds() < until) && supply_one(supplier, false))
		continue;
}

bool supplier_start(struct supplier *supplier, struct module *module,
		    const struct run_options *options, pid_t target)
{
	struct tw_user_status status;

	*supplier = (struct supplier){ module, .hide_warnings = options->hide_warnings };
	if (ioctl(module->control, TW_IOC_USER_NAMESPACES, options->namespace_pid) &&
	    errno == ESRCH && options->namespace_pid)
		return complain("cannot use the namespaces of process %lld: it is not running",
				(long long)options->namespace_pid);
	if (ioctl(module->control, TW_IOC_USER_STATUS, &status))
		return errno == ENOTTY ||
		       complain("cannot prepare for user stacks: %s", strerror(errno));
	supplier->with_lines = status.wants_lines;
	if (needs_preloading(module))
		preload(supplier, options, target);
	errno = pthread_create(&supplier->thread, NULL, run_supplier, supplier);
	supplier->running = !errno;
	return supplier->running || complain("cannot start a thread: %s", strerror(errno));
}

static void report(unsigned long long count, const char *what)
{
	if (count)
		fprintf(stderr, "WARNING: %llu %s\n", count, what);
}

void supplier_finish(struct supplier *supplier)
{
	struct tw_user_status status = {};

	if (!supplier->running)
		return;
	ioctl(supplier->module->control, TW_IOC_USER_STATUS, &status);
	atomic_store(&supplier->finishing, true);
	ioctl(supplier->module->control, TW_IOC_USER_FINISH, 0);
	pthread_join(supplier->thread, NULL);
	supplier->running = false;
	if (supplier->hide_warnings)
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
