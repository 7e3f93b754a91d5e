// SPDX-License-Identifier: GPL-2.0-or-later
#include "user/address.h"

#include "arch/contract.h"
#include "user/private.h"

/* Finding an area descends a tree. */
#define TW_STEPS_PER_AREA 256

static bool tw_area_starts_file(const struct vm_area_struct *area, const char *name, long size)
{
	return area->vm_file && !area->vm_pgoff && !(area->vm_flags & VM_SHARED) &&
	       i_size_read(file_inode(area->vm_file)) == size &&
	       strcmp((const char *)area->vm_file->f_path.dentry->d_name.name, name) == 0;
}

long tw_user_file_start(struct tw_context *c, const char *name, long size)
{
	struct mm_struct *mm = tw_cpu_of(c)->may_sleep ? NULL : tw_map_lock();
	const struct vm_area_struct *area = mm ? tw_map_find(mm, 0) : NULL;
	unsigned long passed = 0;

	for (; area && !tw_area_starts_file(area, name, size); passed++)
		area = tw_map_find(mm, area->vm_end);
	tw_charge(c, passed * TW_STEPS_PER_AREA);
	if (area)
		return (long)area->vm_start;
	tw_error(c, "%s is not mapped in the current process, or its map is being changed", name);
	return 0;
}

long tw_user_file_start_at(struct tw_context *c, long address)
{
	struct mm_struct *mm = tw_cpu_of(c)->may_sleep ? NULL : tw_map_lock();
	const struct vm_area_struct *inside = mm ? tw_area_at(mm, address) : NULL;
	unsigned long start = 0, passed = 0;
	bool follows_own = false;

	for (struct vm_area_struct *area = inside && inside->vm_file ? tw_map_find(mm, 0) : NULL;
	     area && area->vm_start <= inside->vm_start;
	     area = tw_map_find(mm, area->vm_end), passed++) {
		bool is_first_page = area->vm_file && !area->vm_pgoff &&
				     file_inode(area->vm_file) == file_inode(inside->vm_file);

		/* Several segments may begin in the file's first page, with gaps of the file between. */
		if (is_first_page && !follows_own)
			start = area->vm_start;
		follows_own = area->vm_file &&
			      file_inode(area->vm_file) == file_inode(inside->vm_file) &&
			      (is_first_page || !(area->vm_flags & VM_READ));
	}
	tw_charge(c, passed * TW_STEPS_PER_AREA);
	if (!start)
		tw_error(c, "no file is known at user address 0x%lx", address);
	return (long)start;
}

long tw_user_thread_pointer(struct tw_context *c)
{
	if (!current->mm || (current->flags & PF_KTHREAD) || tw_cpu_of(c)->may_sleep) {
		tw_error(
			c,
			"a thread-local variable can be read only in a probe that its thread hits");
		return 0;
	}
	return tw_arch_thread_pointer();
}

/* The thread has a vector of two-word entries, whose length is in the one before the first. */
long tw_user_thread_block(struct tw_context *c, long module)
{
	long pointer = tw_user_thread_pointer(c), block = 0;
	long vector = tw_read_user(c, pointer + TW_ARCH_THREAD_VECTOR, 8);

	if (module > 0 && module <= tw_read_user(c, vector - 16, 8))
		block = tw_read_user(c, vector + 16 * module, 8);
	if (!block || block == -1)
		tw_error(c, "this thread has not yet used that library's thread-local variables");
	return block;
}

/* It points to the library's number and @offset; or it is a distance from the thread pointer. */
long tw_user_described_block(struct tw_context *c, long argument, long offset)
{
	long index[2];

	if (tw_copy_user(index, argument, sizeof(index)) && index[1] == offset)
		return tw_user_thread_block(c, index[0]);
	return tw_user_thread_pointer(c) + argument - offset;
}
