// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/elf_image.h"

#include <gelf.h>

#include "common/digest.h"

static void close_elf(Elf **elf)
{
	elf_end(*elf);
}

static Elf *open_elf(const void *image, size_t size)
{
	elf_version(EV_CURRENT);
	return elf_memory((char *)image, size);
}

static bool has_bytes(Elf_Scn *section, GElf_Shdr *header, size_t size)
{
	return gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
	       header->sh_offset <= size && header->sh_size <= size - header->sh_offset;
}

bool elf_image_section(const void *image, size_t size, const char *name, struct elf_section *found)
{
	Elf *elf CLEANUP(close_elf) = open_elf(image, size);
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!has_bytes(section, &header, size) ||
		    !streq(elf_strptr(elf, names, header.sh_name) ?: "", name))
			continue;
		*found = (struct elf_section){ .data = (char *)image + header.sh_offset,
					       .size = header.sh_size,
					       .address = header.sh_addr };
		return true;
	}
	return false;
}

const void *elf_image_at(const void *image, size_t size, uint64_t address, size_t *available)
{
	Elf *elf CLEANUP(close_elf) = open_elf(image, size);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		if (!has_bytes(section, &header, size) || !(header.sh_flags & SHF_ALLOC) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		*available = header.sh_size - (address - header.sh_addr);
		return (const char *)image + header.sh_offset + (address - header.sh_addr);
	}
	return NULL;
}

struct strings elf_image_imports(struct arena *arena, const void *image, size_t size)
{
	Elf *elf CLEANUP(close_elf) = open_elf(image, size);
	struct strings names = {};
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (symbol.st_shndx == SHN_UNDEF && name && *name)
				vec_push(arena, &names, arena_strdup(arena, name));
		}
	}
	return names;
}

const char *elf_notes_build_id(struct arena *arena, const void *notes, size_t size)
{
	Elf64_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		const char *name = (const char *)notes + at + sizeof(note);
		size_t name_room;

		memcpy(&note, name - sizeof(note), sizeof(note));
		name_room = ((size_t)note.n_namesz + 3) & ~(size_t)3;
		at += sizeof(note) + name_room + (((size_t)note.n_descsz + 3) & ~(size_t)3);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(name, "GNU", 4))
			return hexadecimal(arena, name + name_room, note.n_descsz);
	}
	return NULL;
}
