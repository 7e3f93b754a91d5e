/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A setuid staprun splits in two before it reads its arguments. The broker keeps root, and does
 * only what trust.h allows; the rest of staprun has the caller's rights for good. Without setuid
 * there is no broker, and the requests below are the plain calls of kernel_calls.h.
 */
#ifndef TW_STAPRUN_LOAD_BROKER_H
#define TW_STAPRUN_LOAD_BROKER_H

#include "common/strbuf.h"

bool broker_start(void);

bool broker_load(struct arena *arena, struct strbuf *image, const char *path);
int broker_open_control(struct arena *arena, const char *name);
bool broker_unload(const char *name);

/* For tidying up, where another staprun may be first. */
bool broker_try_unload(const char *name);

/* Whether the broker would refuse us this module. */
bool is_another_users(struct arena *arena, const char *name);

#endif
