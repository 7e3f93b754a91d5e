/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libFuzzer, or replay.c, calls; and what the targets share. */
#ifndef TW_TESTSUITE_FUZZ_TARGET_H
#define TW_TESTSUITE_FUZZ_TARGET_H

#include <stdio.h>
#include <stdlib.h>

#include "common/arena.h"

/* Returns 0, or -1 to keep the input out of the corpus. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold for every input. */
#define REQUIRE(condition)                                                              \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

struct input {
	const uint8_t *data;
	size_t size;
};

/* Past the input's end there are zeros. */
static inline void input_take(struct input *input, void *to, size_t size)
{
	size_t taken = MIN(size, input->size);

	memset(to, 0, size);
	if (taken)
		memcpy(to, input->data, taken);
	input->data += taken;
	input->size -= taken;
}

static inline uint64_t input_number(struct input *input, size_t size)
{
	uint64_t number = 0;

	input_take(input, &number, size);
	return number;
}

/* Up to the next NUL. */
static inline const char *input_text(struct input *input, struct arena *arena)
{
	size_t length = input->size ? strnlen((const char *)input->data, input->size) : 0;
	char *text = arena_alloc(arena, length + 1);

	input_take(input, text, length + 1);
	return text;
}

#endif
