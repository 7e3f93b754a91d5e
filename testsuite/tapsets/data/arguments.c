// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives the script known arguments and memory, and shows it what they became. */
#include <uchar.h>

struct values {
	long wide[4];
	char text[3][8];
	char16_t utf16[2];
	char32_t utf32[2];
};

__attribute__((noipa)) void show(long a, long b, long c, long d, long e, long f)
{
}

__attribute__((noipa)) void change(long a, long b, long c, long d, long e, long f)
{
	show(a, b, c, d, e, f);
}

__attribute__((noipa)) void inspect(struct values *values)
{
}

int main(void)
{
	struct values values = { { -2, -2, -2, -2 }, { "word", "word", "word" }, u"é", U"é" };

	change(-2, 0, 0, 0, 0, 0);
	change(0, 0, 0, 0, 0, 0);
	inspect(&values);
	return 0;
}
