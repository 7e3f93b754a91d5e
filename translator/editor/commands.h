/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --format, --doc, --dump-reference, --complete and --language-server. */
#ifndef TW_EDITOR_COMMANDS_H
#define TW_EDITOR_COMMANDS_H

#include "driver/options.h"

/* Returns the exit status. */
int editor_answer(struct options *options);

#endif
