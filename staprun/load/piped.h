/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The far end of stap --remote, as common/remote_protocol.h describes it. */
#ifndef TW_STAPRUN_LOAD_PIPED_H
#define TW_STAPRUN_LOAD_PIPED_H

#include "common/strbuf.h"

/* Greets, and takes the module. After that, losing stap ends the session as SIGTERM does. */
bool piped_receive(struct strbuf *image);

#endif
