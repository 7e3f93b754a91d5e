/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What embedded C can use with no kernel header. The translator defines STAP_RETURN for each type. */
#ifndef TW_SCRIPT_EMBEDDED_H
#define TW_SCRIPT_EMBEDDED_H

#include "output.h"

#ifdef TW_GENERATED

/* The error that abort() raises. It passes every catch, and is not reported. */
static const char tw_aborted[] __attribute__((__unused__)) = "aborted";

#define CONTEXT c
#define STAP_RETVALUE tw_result

#define STAP_ERROR(...)                   \
	do {                              \
		tw_error(c, __VA_ARGS__); \
		goto out;                 \
	} while (0)

#define STAP_PRINTF(...) tw_output_printf(c, TW_RECORD_TEXT, __VA_ARGS__)

#define STAP_NEXT                \
	do {                     \
		c->try_next = 1; \
		goto out;        \
	} while (0)

#define TW_RETURN_LONG(value)            \
	do {                             \
		STAP_RETVALUE = (value); \
		goto out;                \
	} while (0)

#define TW_RETURN_STRING(value)                      \
	do {                                         \
		tw_string_set(STAP_RETVALUE, value); \
		goto out;                            \
	} while (0)

#define TW_RETURN_NOTHING() goto out

#endif

#endif
