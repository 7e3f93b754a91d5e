// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/table_loader.h"

#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "runtime/shared/stack_abi.h"
#include "staprun/user/read_ahead.h"
#include "staprun/user/tables.h"

/* With no target, the script starts after this long even if files are still to be read. */
#define HOST_READING_SECONDS 2
/* A smaller file is read as quickly as the cache is. */
#define CACHED_SIZE_MIN (512 << 10)
#define TABLES_VERSION 1

static int open_vdso(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0)
		fd_write_all(fd, image,
			     image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	return fd;
}

/* NULL if it is not to be cached. A stripped copy has the same build id, and a debug file can come later. */
static const char *cache_key(struct table_loader *loader, struct user_elf *file, bool has_dwarf)
{
	const char *id = user_elf_build_id(file), *text;
	size_t size = 0;

	elf_rawfile(file->elf, &size);
	if (!*id || size < CACHED_SIZE_MIN)
		return NULL;
	if (!loader->cache.arena)
		cache_open(&loader->cache, &loader->arena);
	text = arena_printf(file->arena, "%s %zu %d %d %s", PACKAGE_VERSION, size, has_dwarf,
			    loader->with_lines, file->path);
	return arena_printf(file->arena, "stack-tables%d-%s-%s", TABLES_VERSION, id,
			    digest(file->arena, text, strlen(text)));
}

static void send_tables(struct table_loader *loader, const struct tw_user_wanted *wanted,
			const void *tables, size_t size)
{
	if (ioctl(loader->module->control, TW_IOC_USER_LOAD,
		  &(struct tw_user_load){
			  .number = wanted->number, .tables = (uintptr_t)tables, .size = size }) &&
	    !loader->hide_warnings)
		fprintf(stderr, "WARNING: there are no stacks or names for %s: %s\n", wanted->path,
			errno == E2BIG ?
				"the tables of user files would pass their limit; raise it with -DSTP_MAXMEMORY" :
				strerror(errno));
}

/* An open file keeps its file system mounted, so only one with DWARF stays open. */
static void load_file(struct table_loader *loader, const struct tw_user_wanted *wanted)
{
	struct code_source *source = xcalloc(1, sizeof(*source));
	struct user_elf *file = &source->file;
	const char *path = arena_strdup(&source->arena, wanted->path), *key = NULL;
	bool is_elf = !user_elf_open(file, &source->arena,
				     wanted->fd == TW_WANTED_VDSO ? open_vdso() : (int)wanted->fd,
				     path, process_root(&source->arena, wanted->pid));
	bool has_dwarf = is_elf && inlines_are_possible(file);
	const void *cached = NULL;
	STRBUF(built);
	size_t size;

	key = is_elf ? cache_key(loader, file, has_dwarf) : NULL;
	if (key)
		cached = cache_get(&loader->cache, key, &size);
	if (!cached)
		user_tables_build(is_elf ? file : NULL, path, loader->with_lines, &built);
	key = key && !cached ? arena_strdup(&loader->arena, key) : NULL;
	source->inlines.file = file;
	stack_names_add_source(has_dwarf ? loader->names : NULL, wanted->number, source);
	send_tables(loader, wanted, cached ?: built.data, cached ? size : built.length);
	if (key)
		cache_put(&loader->cache, key, built.data, built.length);
}

static void load_generated(struct table_loader *loader, const struct tw_user_wanted *wanted)
{
	struct code_source *source = xcalloc(1, sizeof(*source));

	source->map = arena_alloc(&source->arena, sizeof(*source->map));
	perf_map_open(source->map, (pid_t)wanted->pid, wanted->path);
	perf_map_follow(source->map);
	stack_names_add_source(loader->names, wanted->number, source);
	send_tables(loader, wanted, NULL, 0);
}

/* Returns false if no file is wanted. */
static bool load_one(struct table_loader *loader, bool wait)
{
	struct tw_user_wanted wanted = { .wait = wait };

	if (ioctl(loader->module->control, TW_IOC_USER_NEXT, &wanted))
		return false;
	if (wanted.fd == TW_WANTED_GENERATED)
		load_generated(loader, &wanted);
	else
		load_file(loader, &wanted);
	return true;
}

static void *keep_loading(void *data)
{
	struct table_loader *loader = data;

	while (!atomic_load(&loader->finishing))
		load_one(loader, true);
	return NULL;
}

/* No traced program waits for this: the probes are not attached yet. */
static void read_ahead(struct table_loader *loader)
{
	double until;

	read_ahead_for_target(loader->module, loader->target, loader->command);
	while (load_one(loader, false))
		continue;
	if (loader->target || metadata_get(&loader->module->metadata, "user_file"))
		return;
	read_ahead_for_host(loader->module);
	until = monotonic_seconds() + HOST_READING_SECONDS;
	while (monotonic_seconds() < until && load_one(loader, false))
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
	loader->names = stack_names_open(module->control);
	read_ahead(loader);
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
	struct tw_stack_status stacks = {};
	struct tw_user_status status = {};

	if (!loader->running)
		return;
	ioctl(loader->module->control, TW_IOC_STACK_STATUS, &stacks);
	ioctl(loader->module->control, TW_IOC_USER_STATUS, &status);
	atomic_store(&loader->finishing, true);
	ioctl(loader->module->control, TW_IOC_USER_FINISH, 0);
	pthread_join(loader->thread, NULL);
	loader->running = false;
	stack_names_close(loader->names);
	cache_close(&loader->cache);
	arena_deinit(&loader->arena);
	if (loader->hide_warnings)
		return;
	report(stacks.late_stacks,
	       "user stack(s) or name(s) were incomplete inside their handlers, as a file had yet to be read; they are whole where they were printed");
	if (stacks.cut_stacks)
		fprintf(stderr,
			"WARNING: %llu stack(s) were cut at %llu frames; raise that with -DMAXBACKTRACE\n",
			stacks.cut_stacks, stacks.depth_limit);
	report(stacks.unstored_stacks,
	       "stack(s) were cut or left out for lack of memory to store them");
	report(stacks.native_stacks,
	       "stack(s) lack their interpreter's own frames, as its file had yet to be read");
	report(status.early_stacks,
	       "user stack(s) were cut short, as they could not be walked at once");
	report(status.locked_stacks,
	       "user stack(s) were cut short because the process was changing its memory map");
	report(status.forgotten_addresses,
	       "user address(es) can be named only inside their process: too many were seen");
	report(status.refused_files,
	       "user address(es) have no name or caller: too many files were seen");
}
