/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How generated C names a user file, and the processes that a probe is for. */
#ifndef TW_SHARED_USER_SITE_H
#define TW_SHARED_USER_SITE_H

/* Read by the translator too. */
#define TW_USER_CALLERS_MAX 8
#define TW_CHECKSUM_START 0xcbf29ce484222325ULL

static inline unsigned long long tw_checksum(unsigned long long sum, const unsigned char *bytes,
					     unsigned long count)
{
	while (count--)
		sum = (sum ^ *bytes++) * 0x100000001b3ULL;
	return sum;
}

/* A file is the one that was compiled for if these bytes of it are the same: its build id, or all. */
struct tw_user_file {
	const char *path;
	long id_offset, id_size, id_sum;
};

/* A handler's c->args, in user code. */
enum {
	TW_USER_BIAS, /* what to add to an address that the file was linked at */
	TW_USER_ENTRY_REGISTERS, /* a struct pt_regs as the function was entered; or 0 */
	TW_USER_IS_PAST_PROLOGUE, /* so the arguments are in those */
	TW_USER_WORDS
};

/* Why an instruction is hooked for a site, other than to run its probes. */
enum tw_point_role {
	TW_POINT_NONE,
	TW_POINT_RETURNS, /* value: the bytes of arguments that it pops */
	TW_POINT_LEAVES, /* it may jump to code whose returns are not known */
	TW_POINT_REPEATS, /* a branch to the site, within one run of it; value: its condition */
	TW_POINT_STARTS_FILE, /* it runs once the loader has finished with the file */
	TW_POINT_THROWS,
	TW_POINT_JUMPS_FAR, /* longjmp() */
};

struct tw_user_point {
	enum tw_point_role role;
	unsigned int value;
	long offset, address; /* in the file, and as linked */
	struct tw_user_file file; /* with no path: the site's */
};

struct tw_user_scope {
	const char *program; /* NULL: any */
	long pid; /* 0: any, or with -c or -x the target and its descendants */
};

#endif
