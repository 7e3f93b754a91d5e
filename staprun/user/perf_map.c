// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/perf_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

#define PAGE_BITS 14
#define CODE_SIZE_MAX (256UL << 20)
#define LINE_SIZE_MAX (1U << 20)
#define KEY_SIZE 20

struct map_line {
	uint64_t start, end;
	const char *name;
	unsigned generation;
};

struct map_lines VEC_OF(const struct map_line *);

void perf_map_open(struct perf_map *map, pid_t pid, const char *path)
{
	struct arena *arena = &map->arena;
	struct stat status;

	*map = (struct perf_map){};
	map->name = arena_strdup(arena, path_base(path));
	map->process = open(arena_printf(arena, "/proc/%d", pid), O_PATH | O_CLOEXEC);
	map->folder =
		openat(map->process, "root/tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	map->owner = map->process >= 0 && !fstat(map->process, &status) ? status.st_uid : (uid_t)-1;
	/* It has gone already. If it was in no container, its file is in our own folder. */
	if (map->folder < 0 && streq(map->name, arena_printf(arena, "perf-%d.map", pid)))
		map->folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void perf_map_close(struct perf_map *map)
{
	close_fd(&map->process);
	close_fd(&map->folder);
	strbuf_deinit(&map->unfinished);
	arena_deinit(&map->arena);
}

static const char *page_key(char key[KEY_SIZE], uint64_t page)
{
	snprintf(key, KEY_SIZE, "%" PRIx64, page);
	return key;
}

static struct map_lines *lines_of_page(struct perf_map *map, uint64_t page)
{
	char key[KEY_SIZE];
	struct map_lines *lines = table_get(&map->pages, page_key(key, page));

	if (!lines) {
		lines = arena_alloc(&map->arena, sizeof(*lines));
		table_put(&map->arena, &map->pages, arena_strdup(&map->arena, key), lines);
	}
	return lines;
}

/* "START SIZE NAME". Returns whether it gives another name to code. */
static bool add_line(struct perf_map *map, char *text, unsigned generation)
{
	uint64_t start = strtoull(text, &text, 16), size = strtoull(text, &text, 16);
	struct map_line *line;
	bool renames = false;

	text += strspn(text, " \t");
	text[strcspn(text, "\r")] = '\0';
	if (!*text || !size || size > CODE_SIZE_MAX || start + size < start)
		return false;
	line = arena_new(&map->arena, struct map_line, .start = start, .end = start + size,
			 .name = arena_strdup(&map->arena, text), .generation = map->generation);
	for (uint64_t page = start >> PAGE_BITS; page <= (line->end - 1) >> PAGE_BITS; page++) {
		struct map_lines *lines = lines_of_page(map, page);

		vec_for_each(old, lines)
			renames |= old->start < line->end && start < old->end &&
				   !streq(old->name, text);
		vec_push(&map->arena, lines, line);
	}
	/* What was written before the first read came before any stack. */
	renames &= map->has_been_read;
	if (renames)
		line->generation = generation;
	return renames;
}

/* Anyone can make a file of that name, and it could be a link or a pipe. */
static int open_file(struct perf_map *map)
{
	int fd = openat(map->folder, map->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    (status.st_uid && map->owner && map->owner != (uid_t)-1 &&
	     status.st_uid != map->owner)) {
		close_fd(&fd);
	} else if (status.st_size < map->size_read) {
		map->size_read = 0;
		map->unfinished.length = 0;
	}
	return fd;
}

static bool add_whole_lines(struct perf_map *map)
{
	struct strbuf *text = &map->unfinished;
	char *at = text->data, *end;
	bool renames = false;

	for (; (end = memchr(at, '\n', text->data + text->length - at)); at = end + 1) {
		*end = '\0';
		renames |= add_line(map, at, map->generation + 1);
	}
	text->length -= at - text->data;
	memmove(text->data, at, text->length + 1);
	if (text->length > LINE_SIZE_MAX)
		text->length = 0;
	return renames;
}

bool perf_map_follow(struct perf_map *map)
{
	bool has_gone = map->folder < 0 || faccessat(map->process, "root/.", F_OK, 0),
	     renames = false;
	int fd CLEANUP(close_fd) = map->folder < 0 ? -1 : open_file(map);
	char block[65536];
	ssize_t got;

	while (fd >= 0 && (got = pread(fd, block, sizeof(block), map->size_read)) > 0) {
		map->size_read += got;
		strbuf_add(&map->unfinished, block, got);
		renames |= add_whole_lines(map);
	}
	if (has_gone) {
		close_fd(&map->process);
		close_fd(&map->folder);
	}
	map->has_been_read = true;
	map->generation += renames;
	return renames;
}

/* The last line that there was by then; or else the first, which may have been read late. */
const char *perf_map_name(const struct perf_map *map, uint64_t address, unsigned generation)
{
	char key[KEY_SIZE];
	const struct map_lines *lines = table_get(&map->pages, page_key(key, address >> PAGE_BITS));
	const char *name = NULL;

	for (unsigned i = 0; lines && i < lines->count; i++) {
		const struct map_line *line = lines->items[i];

		if (address >= line->start && address < line->end &&
		    (!name || line->generation <= generation))
			name = line->name;
	}
	return name;
}
