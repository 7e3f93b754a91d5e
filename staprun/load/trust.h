/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a setuid staprun does for a caller who is not root. These run as root, in the broker, take
 * nothing on trust from the caller, and complain when they refuse.
 */
#ifndef TW_STAPRUN_LOAD_TRUST_H
#define TW_STAPRUN_LOAD_TRUST_H

#include <sys/types.h>

#include "common/strbuf.h"

#define TRUST_DATABASE "/etc/tapwright/trust"
#define TRUST_GROUP "stapusr"

bool trust_admits_caller(void);

/* Loads exactly @image, if an approved certificate signed it, and marks it as @caller's. */
bool trust_load(struct arena *arena, struct strbuf *image, uid_t caller);
bool trust_owns(struct arena *arena, const char *name, uid_t caller);

#endif
