/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How code.c hooks the site that stands for every function. It has weak ones of these, which refuse. */
#ifndef TW_SOURCES_KERNEL_FOLLOWED_SITE_H
#define TW_SOURCES_KERNEL_FOLLOWED_SITE_H

#include "returns.h"

/* Process context. The first two return 0 or tw_refuse()'s error. */
int tw_followed_prepare(const struct tw_code_site *site);
int tw_followed_attach(const struct tw_return_hook *returns);
void tw_followed_detach(void);

#endif
