/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A function that keeps its name, its arguments and its calls. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif
