/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An output file, or a numbered series of them. The first failure is reported, and ends the writing. */
#ifndef TW_COMMON_OUTPUT_FILE_H
#define TW_COMMON_OUTPUT_FILE_H

#include "common/output_options.h"

struct output_file {
	const char *pattern; /* NULL: the standard output */
	const char *suffix;
	uint64_t limit, written, dropped;
	bool may_stall; /* it is a pipe or a socket */
	bool has_begun;
	unsigned kept, number, name_count;
	char *name;
	char **names; /* of the files that are kept, the oldest first */
	int fd;
	int error;
};

/* The name is @pattern with its strftime conversions, @suffix, and ".NUMBER" in a series, which goes on after its last part. */
bool output_file_open(struct output_file *file, const struct output_options *options,
		      const char *pattern, const char *suffix);

/* Only now is an old file emptied, or the oldest part removed. The first write does this too. */
void output_file_begin(struct output_file *file);
void output_file_write(struct output_file *file, const void *data, size_t size);

/* Goes on in the next file at the limit, between lines where it can. */
void output_file_write_lines(struct output_file *file, const char *text, size_t size);
void output_file_switch(struct output_file *file);

/* Accepts one that is zeroed. */
void output_file_close(struct output_file *file);

#endif
