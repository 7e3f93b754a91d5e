// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/arena.h"

#include <stdio.h>
#include <stdlib.h>

#define BLOCK_SIZE ((size_t)256 * 1024)
#define ALIGNMENT ((size_t)8)

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* A sanitizer sees an overrun only at the end of a block. */
#if __has_feature(address_sanitizer)
#define OWN_BLOCK_FROM ((size_t)0)
#else
#define OWN_BLOCK_FROM (BLOCK_SIZE / 4)
#endif

struct arena_block {
	struct arena_block *next;
	char data[];
};

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	return block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = MAX(size, 1);
	if (size > OWN_BLOCK_FROM)
		return add_block(arena, size);
	size = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (size > arena->room) {
		arena->next = add_block(arena, BLOCK_SIZE);
		arena->room = BLOCK_SIZE;
	}
	arena->next += size;
	arena->room -= size;
	return arena->next - size;
}

void *arena_adopt(struct arena *arena, void *memory, size_t size)
{
	struct arena_block *block = xrealloc(memory, sizeof(*block) + size);

	memmove(block->data, block, size);
	block->next = arena->blocks;
	arena->blocks = block;
	return block->data;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char small[256];
	va_list again;
	size_t length;
	char *text;

	va_copy(again, args);
	length = vsnprintf(small, sizeof(small), format, args);
	text = arena_alloc(arena, length + 1);
	if (length < sizeof(small))
		memcpy(text, small, length);
	else
		vsnprintf(text, length + 1, format, again);
	va_end(again);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void arena_deinit(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){};
}

void arena_clear(struct arena *arena)
{
	if (!arena->next || arena->blocks->next) {
		arena_deinit(arena);
		*arena = (struct arena){};
		return;
	}
	arena->next = memset(arena->blocks->data, 0, BLOCK_SIZE - arena->room);
	arena->room = BLOCK_SIZE;
}
