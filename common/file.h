/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files and folders. On failure these return false or NULL with errno set, and print nothing. */
#ifndef TW_COMMON_FILE_H
#define TW_COMMON_FILE_H

#include <sys/types.h>

#include "common/strbuf.h"
#include "common/vec.h"

/* Appends the file to @contents; fails with EFBIG past @limit bytes. */
bool fd_read_all(int fd, struct strbuf *contents, size_t limit);
bool file_read(const char *path, struct strbuf *contents);
char *file_read_text(struct arena *arena, const char *path);

/* Maps a file read-only, for the rest of the program's life. */
const void *file_map(const char *path, size_t *size);

bool fd_write_all(int fd, const void *data, size_t size);
bool file_write(const char *path, const void *data, size_t size);
bool file_write_text(const char *path, const char *text);
bool file_copy(const char *from, const char *to);
bool file_exists(const char *path);
bool is_directory(const char *path);
bool make_directories(const char *path, mode_t mode);
bool remove_tree(const char *path);

/* A new private folder whose path is safe in makefiles and shell commands. */
char *make_temporary_directory(struct arena *arena);

/* The names in a folder, sorted, without those that start with a dot. */
struct strings list_directory(struct arena *arena, const char *path);
char *path_join(struct arena *arena, const char *directory, const char *name);
char *path_directory(struct arena *arena, const char *path);
const char *path_base(const char *path);
char *path_resolve(struct arena *arena, const char *path);

/* Looks in $PATH, unless @name has a slash. */
char *find_program(struct arena *arena, const char *name);

/* For CLEANUP(); ignores a negative descriptor. */
void close_fd(int *fd);

#endif
