/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a host needs to build modules for a kernel, and to load them. */
#ifndef TW_DEPLOY_PREREQUISITES_H
#define TW_DEPLOY_PREREQUISITES_H

#include "debuginfo/debuginfo.h"

enum standing { PREREQUISITE_MET, PREREQUISITE_NOTED, PREREQUISITE_LACKING };
enum package_manager { PACKAGES_APT, PACKAGES_DNF, PACKAGE_MANAGERS };

struct prerequisite {
	const char *name;
	enum standing standing;
	const char *detail;
	const char *packages[PACKAGE_MANAGERS]; /* the one that gives it; or NULL */
};

struct prerequisites VEC_OF(struct prerequisite);

/* Loading is looked into only for the running kernel. */
struct prerequisites check_prerequisites(struct debuginfo *info, bool wants_dwarf);

#endif
