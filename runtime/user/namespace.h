/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ids as the namespaces of --target-namespace, or else staprun's, see them. Inside a handler. */
#ifndef TW_USER_NAMESPACE_H
#define TW_USER_NAMESPACE_H

#include "script/context.h"

/* For the address of a struct pid; 0 if that namespace cannot see it. */
long tw_namespace_pid(struct tw_context *c, long pid);

long tw_namespace_uid(long id);
long tw_namespace_gid(long id);

#endif
