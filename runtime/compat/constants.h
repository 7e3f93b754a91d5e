/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls' flags that an older kernel's headers lack. Their values never change. */
#ifndef TW_COMPAT_CONSTANTS_H
#define TW_COMPAT_CONSTANTS_H

#include <uapi/linux/close_range.h>

#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC (1U << 2)
#endif

#endif
