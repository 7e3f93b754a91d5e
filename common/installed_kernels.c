// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/installed_kernels.h"

#include "common/file.h"

const char *installed_kernel_image(struct arena *arena, const char *root, const char *release)
{
	const char *const places[] = {
		arena_printf(arena, "%s/boot/vmlinuz-%s", root, release),
		arena_printf(arena, "%s/lib/modules/%s/vmlinuz", root, release),
		arena_printf(arena, "%s/usr/lib/modules/%s/vmlinuz", root, release),
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (file_exists(places[i]))
			return places[i];
	return NULL;
}

struct strings installed_kernel_releases(struct arena *arena, const char *root)
{
	struct strings names = list_directory(arena, arena_printf(arena, "%s/lib/modules", root));
	struct strings releases = {};

	/* A removed kernel often leaves its folder behind. */
	vec_for_each(name, &names)
		if (installed_kernel_image(arena, root, name))
			vec_push(arena, &releases, name);
	return releases;
}
