/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for contents. They guard against accidents, not against an adversary. */
#ifndef TW_COMMON_DIGEST_H
#define TW_COMMON_DIGEST_H

#include "common/arena.h"

/* 32 hexadecimal digits. */
char *digest(struct arena *arena, const void *data, size_t size);
char *digest_text(struct arena *arena, const char *text);
char *hexadecimal(struct arena *arena, const void *data, size_t size);

#endif
