/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C's member, element and address operators, as ordinary script expressions. */
#ifndef TW_LOWER_PLACE_H
#define TW_LOWER_PLACE_H

#include "lower/provider.h"

/*
 * A flag of an intrinsic that reads a word which guru mode may write: for tw_read_x(c, ...), the runtime
 * has tw_write_x(c, ..., value), and for any other tw_x, tw_x_set.
 * A variable in such a word, or in memory, can be assigned to.
 */
#define INTRINSIC_WRITABLE (1U << 20)

/* A call to the runtime that gives a number. */
struct node *intrinsic(struct arena *arena, const struct token *at, const char *name,
		       unsigned flags, struct node_list arguments);
struct node *add_offset(struct arena *arena, struct node *address, int64_t offset);

/*
 * Makes *value safe to copy: returns what saves it in a new local, which *value then names; or NULL
 * if it is a constant.
 */
struct node *evaluate_once(struct arena *arena, struct node **value);

/* The number @value, computed after @first, which may be NULL. */
struct node *evaluate_after(struct arena *arena, struct node *first, struct node *value);

/* @bits bits of @word from bit @first, as an integer of that width. */
struct node *extract_bits(struct arena *arena, struct node *word, uint64_t first, uint64_t bits,
			  bool is_signed);

/*
 * The kind of a place that is spread over registers and memory, or partly gone. Its node is a
 * NODE_BLOCK of pieces in order, each a NODE_EVALUATE of `number` bits, 64 at most, whose operand
 * is missing if the piece is gone. Its bit_offset is where the object starts.
 */
#define place_is_pieced(place) ((place)->node->kind == NODE_BLOCK)

/* A value in a word whose other bits are junk. */
struct place place_of_raw_value(struct arena *arena, struct ctype *type, struct node *word);

/* These change @place, or record an error at @at. Both follow a pointer first. */
bool place_member(struct probe_context *context, const struct token *at, struct place *place,
		  const char *name);
bool place_element(struct probe_context *context, const struct token *at, struct place *place,
		   struct node *index);

bool place_follow(struct probe_context *context, const struct token *at, struct place *place);
void place_enter(struct arena *arena, struct place *place, const struct cmember *member);

/* These give an expression, or NULL with an error recorded. An array reads as its address. */
struct node *place_read(struct probe_context *context, const struct token *at,
			const struct place *place);
struct node *place_address(struct probe_context *context, const struct token *at,
			   const struct place *place);

#endif
