/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The vDSO of 32-bit x86 processes, of which staprun has no copy of its own to read. */
#ifndef TW_COMPAT_VDSO_H
#define TW_COMPAT_VDSO_H

#include <asm/vdso.h>
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/shmem_fs.h>

#include "features.h"

/* Any context. Its bytes, if @mm has it; else NULL. */
static inline const void *tw_vdso32(const struct mm_struct *mm, size_t *size)
{
#ifdef CONFIG_X86_64
	const struct vdso_image *vdso = mm->context.vdso_image;

	if (vdso && ((const unsigned char *)vdso->data)[EI_CLASS] == ELFCLASS32) {
		*size = vdso->size;
		return vdso->data;
	}
#endif
	return NULL;
}

/* Process context. A new file with those bytes. */
static inline struct file *tw_vdso32_file(const void *bytes, size_t size)
{
#if TW_HAVE_SHMEM_VMA_FLAGS
	struct file *file = shmem_file_setup("vdso", (loff_t)size, (vma_flags_t){});
#else
	struct file *file = shmem_file_setup("vdso", (loff_t)size, 0);
#endif

	if (IS_ERR(file) || kernel_write(file, bytes, size, &(loff_t){ 0 }) == size)
		return file;
	fput(file);
	return ERR_PTR(-EIO);
}

#endif
