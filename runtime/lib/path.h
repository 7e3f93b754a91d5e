/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paths from dentries. Any context: every read is fault-safe, and no lock is taken. */
#ifndef TW_LIB_PATH_H
#define TW_LIB_PATH_H

#include "script/memory.h"
#include "script/text.h"

/* Offsets, from BTF: no header describes struct mount. Those in a mount count from its vfsmount. */
struct tw_path_layout {
	long parent, name, name_length;
	long mount_start, mount_root, mount_parent, mount_point;
};

/* A rename can make a cycle of what we read, so the walk has an end. */
#define TW_PATH_STEPS_MAX 2048

/*
 * From @dentry up to @root in @root_mount, or up to the top. With no @mount it stays in one file
 * system. A path that does not fit loses its start, and begins with "...".
 */
static inline void tw_path(struct tw_context *c, char *to, const struct tw_path_layout *layout,
			   long dentry, long mount, long root, long root_mount)
{
	long end = MAXSTRINGLEN - 1, at = end;

	to[end] = '\0';
	for (int step = 0; step < TW_PATH_STEPS_MAX && !c->last_error; step++) {
		long parent = tw_read_kernel(c, dentry + layout->parent, 8), length, name;

		if (dentry == root && mount == root_mount)
			break;
		if (mount && dentry == tw_read_kernel(c, mount + layout->mount_root, 8)) {
			parent = tw_read_kernel(c, mount + layout->mount_parent, 8) -
				 layout->mount_start;
			if (parent == mount)
				break;
			dentry = tw_read_kernel(c, mount + layout->mount_point, 8);
			mount = parent;
			continue;
		}
		if (parent == dentry)
			break;
		length = tw_read_kernel(c, dentry + layout->name_length, 4);
		name = tw_read_kernel(c, dentry + layout->name, 8);
		if (length >= at) {
			if (!tw_copy_kernel(to, name + length - at, at))
				tw_error(c, "read fault at kernel address 0x%lx", name);
			for (at = 0; at < 3 && at < end; at++)
				to[at] = '.';
			return;
		}
		at -= length;
		if (!tw_copy_kernel(to + at, name, length))
			tw_error(c, "read fault at kernel address 0x%lx", name);
		to[--at] = '/';
		dentry = parent;
	}
	if (at == end && at > 0)
		to[--at] = '/';
	__builtin_memmove(to, to + at, end - at + 1);
}

#endif
