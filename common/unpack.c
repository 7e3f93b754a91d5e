// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/unpack.h"

#include <archive.h>

#include "common/file.h"
#include "common/late_library.h"

bool unpack(const void *data, size_t size, struct strbuf *out)
{
	void *library = late_library_load("libarchive.so.13");
	struct archive *reader;
	struct archive_entry *entry;
	char block[65536];
	ssize_t got = -1;

	if (!library)
		return false;
	reader = LATE_CALL(library, archive_read_new);
	LATE_CALL(library, archive_read_support_filter_gzip, reader);
	LATE_CALL(library, archive_read_support_filter_bzip2, reader);
	LATE_CALL(library, archive_read_support_filter_xz, reader);
	LATE_CALL(library, archive_read_support_filter_lzma, reader);
	LATE_CALL(library, archive_read_support_filter_lz4, reader);
	LATE_CALL(library, archive_read_support_filter_zstd, reader);
	LATE_CALL(library, archive_read_support_format_raw, reader);
	if (LATE_CALL(library, archive_read_open_memory, reader, data, size) == ARCHIVE_OK &&
	    LATE_CALL(library, archive_read_next_header, reader, &entry) == ARCHIVE_OK)
		while ((got = LATE_CALL(library, archive_read_data, reader, block, sizeof(block))) >
		       0)
			strbuf_add(out, block, got);
	LATE_CALL(library, archive_read_free, reader);
	return got == 0;
}

bool unpack_file(const char *path, struct strbuf *out)
{
	STRBUF(packed);

	return file_read(path, &packed) && unpack(packed.data, packed.length, out);
}
