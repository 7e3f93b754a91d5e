/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks into an ELF file that is held in memory. */
#ifndef TW_COMMON_ELF_IMAGE_H
#define TW_COMMON_ELF_IMAGE_H

#include "common/vec.h"

struct elf_section {
	char *data; /* inside the image */
	size_t size;
	uint64_t address;
};

bool elf_image_section(const void *image, size_t size, const char *name, struct elf_section *found);

/* The bytes that are loaded at @address, and how many follow in their section; or NULL. */
const void *elf_image_at(const void *image, size_t size, uint64_t address, size_t *available);

/* The names of the symbols that it uses and does not define, in its symbol table's order. */
struct strings elf_image_imports(struct arena *arena, const void *image, size_t size);

/* The GNU build id among raw notes, in hexadecimal; or NULL. */
const char *elf_notes_build_id(struct arena *arena, const void *notes, size_t size);

#endif
