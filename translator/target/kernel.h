/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel that a module is built for: where its files are, and how it is configured. */
#ifndef TW_TARGET_KERNEL_H
#define TW_TARGET_KERNEL_H

#include "common/cache.h"
#include "common/table.h"
#include "arch/arch.h"

struct kernel {
	struct arena *arena;
	struct cache *cache;
	const char *release;
	const struct arch *arch;
	const char *root; /* the tree that it is installed in: "" for this host */
	const char *build_directory; /* NULL if its headers were not found */
	const char *image_path; /* the bootable image, or NULL */
	bool is_running;
	struct table config; /* "CONFIG_X" to its value, without quotes */
	const char *sysroot; /* --sysroot, where programs are too; or NULL */
	struct strings make_arguments; /* -B */
	const char *identity; /* changes whenever the kernel is built again */

	/* Loaded on demand. */
	const char *symvers;
	struct kernel_image *image;
};

struct kernel_choice {
	const char *
		release; /* or a build tree's path, or the start of a release; NULL: the running one */
	const char *arch; /* NULL: whatever the kernel's is */
	const char *sysroot;
	struct strings make_arguments;
	bool any_will_do; /* without the running kernel's headers, take another's */
};

/* A kernel with no headers is not an error yet, since parsing needs none. */
bool kernel_open(struct kernel *kernel, struct arena *arena, struct cache *cache,
		 const struct kernel_choice *choice);

/* Says why there is no build directory. */
const char *kernel_missing_headers(const struct kernel *kernel);

bool kernel_has_option(const struct kernel *kernel, const char *option);
bool kernel_exports(struct kernel *kernel, const char *symbol);

/* A path in the kernel's root; NULL if there is nothing there. */
const char *kernel_file(const struct kernel *kernel, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
