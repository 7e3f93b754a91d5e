/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the tree back into script text. */
#ifndef TW_SYNTAX_PRINTER_H
#define TW_SYNTAX_PRINTER_H

#include "common/strbuf.h"
#include "syntax/unit.h"

void print_expression(struct strbuf *out, const struct node *node);
void print_statement(struct strbuf *out, const struct node *node, int indent);
void print_function(struct strbuf *out, const struct function *function);
void print_unit(struct strbuf *out, const struct unit *unit);

/* The components only, as pp() and pn() give them. */
const char *point_text(struct arena *arena, const struct probe_point *point);

#endif
