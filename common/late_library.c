// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/late_library.h"

#include "common/util.h"

void *late_library_load(const char *soname)
{
	void *library = dlopen(soname, RTLD_LAZY);

	if (!library)
		complain("cannot load a library that this needs: %s", dlerror());
	return library;
}
