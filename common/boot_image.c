// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/boot_image.h"

#include <elf.h>

#include "common/elf_image.h"
#include "common/unpack.h"

/* In the x86 boot protocol's header, and in zboot's. */
enum { BOOT_SETUP_SECTORS = 0x1f1, BOOT_MAGIC = 0x202, BOOT_PAYLOAD = 0x248, BOOT_SECTOR = 512 };
enum { ZBOOT_MAGIC = 4, ZBOOT_PAYLOAD = 8 };
enum { GZIP_MAGIC = 0x1f, APPENDED_SIZE = 4, PAGE_BYTES = 4096 };

struct payload {
	uint32_t offset, size;
};

static bool has_magic(const struct strbuf *file, size_t at, const char *magic)
{
	return file->length > BOOT_PAYLOAD + sizeof(struct payload) &&
	       !memcmp(file->data + at, magic, strlen(magic));
}

bool boot_image_is_zboot(const struct strbuf *file)
{
	return has_magic(file, 0, "MZ") && has_magic(file, ZBOOT_MAGIC, "zimg");
}

void boot_image_unpack(const struct strbuf *file, struct strbuf *kernel)
{
	struct payload payload = { .size = file->length };
	bool is_bzimage = has_magic(file, BOOT_MAGIC, "HdrS");

	if (is_bzimage) {
		memcpy(&payload, file->data + BOOT_PAYLOAD, sizeof(payload));
		payload.offset += ((unsigned char)file->data[BOOT_SETUP_SECTORS] + 1) * BOOT_SECTOR;
	} else if (boot_image_is_zboot(file)) {
		memcpy(&payload, file->data + ZBOOT_PAYLOAD, sizeof(payload));
	}
	if ((uint64_t)payload.offset + payload.size > file->length)
		return;
	/* kbuild appends the size to all but gzip, and a decompressor takes that for damage. */
	if (is_bzimage && payload.size > APPENDED_SIZE && file->data[payload.offset] != GZIP_MAGIC)
		payload.size -= APPENDED_SIZE;
	unpack(file->data + payload.offset, payload.size, kernel);
}

const char *boot_image_build_id(struct arena *arena, const struct strbuf *kernel)
{
	static const struct {
		Elf64_Nhdr header;
		char name[4];
	} wanted = { { .n_namesz = 4, .n_descsz = 20, .n_type = NT_GNU_BUILD_ID }, "GNU" };
	const char *end = strbuf_text(kernel) + kernel->length;
	struct elf_section notes;

	if (elf_image_section(kernel->data, kernel->length, ".notes", &notes))
		return elf_notes_build_id(arena, notes.data, notes.size);
	for (const char *at = strbuf_text(kernel);
	     (at = memmem(at, end - at, &wanted, sizeof(wanted))); at++) {
		/* Each vDSO is a whole ELF file, with its own id in its first page. */
		if (memcmp(at - (at - kernel->data) % PAGE_BYTES, ELFMAG, SELFMAG) != 0)
			return elf_notes_build_id(
				arena, at,
				MIN((size_t)(end - at), sizeof(wanted) + wanted.header.n_descsz));
	}
	return NULL;
}
