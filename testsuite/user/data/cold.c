// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes on pointers to pages that it has not touched. The gaps defeat the kernel's reading ahead. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "apart.h"

enum { GAP = 1 << 18 };

static const struct {
	char gap[GAP];
	int number;
	char text[32];
} cold[] = { { .number = 42 },	       { .text = "second" },
	     { .text = "/dev/zero" },  { .text = "/dev/full" },
	     { .text = "/bin/true" },  { .text = "argument" },
	     { .text = "never read" }, {} };

APART int use(const int *number, const char *const *text, const char *nothing)
{
	__asm__ volatile("" : : "r"(number), "r"(text), "r"(nothing) : "memory");
	return 0;
}

int main(void)
{
	const char *text = cold[1].text, *arguments[] = { "first", cold[5].text, NULL };

	use(&cold[0].number, &text,
	    mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	close(open(cold[2].text, O_RDONLY));
	close(open(cold[3].text, O_WRONLY));
	(void)access(cold[6].text, -1);
	execv(cold[4].text, (char *const *)arguments);
	return 1;
}
