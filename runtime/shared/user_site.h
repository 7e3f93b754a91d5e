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

struct tw_user_scope {
	const char *program; /* NULL: any */
	long pid; /* 0: any, or with -c or -x the target and its descendants */
};

#endif
