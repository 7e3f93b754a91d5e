/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many callers a .callee probe can check. The translator and the runtime share this. */
#ifndef TW_SHARED_CALLERS_H
#define TW_SHARED_CALLERS_H

#define TW_CALLERS_MAX 16

#endif
