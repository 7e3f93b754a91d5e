/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The vDSO of 32-bit x86 processes, of which staprun has no copy of its own to read. */
#ifndef TW_COMPAT_VDSO_H
#define TW_COMPAT_VDSO_H

#include <asm/vdso.h>
#include <linux/elf.h>
#include <linux/mm_types.h>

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

#endif
