// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/instruction.h"

#include "arch/arch.h"

const char *instruction_refusal(const struct user_elf *file, uint64_t address)
{
	unsigned char code[TW_CODE_ROOM] = {};
	uint64_t room = 0;
	const unsigned char *bytes = user_elf_bytes(file, address, &room);

	if (!bytes || !user_elf_is_code(file, address))
		return "there is no code at that address";
	memcpy(code, bytes, MIN(room, sizeof(code)));
	return instruction_set_of(file->header.e_machine)->instruction_refusal(code, address);
}
