/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For embedded C's own functions, which are not handed the context. */
#ifndef TW_LIB_RUNNING_H
#define TW_LIB_RUNNING_H

/* Handler context only. */
struct tw_context *tw_running_context(void);

#endif
