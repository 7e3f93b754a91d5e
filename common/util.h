/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small helpers that every program uses. */
#ifndef TW_COMMON_UTIL_H
#define TW_COMMON_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What some editors put at the start of a UTF-8 file. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define STRINGIFY_AS_IS(text) #text
#define STRINGIFY(macro) STRINGIFY_AS_IS(macro)
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define UNUSED __attribute__((unused))
#define fallthrough __attribute__((__fallthrough__))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* How much of a shell pattern comes before its first wildcard, brace or escape. */
static inline size_t pattern_literal_length(const char *pattern)
{
	return strcspn(pattern, "*?[{\\");
}

static inline bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && streq(text + length - tail, suffix);
}

/* Prints "PROGRAM: message" on standard error, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* These end the program with a message when memory runs out. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));

/* Accepts a whole decimal, octal or hexadecimal number and nothing else. */
bool parse_number(const char *text, int64_t *number);

/* For the standard error. @when is "always" or "never"; anything else leaves it to the terminal. */
bool wants_colour(const char *when);

static inline uint64_t round_up(uint64_t size, uint64_t alignment)
{
	return alignment > 1 ? (size + alignment - 1) / alignment * alignment : size;
}

bool is_identifier(const char *text);
double monotonic_seconds(void);

#endif
