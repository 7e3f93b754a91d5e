// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/instruction.h"

#include "arch/arch.h"

const char *instruction_refusal(const struct user_elf *file, uint64_t address)
{
	unsigned char code[ARCH_INSTRUCTION_ROOM] = {};
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);
	uint64_t offset;

	if (!user_elf_is_code(file, address) || !user_elf_offset(file, address, &offset) ||
	    offset >= size)
		return "there is no code at that address";
	memcpy(code, bytes + offset, MIN(size - offset, sizeof(code)));
	return instruction_set_of(file->header.e_machine)->instruction_refusal(code, address);
}
