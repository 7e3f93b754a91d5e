/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Boils a file's call frame information down to the rules that the runtime walks stacks by. */
#ifndef TW_STAPRUN_USER_UNWIND_RULES_H
#define TW_STAPRUN_USER_UNWIND_RULES_H

#include "common/strbuf.h"
#include "common/user_elf.h"

/* Appends a struct tw_user_rule for each stretch of code, and returns how many. */
unsigned unwind_rules_add(struct user_elf *file, struct strbuf *out);

#endif
