// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/arch.h"

#include <sys/utsname.h>

extern const struct arch arch_x86_64, arch_arm64;

static const struct arch *const architectures[] = { &arch_x86_64, &arch_arm64 };

const struct arch *arch_at(size_t index)
{
	return index < ARRAY_SIZE(architectures) ? architectures[index] : NULL;
}

const struct arch *arch_find(const char *name)
{
	for (size_t i = 0; arch_at(i); i++)
		if (streq(arch_at(i)->name, name) || streq(arch_at(i)->machine, name))
			return arch_at(i);
	return NULL;
}

const struct arch *arch_of_host(void)
{
	struct utsname host;

	uname(&host);
	return arch_find(host.machine);
}

const struct instruction_set *instruction_set_of(unsigned machine)
{
	for (size_t i = 0; arch_at(i); i++) {
		const struct arch *arch = arch_at(i);

		if (arch->native->machine == machine)
			return arch->native;
		if (arch->compat && arch->compat->machine == machine)
			return arch->compat;
	}
	return NULL;
}

int register_offset(const struct instruction_set *set, uint64_t number)
{
	for (const struct tw_register *row = set->arch->registers; *row->names; row++)
		if (number <= INT8_MAX &&
		    (int)number == (set == set->arch->native ? row->dwarf : row->dwarf32))
			return row->offset;
	return -1;
}

struct named_register register_named(const struct arch *arch, const char *name)
{
	for (const struct tw_register *row = arch->registers; *row->names; row++)
		for (enum tw_register_part part = 0; part < TW_PARTS; part++)
			if (row->names[part] && streq(row->names[part], name))
				return (struct named_register){
					.kind = REGISTER_GENERAL,
					.position = row->offset,
					.is_second_byte = part == TW_PART_SECOND_BYTE,
				};
	return (struct named_register){ .kind = REGISTER_NONE };
}
