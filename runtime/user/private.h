/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of user/stack.c share. */
#ifndef TW_USER_PRIVATE_H
#define TW_USER_PRIVATE_H

#include <linux/mm.h>

#include "compat/tasks.h"
#include "core/gate.h"
#include "shared/user_abi.h"
#include "stack.h"

enum tw_image_state { TW_IMAGE_NEW, TW_IMAGE_WANTED, TW_IMAGE_TAKEN, TW_IMAGE_READY };

/*
 * A file that has been seen mapped. Whoever sets the key fills in the pid, and the file or
 * the bytes. The tables are written before the state becomes TW_IMAGE_READY, and stay until the
 * module is unloaded.
 */
struct tw_image {
	u64 key;
	atomic_t state;
	pid_t pid;
	struct file *file;
	const void *bytes;
	size_t size;
	struct tw_user_tables *tables; /* NULL: it could not be read */
	const struct tw_user_rule *rules;
	const struct tw_user_symbol *symbols;
	const struct tw_user_line *lines;
	const char *names;
};

/* An address in a file. */
struct tw_user_place {
	struct tw_image *image; /* NULL: no file is mapped there */
	unsigned long offset;
};

struct tw_user_counts {
	atomic_long_t early_stacks, locked_stacks, forgotten_addresses, refused_files;
};

/* The last of @count items, sorted by an unsigned int at their start, that is at or below @key. */
static __always_inline const void *tw_search(const void *items, size_t count, size_t size,
					     unsigned long key)
{
	if (!count || *(const unsigned int *)items > key)
		return NULL;
	while (count > 1) {
		const void *middle = items + count / 2 * size;

		items = *(const unsigned int *)middle <= key ? middle : items;
		count -= count / 2;
	}
	return items;
}

#endif
