// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/relocations.h"

void read_relocations(const struct user_elf *file, const char *section, struct relocations *found)
{
	GElf_Shdr header = {}, symbols_header;
	Elf_Data *data = elf_getdata(user_elf_section(file, section, &header), NULL);
	Elf_Scn *symbols = elf_getscn(file->elf, header.sh_link);
	GElf_Rela entry;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(symbols, &symbols_header))
		return;
	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		int number = (int)GELF_R_SYM(entry.r_info);

		if (gelf_getsym(elf_getdata(symbols, NULL), number, &symbol))
			vec_push(
				file->arena, found,
				(struct relocation){
					.slot = entry.r_offset,
					.type = GELF_R_TYPE(entry.r_info),
					.name = elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name) ?:
							"",
					.is_own = !number || symbol.st_shndx != SHN_UNDEF,
					.value = symbol.st_value + entry.r_addend });
	}
}
