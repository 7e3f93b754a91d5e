// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/arch.h"

#include <sys/utsname.h>

static const struct arch architectures[] = {
	{ "x86_64", "x86_64", "x86", "CONFIG_X86_64", { 112, 104, 96, 88, 72, 64 }, 6, 80, 152, 8 },
	{ "arm64",
	  "aarch64",
	  "arm64",
	  "CONFIG_ARM64",
	  { 0, 8, 16, 24, 32, 40, 48, 56 },
	  8,
	  0,
	  248,
	  0 },
};

const struct arch *arch_at(size_t index)
{
	return index < ARRAY_SIZE(architectures) ? &architectures[index] : NULL;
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
