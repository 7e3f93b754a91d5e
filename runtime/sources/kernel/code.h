/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Probes on the code of the kernel and of its modules. */
#ifndef TW_SOURCES_KERNEL_CODE_H
#define TW_SOURCES_KERNEL_CODE_H

#include "entry_arguments.h"
#include "site.h"

extern const struct tw_source tw_code_source;

_Bool tw_code_suits_ftrace(const struct tw_code_site *site);

#endif
