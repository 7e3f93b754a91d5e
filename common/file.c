// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLAIN_PATH_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

bool fd_read_all(int fd, struct strbuf *contents, size_t limit)
{
	char block[65536];
	ssize_t got;

	while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0) {
		strbuf_add(contents, block, got);
		if (contents->length > limit) {
			errno = EFBIG;
			return false;
		}
	}
	return got == 0;
}

bool file_read(const char *path, struct strbuf *contents)
{
	int fd CLEANUP(close_fd) = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && fd_read_all(fd, contents, (size_t)1 << 30);
}

char *file_read_text(struct arena *arena, const char *path)
{
	STRBUF(contents);

	return file_read(path, &contents) ? strbuf_finish(&contents, arena) : NULL;
}

const void *file_map(const char *path, size_t *size)
{
	int fd CLEANUP(close_fd) = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	void *data;

	if (fd < 0 || fstat(fd, &status))
		return NULL;
	*size = status.st_size;
	data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
	return data == MAP_FAILED ? NULL : data;
}

bool fd_write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (written < 0)
			return false;
		at += written;
		size -= written;
	}
	return true;
}

bool file_write(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd >= 0 && !fd_write_all(fd, data, size))
		close_fd(&fd);
	/* A network's file system may say only now that it is full. */
	return fd >= 0 && !close(fd);
}

bool file_write_text(const char *path, const char *text)
{
	return file_write(path, text, strlen(text));
}

bool file_copy(const char *from, const char *to)
{
	STRBUF(contents);

	return file_read(from, &contents) && file_write(to, contents.data, contents.length);
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool make_directories(const char *path, mode_t mode)
{
	STRBUF(partial);

	if (is_directory(path))
		return true;
	for (const char *at = path; *at; at++) {
		strbuf_putc(&partial, *at);
		if ((at[1] == '/' || !at[1]) && mkdir(partial.data, mode) && errno != EEXIST)
			return false;
	}
	errno = ENOTDIR;
	return is_directory(path);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			struct FTW *walk UNUSED)
{
	return remove(path);
}

bool remove_tree(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

char *make_temporary_directory(struct arena *arena)
{
	const char *base = path_resolve(arena, secure_getenv("TMPDIR") ?: "/tmp");

	/* kbuild cannot quote, and a socket's path is short. */
	if (!base || base[strspn(base, PLAIN_PATH_BYTES)] || strlen(base) > 70)
		base = "/tmp";
	return mkdtemp(path_join(arena, base, "stapXXXXXX"));
}

struct strings list_directory(struct arena *arena, const char *path)
{
	DIR *directory = opendir(path);
	struct strings names = {};

	if (!directory)
		return names;
	for (struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			vec_push(arena, &names, arena_strdup(arena, entry->d_name));
	closedir(directory);
	strings_sort(&names);
	return names;
}

char *path_join(struct arena *arena, const char *directory, const char *name)
{
	return arena_printf(arena, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);
}

char *path_directory(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? arena_strndup(arena, path, MAX(slash - path, 1)) : arena_strdup(arena, ".");
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_resolve(struct arena *arena, const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

char *find_program(struct arena *arena, const char *name)
{
	struct strings directories;

	if (strchr(name, '/'))
		return access(name, X_OK) ? NULL : arena_strdup(arena, name);
	directories = strings_split(arena, getenv("PATH") ?: "/usr/bin:/bin", ":");
	vec_for_each(directory, &directories) {
		char *path = path_join(arena, directory, name);

		if (!access(path, X_OK) && !is_directory(path))
			return path;
	}
	errno = ENOENT;
	return NULL;
}
