/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The name and the signature of a module that has been built. */
#ifndef TW_BUILD_IDENTITY_H
#define TW_BUILD_IDENTITY_H

#include "common/strbuf.h"

struct identity {
	const char *name; /* NULL: module_identify() chooses one */
	const char *signing_database; /* NULL: no signing; "": the default */
	bool runs_now;
};

/* @key is build_module()'s. */
bool module_identify(struct arena *arena, struct strbuf *module, const char *key,
		     struct identity *identity);

#endif
