/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A user file's unwind rules, symbols and lines, laid out as runtime/shared/user_abi.h says. */
#ifndef TW_STAPRUN_USER_TABLES_H
#define TW_STAPRUN_USER_TABLES_H

#include "common/strbuf.h"
#include "common/user_elf.h"

/* With a NULL @file, the tables have only the path. */
void user_tables_build(struct user_elf *file, const char *path, bool with_lines,
		       struct strbuf *out);

#endif
