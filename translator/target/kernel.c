// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/kernel.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/installed_kernels.h"
#include "target/search.h"

const char *kernel_file(const struct kernel *kernel, const char *format, ...)
{
	const char *name, *path;
	va_list args;

	va_start(args, format);
	name = arena_vprintf(kernel->arena, format, args);
	va_end(args);
	path = arena_printf(kernel->arena, "%s%s", kernel->root, name);
	/* Unpacked packages have no link from /lib. */
	if (!file_exists(path) && starts_with(name, "/lib/"))
		path = arena_printf(kernel->arena, "%s/usr%s", kernel->root, name);
	return file_exists(path) ? path : NULL;
}

static const char *read_config(struct kernel *kernel)
{
	const char *text =
		file_read_text(kernel->arena, path_join(kernel->arena, kernel->build_directory, ".config")) ?:
			"";
	struct strings lines = strings_split(kernel->arena, text, "\n");

	vec_for_each(line, &lines) {
		char *value = strchr((char *)line, '=');

		if (line[0] == '#' || !value)
			continue;
		*value++ = '\0';
		if (*value == '"')
			*strchrnul(++value, '"') = '\0';
		table_put(kernel->arena, &kernel->config, line, value);
	}
	return text;
}

static void identify(struct kernel *kernel, const char *config)
{
	const char *const files[] = { path_join(kernel->arena, kernel->build_directory,
						"Module.symvers"),
				      path_join(kernel->arena, kernel->build_directory, "vmlinux"),
				      kernel->image_path ?: "/proc/version" };
	STRBUF(facts);

	strbuf_printf(&facts, "%s %s %s", kernel->release, kernel->build_directory, config);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct stat status;

		if (starts_with(files[i], "/proc/"))
			strbuf_puts(&facts, file_read_text(kernel->arena, files[i]) ?: "");
		else if (stat(files[i], &status) == 0)
			strbuf_printf(&facts, " %ld %ld.%ld", status.st_size, status.st_mtim.tv_sec,
				      status.st_mtim.tv_nsec);
	}
	kernel->identity = digest(kernel->arena, facts.data, facts.length);
}

static const char *find_image(const struct kernel *kernel)
{
	const char *built =
		path_join(kernel->arena, kernel->build_directory, kernel->arch->built_image);

	return file_exists(built) ?
		       built :
		       installed_kernel_image(kernel->arena, kernel->root, kernel->release);
}

bool kernel_open(struct kernel *kernel, struct arena *arena, struct cache *cache,
		 const struct kernel_choice *choice)
{
	const struct arch *wanted;
	struct utsname host;
	const char *config;

	uname(&host);
	wanted = arch_find(choice->arch ?: host.machine);
	if (!wanted)
		return complain("architecture '%s' is not supported; x86_64 and arm64 are",
				choice->arch ?: host.machine);
	*kernel = (struct kernel){ .arena = arena,
				   .cache = cache,
				   .release = arena_strdup(arena, choice->release ?: host.release),
				   .arch = wanted,
				   .root = choice->sysroot ?: "",
				   .sysroot = choice->sysroot,
				   .make_arguments = choice->make_arguments };
	if (!kernel_search(kernel, choice))
		return false;
	kernel->is_running = streq(kernel->release, host.release);
	if (!kernel->build_directory)
		return true;
	config = read_config(kernel);
	for (size_t i = 0; arch_at(i); i++)
		if (kernel_has_option(kernel, arch_at(i)->config_option))
			kernel->arch = arch_at(i);
	kernel->image_path = find_image(kernel);
	identify(kernel, config);
	return !choice->arch || kernel->arch == wanted ||
	       complain("kernel %s is for %s, not %s", kernel->release, kernel->arch->name,
			wanted->name);
}

const char *kernel_missing_headers(const struct kernel *kernel)
{
	return arena_printf(
		kernel->arena,
		"found no headers for kernel %s; install them (on Debian, linux-headers-%s; stap-prep --install does it), name another kernel with -r, or run in a guest with --vm",
		kernel->release, kernel->release);
}

bool kernel_has_option(const struct kernel *kernel, const char *option)
{
	return table_get(&kernel->config, option);
}

/* A line of Module.symvers is "CRC SYMBOL FILE KIND NAMESPACE". An export in a namespace is not for us. */
bool kernel_exports(struct kernel *kernel, const char *symbol)
{
	const char *line;

	if (!kernel->symvers && kernel->build_directory)
		kernel->symvers = file_read_text(
			kernel->arena,
			path_join(kernel->arena, kernel->build_directory, "Module.symvers"));
	line = strstr(kernel->symvers ?: "", arena_printf(kernel->arena, "\t%s\t", symbol));
	return line && strchrnul(line, '\n')[-1] == '\t';
}
