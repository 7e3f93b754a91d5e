// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/kernel.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/digest.h"
#include "common/file.h"

const char *kernel_file(const struct kernel *kernel, const char *format, ...)
{
	const char *path;
	va_list args;

	va_start(args, format);
	path = arena_printf(kernel->arena, "%s%s", kernel->root,
			    arena_vprintf(kernel->arena, format, args));
	va_end(args);
	return file_exists(path) ? path : NULL;
}

static bool find_headers(struct kernel *kernel, const char *root, const char *release)
{
	/* In an unpacked tree the last is an absolute link, so it is tried last. */
	static const char *const places[] = { "/usr/src/linux-headers-@", "/usr/src/kernels/@",
					      "/lib/modules/@/build" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *place = places[(i + (*root ? 0 : 2)) % ARRAY_SIZE(places)];
		const char *path = arena_printf(kernel->arena, "%s%s", root,
						replace_all(kernel->arena, place, "@", release));

		if (!file_exists(path_join(kernel->arena, path, ".config")))
			continue;
		kernel->build_directory = path_resolve(kernel->arena, path);
		kernel->root = root;
		kernel->release = release;
		return true;
	}
	return false;
}

/* "6.1" stands for the newest 6.1.x, and "" for the newest of all. */
static bool find_series(struct kernel *kernel, const char *root, const char *series,
			const struct arch *arch)
{
	struct strings releases =
		list_directory(kernel->arena, arena_printf(kernel->arena, "%s/lib/modules", root));

	vec_for_each(release, &releases) {
		struct kernel candidate = *kernel;

		if (!starts_with(release, series) ||
		    (*series && !strchr(".-+", release[strlen(series)])) ||
		    (kernel->build_directory && strverscmp(release, kernel->release) < 0) ||
		    !find_headers(&candidate, root, release))
			continue;
		if (!arch ||
		    strstr(file_read_text(kernel->arena, path_join(kernel->arena, candidate.build_directory, ".config")) ?:
				   "",
			   arena_printf(kernel->arena, "\n%s=y", arch->config_option)))
			*kernel = candidate;
	}
	return kernel->build_directory;
}

static bool use_build_tree(struct kernel *kernel, const char *path)
{
	struct arena *arena = kernel->arena;
	char *header =
		file_read_text(arena, path_join(arena, path, "include/generated/utsrelease.h"));
	struct strings parts = strings_split(arena, header ?: "", "\"");
	const char *inside;

	if (parts.count < 2)
		return complain(
			"%s is not a configured and built kernel tree: it has no include/generated/utsrelease.h",
			path);
	kernel->release = parts.items[1];
	kernel->build_directory = path_resolve(arena, path);
	inside = strstr(kernel->build_directory, "/usr/src/");
	if (inside && !*kernel->root)
		kernel->root = arena_strndup(arena, kernel->build_directory,
					     inside - kernel->build_directory);
	return true;
}

static void search(struct kernel *kernel, const struct kernel_choice *choice,
		   const struct arch *arch)
{
	const char *roots[] = { kernel->root, cache_kernels_root(kernel->arena) };
	const char *series = choice->release;

	if (!series && choice->any_will_do)
		series = "";
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (find_headers(kernel, roots[i], kernel->release))
			return;
	for (size_t i = 0; series && i < ARRAY_SIZE(roots); i++)
		if (find_series(kernel, roots[i], series, arch))
			return;
}

static const char *read_config(struct kernel *kernel)
{
	const char *text =
		file_read_text(kernel->arena, path_join(kernel->arena, kernel->build_directory, ".config")) ?:
			"";
	struct strings lines = strings_split(kernel->arena, text, "\n");

	vec_for_each(line, &lines) {
		char *value = strchr(line, '=');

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

	if (file_exists(built))
		return built;
	return kernel_file(kernel, "/boot/vmlinuz-%s", kernel->release) ?:
		       kernel_file(kernel, "/lib/modules/%s/vmlinuz", kernel->release);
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
	if (!strchr(kernel->release, '/'))
		search(kernel, choice, wanted);
	else if (!use_build_tree(kernel, kernel->release))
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
		"found no headers for kernel %s; install them (on Debian, linux-headers-%s), name another kernel with -r, or run in a guest with --vm",
		kernel->release, kernel->release);
}

bool kernel_has_option(const struct kernel *kernel, const char *option)
{
	return table_get(&kernel->config, option);
}

bool kernel_exports(struct kernel *kernel, const char *symbol)
{
	if (!kernel->symvers && kernel->build_directory)
		kernel->symvers = file_read_text(
			kernel->arena,
			path_join(kernel->arena, kernel->build_directory, "Module.symvers"));
	return kernel->symvers &&
	       strstr(kernel->symvers, arena_printf(kernel->arena, "\t%s\t", symbol));
}
