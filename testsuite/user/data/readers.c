// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands inspect() values whose bytes are known. */
#include <uchar.h>

struct values {
	long wide;
	char text[16];
	char16_t utf16[4];
	char32_t utf32[4], invalid[2];
};

__attribute__((noipa)) void inspect(struct values *values)
{
}

int main(void)
{
	struct values values = { -2, "a\"b\\\n\1\0z", u"é😀", U"é😀", { 0x110000 } };

	inspect(&values);
	return 0;
}
