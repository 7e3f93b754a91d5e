// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/util.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

bool complain(const char *format, ...)
{
	va_list args;

	flockfile(stderr);
	fprintf(stderr, "%s: ", program_invocation_short_name);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	funlockfile(stderr);
	return false;
}

static void *checked(void *memory)
{
	if (!memory) {
		complain("out of memory");
		exit(1);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *memory, size_t size)
{
	return checked(realloc(memory, size ?: 1));
}

bool parse_number(const char *text, int64_t *number)
{
	const char *digits = text + (text[0] == '-' || text[0] == '+');
	char *end;

	/* Only newer C libraries read binary. */
	if (!isdigit((unsigned char)digits[0]) || tolower((unsigned char)digits[1]) == 'b')
		return false;
	errno = 0;
	*number = text[0] == '-' ? strtoll(text, &end, 0) : (int64_t)strtoull(text, &end, 0);
	return !errno && !*end;
}

bool wants_colour(const char *when)
{
	if (when && !streq(when, "auto"))
		return streq(when, "always");
	return isatty(STDERR_FILENO) && !getenv("NO_COLOR") &&
	       !streq(getenv("TERM") ?: "dumb", "dumb");
}

bool is_identifier(const char *text)
{
	if (!*text || isdigit((unsigned char)*text))
		return false;
	while (isalnum((unsigned char)*text) || *text == '_')
		text++;
	return !*text;
}

double monotonic_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
