/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Types and function prototypes from BTF. */
#ifndef TW_DEBUGINFO_BTF_H
#define TW_DEBUGINFO_BTF_H

#include "debuginfo/ctype.h"

struct btf_reader;

/* NULL if @data is not BTF. A module's BTF extends its @base, the kernel's, which has none. */
struct btf_reader *btf_reader_open(struct arena *arena, const void *data, size_t size,
				   struct btf_reader *base);

/* The base that a module built out of tree brings, in .BTF.base. @whole is the kernel's BTF. */
struct btf_reader *btf_reader_open_distilled(const void *data, size_t size,
					     struct btf_reader *whole);

const struct btf_table *btf_reader_table(const struct btf_reader *reader);

/* "struct x", "union x", "enum x", or a bare name of any kind. NULL if there is none. */
struct ctype *btf_find_type(struct btf_reader *reader, const char *name);

/* A CTYPE_FUNCTION whose members are the parameters; NULL if there is none, or more than one. */
struct ctype *btf_find_function(struct btf_reader *reader, const char *name);

bool btf_find_enumerator(struct btf_reader *reader, const char *name, int64_t *value);

#endif
