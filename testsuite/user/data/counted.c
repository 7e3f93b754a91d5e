// SPDX-License-Identifier: GPL-2.0-or-later
/* A library with thread-local variables. */
__thread long first = 5, calls = 70;

__attribute__((noipa)) static void counted(void)
{
}

void count(int more)
{
	calls += more + first;
	counted();
}
