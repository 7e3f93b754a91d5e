// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/elf_image.h"
#include "common/file.h"
#include "common/install.h"
#include "common/unpack.h"

struct builder {
	const struct guest *guest;
	struct archive *archive;
	struct table module_paths; /* by name */
	struct table added;
	bool failed;
};

static void add_file(struct builder *builder, const char *name, mode_t kind, const void *data,
		     size_t size)
{
	struct archive_entry *entry = archive_entry_new();

	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, kind | 0755);
	archive_entry_set_size(entry, (int64_t)size);
	archive_entry_set_nlink(entry, 1);
	builder->failed |= archive_write_header(builder->archive, entry) != ARCHIVE_OK ||
			   (size && archive_write_data(builder->archive, data, size) < 0);
	archive_entry_free(entry);
}

static bool copy_file(struct builder *builder, const char *name, const char *path)
{
	STRBUF(contents);

	if (!file_read(path, &contents))
		return complain("cannot read %s: %s", path, strerror(errno));
	add_file(builder, name, AE_IFREG, contents.data, contents.length);
	return true;
}

static void find_modules(struct builder *builder, const char *directory)
{
	struct arena *arena = builder->guest->arena;
	struct strings names = list_directory(arena, directory);

	vec_for_each(name, &names) {
		const char *path = path_join(arena, directory, name), *suffix = strstr(name, ".ko");

		if (suffix)
			table_put(arena, &builder->module_paths,
				  replace_all(arena, arena_strndup(arena, name, suffix - name), "-",
					      "_"),
				  path);
		else
			find_modules(builder, path);
	}
}

/* Those that it depends on come first. One that is missing is taken to be built in. */
static void add_module(struct builder *builder, const char *name)
{
	struct arena *arena = builder->guest->arena;
	const char *path = table_get(&builder->module_paths, replace_all(arena, name, "-", "_"));
	struct elf_section info;
	STRBUF(module);

	if (!path || table_get(&builder->added, path) || !unpack_file(path, &module) ||
	    !elf_image_section(module.data, module.length, ".modinfo", &info))
		return;
	for (const char *at = info.data; at < info.data + info.size; at += strlen(at) + 1) {
		struct strings needed = strings_split(
			arena, starts_with(at, "depends=") ? strchr(at, '=') + 1 : "", ",");

		vec_for_each(other, &needed)
			add_module(builder, other);
	}
	table_put(arena, &builder->added, path, path);
	add_file(builder, arena_printf(arena, "drivers/%03zu.ko", builder->added.count), AE_IFREG,
		 module.data, module.length);
}

static void add_job(struct builder *builder)
{
	static const char *const passed[] = { "PATH", "LANG", "LC_ALL", "TZ" };
	const struct guest *guest = builder->guest;
	struct arena *arena = guest->arena;
	const char *share = guest->share ?: "";
	STRBUF(job);

	for (size_t i = 0; i < ARRAY_SIZE(passed); i++)
		if (getenv(passed[i]))
			strbuf_printf(&job, "export %s=%s\n", passed[i],
				      shell_quoted(arena, getenv(passed[i])));
	strbuf_printf(&job, "export TAPWRIGHT_KERNELS=%s TAPWRIGHT_MODULE_ROOT=%s\n",
		      shell_quoted(arena, cache_kernels_root(arena)),
		      shell_quoted(arena, *guest->kernel->root ? guest->kernel->root : "/"));
	strbuf_puts(&job, "export MODPROBE_OPTIONS=\"-d \\\"$TAPWRIGHT_MODULE_ROOT\\\"\"\n");
	if (isatty(STDOUT_FILENO))
		strbuf_puts(&job, "export TAPWRIGHT_TERMINAL=1\n");
	strbuf_printf(&job, "cd %s 2>/dev/null\nexec",
		      shell_quoted(arena, path_resolve(arena, ".") ?: "/"));
	vec_for_each(word, &guest->command)
		strbuf_printf(&job, " %s", shell_quoted(arena, word));
	strbuf_putc(&job, '\n');
	add_file(builder, "job", AE_IFREG, job.data, job.length);
	add_file(builder, "share.path", AE_IFREG, share, strlen(share));
}

/* A guest of another architecture has its programs from @root, and a staprun in place of ours. */
static bool add_foreign_programs(struct builder *builder, const char *root)
{
	struct arena *arena = builder->guest->arena;
	const char *arch = builder->guest->kernel->arch->name,
		   *ours = install_program(arena, "staprun");
	const char *built = install_program(arena, arena_printf(arena, "../%s/bin/staprun", arch));
	const char *staprun =
		file_exists(built) ? built : path_join(arena, root, "usr/bin/staprun");

	if (!file_exists(staprun))
		return complain(
			"a guest needs a staprun for %s, as %s or %s; scripts/prepare-arm64 builds one for arm64",
			arch, built, staprun);
	add_file(builder, "foreign.path", AE_IFREG, root, strlen(root));
	add_file(builder, "staprun.path", AE_IFREG, ours, strlen(ours));
	return copy_file(builder, "staprun", staprun);
}

static bool add_programs(struct builder *builder)
{
	struct arena *arena = builder->guest->arena;
	const struct arch *arch = builder->guest->kernel->arch;
	const char *busybox = find_program(arena, "busybox");
	struct elf_section interpreter;
	STRBUF(program);

	if (arch != arch_of_host()) {
		const char *wanted =
			arena_printf(arena, "%s/%s-root", cache_kernels_root(arena), arch->name);
		const char *root = path_resolve(arena, wanted);

		if (!root)
			return complain(
				"a guest needs programs for %s in %s; scripts/prepare-arm64 unpacks those for arm64",
				arch->name, wanted);
		if (!add_foreign_programs(builder, root))
			return false;
		busybox = path_join(arena, root, "usr/bin/busybox");
	}
	if (!busybox || !file_read(busybox, &program) ||
	    elf_image_section(program.data, program.length, ".interp", &interpreter))
		return complain(
			"a guest needs a statically linked busybox (on Debian, busybox-static)");
	add_file(builder, "busybox", AE_IFREG, program.data, program.length);
	return true;
}

static bool add_contents(struct builder *builder)
{
	static const char *const drivers[] = { "virtio_pci", "virtio_console", "virtiofs",
					       "overlay" };
	struct arena *arena = builder->guest->arena;
	const struct kernel *kernel = builder->guest->kernel;
	const char *data = install_data_directory(arena);

	if (!add_programs(builder))
		return false;
	add_file(builder, "drivers", AE_IFDIR, NULL, 0);
	find_modules(builder, kernel_file(kernel, "/lib/modules/%s/kernel", kernel->release) ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		add_module(builder, drivers[i]);
	add_job(builder);
	return copy_file(builder, "init", path_join(arena, data, "guest/mount-root")) &&
	       copy_file(builder, "run-job", path_join(arena, data, "guest/run-job"));
}

bool initramfs_write(const struct guest *guest, const char *path)
{
	struct builder builder = { guest, archive_write_new() };
	bool complete;

	archive_write_set_format_cpio_newc(builder.archive);
	builder.failed = archive_write_open_filename(builder.archive, path) != ARCHIVE_OK;
	complete = builder.failed || add_contents(&builder);
	if (builder.failed || archive_write_close(builder.archive) != ARCHIVE_OK)
		complete = complain("cannot write %s: %s", path,
				    archive_error_string(builder.archive));
	archive_write_free(builder.archive);
	return complete;
}
