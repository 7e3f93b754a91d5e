/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that is freed all at once. A zeroed arena is empty; allocations are zeroed. */
#ifndef TW_COMMON_ARENA_H
#define TW_COMMON_ARENA_H

#include <stdarg.h>

#include "common/util.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;
};

void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);

/* Takes over memory from malloc(), with no second copy of it, and returns its new place. */
void *arena_adopt(struct arena *arena, void *memory, size_t size);

char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);
void arena_deinit(struct arena *arena);

/* Frees all that was allocated, and is quick if that was little. */
void arena_clear(struct arena *arena);

/* arena_new(arena, struct point, .x = 1) */
#define arena_new(arena, type, ...) \
	((type *)arena_copy(arena, &(type){ __VA_ARGS__ }, sizeof(type)))

#endif
