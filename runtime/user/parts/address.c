// SPDX-License-Identifier: GPL-2.0-or-later
#include "../address.h"

#include "../private.h"

static bool tw_area_starts_file(const struct vm_area_struct *area, const char *name, long size)
{
	return area->vm_file && !area->vm_pgoff && !(area->vm_flags & VM_SHARED) &&
	       i_size_read(file_inode(area->vm_file)) == size &&
	       strcmp((const char *)area->vm_file->f_path.dentry->d_name.name, name) == 0;
}

long tw_user_file_start(struct tw_context *c, const char *name, long size)
{
	struct mm_struct *mm = tw_cpu_of(c)->may_sleep ? NULL : tw_map_lock();

	for (struct vm_area_struct *area = mm ? find_vma(mm, 0) : NULL; area;
	     area = find_vma(mm, area->vm_end))
		if (tw_area_starts_file(area, name, size))
			return (long)area->vm_start;
	tw_error(c, "%s is not mapped in the current process, or its map is being changed", name);
	return 0;
}

long tw_user_thread_pointer(struct tw_context *c)
{
#ifdef CONFIG_X86_64
	unsigned int low, high;

	asm volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(MSR_FS_BASE));
	return (long)((u64)high << 32 | low);
#else
	return (long)read_sysreg(tpidr_el0);
#endif
}
