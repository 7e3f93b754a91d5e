/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C's member, element and address operators, as ordinary script expressions. */
#ifndef TW_PROBES_PLACE_H
#define TW_PROBES_PLACE_H

#include "probes/provider.h"

/* A call to the runtime that gives a number. */
struct node *intrinsic(struct arena *arena, const struct token *at, const char *name,
		       unsigned flags, struct node_list arguments);
struct node *add_offset(struct arena *arena, struct node *address, int64_t offset);

/* A value in a word whose other bits are junk. */
struct place place_of_raw_value(struct arena *arena, struct ctype *type, struct node *word);

/* These change @place, or record an error at @at. Both follow a pointer first. */
bool place_member(struct probe_context *context, const struct token *at, struct place *place,
		  const char *name);
bool place_element(struct probe_context *context, const struct token *at, struct place *place,
		   struct node *index);

/* These give an expression, or NULL with an error recorded. An array reads as its address. */
struct node *place_read(struct probe_context *context, const struct token *at,
			const struct place *place);
struct node *place_address(struct probe_context *context, const struct token *at,
			   const struct place *place);

#endif
