// SPDX-License-Identifier: GPL-2.0-or-later
/* x86-64: calls from code that is made at run time, and from before an instruction that cannot be probed. */
#include <string.h>
#include <sys/mman.h>

#include "apart.h"

APART long helper(long x)
{
	return x + 1;
}

APART long unknown(long x)
{
	return x + 1;
}

long (*volatile to_helper)(long) = unknown;

APART long by_tail_call(long x)
{
	return helper(x);
}

APART long by_pointer(long x)
{
	return to_helper(x);
}

long call_before_padding(long x, long (*function)(long));
__asm__("call_before_padding: push %rax; call *%rsi; .byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0; pop %rdx; ret");

int main(void)
{
	static const char code[] = "\x50\xff\xd6\x5a\xc3"; /* the same, with no padding */
	long (*made)(long, long (*)(long)) = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
						  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(made, code, sizeof(code));
	return made(1, by_tail_call) + made(2, by_pointer) + made(3, by_pointer) +
		       call_before_padding(4, by_pointer) !=
	       14;
}
