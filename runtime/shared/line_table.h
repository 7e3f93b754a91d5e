/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Source lines of a stretch of code, as stap packs them into a module. A table is a header, its
 * blocks, their rows, and NUL-terminated paths. A row is three unsigned LEB128 numbers or two:
 * how far its address is from the last row's; how far its line is, zigzag-encoded, times 2, plus 1
 * if the file changes; and then that path's position. Line 0 is none. Each block starts afresh from
 * its own address and line 0. Any context. It includes nothing, so that stap can use it too.
 */
#ifndef TW_SHARED_LINE_TABLE_H
#define TW_SHARED_LINE_TABLE_H

#define TW_LINE_BLOCK_ROWS 64

struct tw_line_block {
	unsigned int address; /* from the start of the stretch */
	unsigned int rows; /* their position in the table */
};

struct tw_line_table {
	unsigned int block_count;
	unsigned int paths; /* their position, which ends the rows */
	struct tw_line_block blocks[];
};

struct tw_line {
	const char *path;
	long number;
};

static inline unsigned long tw_line_take(const unsigned char **bytes)
{
	unsigned long number = 0;

	for (int shift = 0;; shift += 7) {
		number |= (unsigned long)(**bytes & 0x7f) << shift;
		if (!(*(*bytes)++ & 0x80))
			return number;
	}
}

static inline struct tw_line tw_line_find(const struct tw_line_table *table, unsigned long address)
{
	const unsigned char *start = (const unsigned char *)table, *row, *end;
	unsigned int low = 0, high = table->block_count;
	struct tw_line line = {};
	unsigned long at;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (table->blocks[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return line;
	at = table->blocks[low - 1].address;
	row = start + table->blocks[low - 1].rows;
	end = start + (low < table->block_count ? table->blocks[low].rows : table->paths);
	while (row < end && (at += tw_line_take(&row)) <= address) {
		unsigned long change = tw_line_take(&row);

		line.number += change & 2 ? ~(long)(change >> 2) : (long)(change >> 2);
		if (change & 1)
			line.path = (const char *)start + table->paths + tw_line_take(&row);
	}
	return line;
}

#endif
