/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Libraries that few runs need. libarchive and libmicrohttpd bring in two dozen more, which would
 * take longer to load than the rest of a short run.
 */
#ifndef TW_COMMON_LATE_LIBRARY_H
#define TW_COMMON_LATE_LIBRARY_H

#include <dlfcn.h>

/* For good. Complains and returns NULL if it fails. */
void *late_library_load(const char *soname);

#define LATE_CALL(library, function, ...) \
	((typeof(&function))dlsym(library, #function))(__VA_ARGS__)

#endif
