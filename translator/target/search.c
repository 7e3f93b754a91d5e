// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/search.h"

#include "common/file.h"

static bool find_headers(struct kernel *kernel, const char *root, const char *release)
{
	/* In an unpacked tree the last may be an absolute link, so it is tried last. */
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

static bool is_for_arch(const struct kernel *kernel, const char *tree)
{
	const char *config =
		file_read_text(kernel->arena, path_join(kernel->arena, tree, ".config"));

	return config &&
	       strstr(config, arena_printf(kernel->arena, "\n%s=y", kernel->arch->config_option));
}

/* "6.1" stands for the newest 6.1.x, and "" for the newest of all. */
static bool find_series(struct kernel *kernel, const char *root, const char *series)
{
	struct arena *arena = kernel->arena;
	struct strings releases =
		list_directory(arena, arena_printf(arena, "%s/lib/modules", root));

	if (!releases.count)
		releases = list_directory(arena, arena_printf(arena, "%s/usr/lib/modules", root));
	vec_for_each(release, &releases) {
		struct kernel candidate = *kernel;

		if (!starts_with(release, series) ||
		    (*series && !strchr(".-+", release[strlen(series)])))
			continue;
		if (kernel->build_directory && strverscmp(release, kernel->release) < 0)
			continue;
		if (find_headers(&candidate, root, release) &&
		    is_for_arch(kernel, candidate.build_directory))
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

/* This host's or the sysroot, the folder of unpacked kernels, and each root in that. */
static struct strings roots_of(const struct kernel *kernel)
{
	static const char *const kinds[] = { "suites", "small" };
	struct arena *arena = kernel->arena;
	struct strings roots = {};

	strings_add(arena, &roots, kernel->root, cache_kernels_root(arena));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *folder = path_join(arena, cache_kernels_root(arena), kinds[i]);
		struct strings names = list_directory(arena, folder);

		vec_for_each(name, &names)
			vec_push(arena, &roots, path_join(arena, folder, name));
	}
	return roots;
}

bool kernel_search(struct kernel *kernel, const struct kernel_choice *choice)
{
	const char *series = choice->release, *named;
	struct arena *arena = kernel->arena;
	struct strings roots;

	if (strchr(kernel->release, '/'))
		return use_build_tree(kernel, kernel->release);
	roots = roots_of(kernel);
	vec_for_each(root, &roots)
		if (find_headers(kernel, root, kernel->release))
			return true;
	if (!series && !choice->any_will_do)
		return true;
	if (find_series(kernel, kernel->root, series ?: ""))
		return true;
	named = arena_printf(arena, "%s/named/%s", cache_kernels_root(arena), series ?: "default");
	if (file_exists(named) && (!choice->arch || is_for_arch(kernel, named))) {
		kernel->root = "";
		return use_build_tree(kernel, named);
	}
	for (unsigned i = 1; i < roots.count; i++)
		if (find_series(kernel, roots.items[i], series ?: ""))
			break;
	return true;
}
