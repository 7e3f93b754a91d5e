/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways in which kernels differ. runtime/compat/ reads each answer as TW_HAVE_name. */
#ifndef TW_BUILD_FEATURE_TABLE_H
#define TW_BUILD_FEATURE_TABLE_H

/* Test the thing that is used, and not another that came in the same release. A row has one test. */
struct feature {
	const char *name;

	/* The kernel exports this to modules. */
	const char *export;

	/* This structure has this member: by BTF, or else by compiling. */
	const char *structure, *member;

	/* These statements compile. */
	const char *statements;

	const char *header; /* what a compile test includes */
};

/* Ends with an empty row. */
extern const struct feature feature_table[];

#endif
