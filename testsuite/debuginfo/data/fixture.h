/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The types of the fixture module. */
#ifndef TW_TESTSUITE_DEBUGINFO_DATA_FIXTURE_H
#define TW_TESTSUITE_DEBUGINFO_DATA_FIXTURE_H

#include <linux/list.h>

#ifdef __clang__
#define PROBED noinline __used __attribute__((optnone))
#else
#define PROBED __attribute__((noipa))
#endif

enum mood { GLOOMY = -3, CALM, MERRY = 40 };

struct pair {
	long first, second;
};

struct record {
	signed char tiny;
	unsigned short level;
	enum mood mood;
	int low : 3;
	unsigned int middle : 9;
	long wide : 40;
	union {
		int as_signed;
		unsigned int as_unsigned;
	};
	struct pair pair;
	short grid[2][3];
	char label[8];
	const char *text;
	struct record *next;
	struct list_head link;
};

long fixture_opaque(long value);
long fixture_second(long value);

#endif
