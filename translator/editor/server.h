/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --language-server. */
#ifndef TW_EDITOR_SERVER_H
#define TW_EDITOR_SERVER_H

#include "driver/options.h"

/* Until the editor says to exit, or goes. Returns the exit status. */
int serve(struct options *options);

#endif
