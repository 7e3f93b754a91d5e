/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For embedded C's own functions, which are not handed the context. */
#ifndef TW_LIB_RUNNING_H
#define TW_LIB_RUNNING_H

/* Handler context only. */
struct tw_context *tw_running_context(void);

/* Fills in the part of the context that only a script's own C reads. Handler context. */
void tw_enter_embedded(struct tw_context *c);

#endif
