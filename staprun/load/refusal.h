/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why the kernel would not load a module, and what to do about it. */
#ifndef TW_STAPRUN_LOAD_REFUSAL_H
#define TW_STAPRUN_LOAD_REFUSAL_H

#include "common/strbuf.h"

#define REHEARSE "; stap --vm runs the script in a guest instead"

/* A descriptor for what the kernel logs from now on; or -1. */
int kernel_log_open(void);

/* @error is from init_module(). Returns false. */
bool explain_refusal(struct arena *arena, const struct strbuf *image, const char *path, int error,
		     int log);

#endif
