/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Boils a file's call frame information down to the rules that the runtime walks stacks by. */
#ifndef TW_STAPRUN_USER_UNWIND_RULES_H
#define TW_STAPRUN_USER_UNWIND_RULES_H

#include "common/strbuf.h"
#include "staprun/user/go_table.h"

/* Appends a struct tw_user_rule for each stretch of code, and returns how many. */
unsigned unwind_rules_add(struct user_elf *file, const struct go_table *go, struct strbuf *out);

#endif
