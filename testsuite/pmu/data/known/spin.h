/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A loop of two instructions a round. */
#ifndef TW_TESTSUITE_PMU_DATA_KNOWN_SPIN_H
#define TW_TESTSUITE_PMU_DATA_KNOWN_SPIN_H

#ifdef __aarch64__
#define SPIN(rounds) \
	__asm__ volatile("mov x9, %0\n1: subs x9, x9, #1\n\tb.ne 1b" : : "i"(rounds) : "x9", "cc")
#else
#define SPIN(rounds) \
	__asm__ volatile("mov %0, %%ecx\n1: dec %%ecx\n\tjnz 1b" : : "i"(rounds) : "ecx", "cc")
#endif

#endif
