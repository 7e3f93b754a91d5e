/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that a process gives its generated code, in /tmp/perf-PID.map. When a line names code that
 * already had a name, a new generation begins; a frame is named as in its own.
 */
#ifndef TW_STAPRUN_USER_PERF_MAP_H
#define TW_STAPRUN_USER_PERF_MAP_H

#include <sys/types.h>

#include "common/strbuf.h"
#include "common/table.h"

struct perf_map {
	struct arena arena;
	const char *name;
	int process; /* its folder in /proc; -1 once it has gone */
	int folder; /* its /tmp, for as long as it lives */
	uid_t owner;
	off_t size_read;
	struct strbuf unfinished; /* line */
	struct table pages; /* the lines that touch each */
	unsigned generation;
	bool has_been_read;
};

/* @path is as the process knows it. The file need not be there yet. */
void perf_map_open(struct perf_map *map, pid_t pid, const char *path);
void perf_map_close(struct perf_map *map);

/* Reads what has been added. Returns whether a new generation has begun. */
bool perf_map_follow(struct perf_map *map);

/* NULL if no line has the address. */
const char *perf_map_name(const struct perf_map *map, uint64_t address, unsigned generation);

#endif
