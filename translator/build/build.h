/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From generated C to a module. */
#ifndef TW_BUILD_BUILD_H
#define TW_BUILD_BUILD_H

#include "debuginfo/debuginfo.h"

struct build {
	struct arena *arena;
	struct kernel *kernel;
	struct debuginfo *debuginfo;
	struct cache *cache;
	const char *directory; /* empty, private, and safe to name in a makefile */
	const char *runtime; /* the runtime's sources */
	bool plain_kbuild; /* take no short cut */
	bool debugs; /* keep debug information, and what the compiler's steps make */
	int verbosity;
	const char *answers; /* of the feature tests; build_module() finds them */
};

/* Gives the module under MODULE_PLACEHOLDER, and in *key a digest of all that went into it. */
bool build_module(struct build *build, const char *code, struct strbuf *module, const char **key);

#endif
