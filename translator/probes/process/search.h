/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From process(...) and .library(...) to files. */
#ifndef TW_PROBES_PROCESS_SEARCH_H
#define TW_PROBES_PROCESS_SEARCH_H

#include "probes/process/program.h"

/* The start of every pattern whose probes are in a file. */
#define IN_PROGRAM "process{,(string),(number)}{,.library(string)}"

/* The files that @point is about. If there are none, an error has been recorded. */
struct probed_files find_probed_files(struct probe_context *context,
				      const struct probe_point *point);

/* The libraries that a program is linked with, and theirs, found as its loader would find them. */
struct program_files find_libraries(struct probe_context *context, struct program_file *program);

/* The probed file, and those that its processes are known to have beside it. */
struct program_files find_neighbours(struct probe_context *context,
				     const struct probed_file *probed);

/* The root folder of the programs that a guest of another architecture has over ours; or NULL. */
const char *foreign_root(struct probe_context *context);

/* From --sysenv, or else our own environment; or NULL. */
const char *target_variable(struct probe_context *context, const char *name);

/* A path with no symbolic link in it, as a process whose root folder is @root sees it; or NULL. */
const char *resolve_under(struct arena *arena, const char *root, const char *path);

/* The file that a running process has at @address, and the address that it was linked at there. */
struct program_file *find_mapped_file(struct probe_context *context, int64_t pid,
				      uint64_t *address);

/* The program or library that the last argument of @cast or @var names; NULL if there is none. */
const struct code_file *process_code_file(struct probe_context *context, const char *path);

#endif
