// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/source_name.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Or its header would declare basename() in its own way. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define COPY_SUFFIXES                                                                     \
	"+(.@(isra|constprop|part|lto_priv|llvm|localalias|__uniq|specialized).+([0-9])|" \
	".cold?(.+([0-9]))|.localalias|.abi0)"

char *source_name(struct arena *arena, const char *symbol)
{
	char *name = arena_strdup(arena, symbol), *demangled, *dot = name;

	while ((dot = strchr(dot + !!*dot, '.')))
		if (!fnmatch(COPY_SUFFIXES, dot, FNM_EXTMATCH))
			*dot = '\0';
	/* Rust's older names are valid C++ ones too. */
	demangled = rust_demangle(name, 0) ?: cplus_demangle_v3(name, DMGL_ANSI);
	if (demangled)
		name = arena_strdup(arena, demangled);
	free(demangled);
	return name;
}
