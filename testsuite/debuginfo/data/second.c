// SPDX-License-Identifier: GPL-2.0-or-later
/* Namesakes of the first file's statics. It is built with DWARF 4, and the first with DWARF 5. */
#include <linux/module.h>

#include "fixture.h"

static int hidden = 200;

static struct flags {
	unsigned char low : 2;
	int high : 12;
} flags = { 3, -1000 };

static PROBED long twin(long other, struct flags *bits)
{
	long kept = fixture_opaque(other + hidden++);

	return kept + fixture_opaque(bits->low); /* late */
}

long fixture_second(long value)
{
	return twin(value, &flags) + 1;
}
