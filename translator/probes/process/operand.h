/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A marker's arguments, which its note gives as assembler operands: "-4@8(%rbp)", "8@[sp, 16]". */
#ifndef TW_PROBES_PROCESS_OPERAND_H
#define TW_PROBES_PROCESS_OPERAND_H

#include "probes/process/program.h"

struct strings split_operands(struct arena *arena, const char *text);

/* An integer of the size and sign that the operand gives. */
struct ctype *operand_type(struct arena *arena, const char *operand);

bool locate_operand(struct probe_context *context, const struct site *site,
		    struct program_file *file, const char *text, const struct token *at,
		    struct place *place);

#endif
