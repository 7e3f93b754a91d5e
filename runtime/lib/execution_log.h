/* SPDX-License-Identifier: GPL-2.0-or-later */
/* -DSTP_EXECTRACE: each statement's place goes to the kernel's log. Handler context. */
#ifndef TW_LIB_EXECUTION_LOG_H
#define TW_LIB_EXECUTION_LOG_H

#include "script/descriptor.h"

extern const struct tw_source tw_execution_log_source;

void tw_log_execution(struct tw_context *c, const char *place);

#endif
