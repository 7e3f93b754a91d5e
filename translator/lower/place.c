// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/place.h"

#define BASES_DEPTH_MAX 16
#define POINTER_IS_GONE \
	"this pointer is optimised out here, though '->' and '[0]' can read what it points to"

struct node *intrinsic(struct arena *arena, const struct token *at, const char *name,
		       unsigned flags, struct node_list arguments)
{
	return node_new(arena, NODE_INTRINSIC, at, .type = TYPE_LONG, .flags = flags, .text = name,
			.list = arguments);
}

struct node *add_offset(struct arena *arena, struct node *address, int64_t offset)
{
	return node_binary(arena, OP_ADD, address, node_number(arena, address->token, offset));
}

struct node *extract_bits(struct arena *arena, struct node *word, uint64_t first, uint64_t bits,
			  bool is_signed)
{
	const struct token *at = word->token;

	if (bits >= 64 || !bits)
		return word;
	return intrinsic(arena, at, "tw_extract", 0,
			 nodes(arena, word, node_number(arena, at, (int64_t)first),
			       node_number(arena, at, (int64_t)bits),
			       node_number(arena, at, is_signed)));
}

struct node *evaluate_once(struct arena *arena, struct node **value)
{
	static unsigned number;
	struct node *saved = *value;
	const struct token *at = saved->token;

	if (saved->kind == NODE_NUMBER || saved->kind == NODE_BLOCK)
		return NULL;
	*value = node_new(arena, NODE_VARIABLE, at, .ctype = saved->ctype,
			  .text = arena_printf(arena, "__value%u", number++));
	return node_new(arena, NODE_ASSIGN, at, .left = node_clone(arena, *value), .right = saved);
}

struct node *evaluate_after(struct arena *arena, struct node *first, struct node *value)
{
	return first ? intrinsic(arena, value->token, "tw_second", 0, nodes(arena, first, value)) :
		       value;
}

struct place place_of_raw_value(struct arena *arena, struct ctype *type, struct node *word)
{
	return (struct place){ PLACE_VALUE, type,
			       extract_bits(arena, word, 0, 8 * type->size, type->is_signed) };
}

static struct node *read_memory(struct arena *arena, const struct token *at,
				const struct place *place)
{
	uint64_t size = place->type->size;
	struct node *word;

	while (size < 8 && place->bit_offset + place->bit_size > 8 * size)
		size *= 2;
	word = intrinsic(arena, at, place->in_user_space ? "tw_read_user" : "tw_read_kernel",
			 INTRINSIC_MAY_FAIL | INTRINSIC_WRITABLE |
				 (place->in_user_space ? INTRINSIC_READS_USER : 0),
			 nodes(arena, place->node, node_number(arena, at, (int64_t)size)));
	if (place->bit_size)
		return extract_bits(arena, word, place->bit_offset, place->bit_size,
				    place->type->is_signed);
	return place->type->is_signed ? extract_bits(arena, word, 0, 8 * size, true) : word;
}

/* Joins the pieces that hold the object; NULL if one is gone. */
static struct node *read_pieces(struct arena *arena, const struct place *place)
{
	int64_t first = place->bit_offset, bits = place->bit_size ?: 8 * (int64_t)place->type->size;
	int64_t start = 0, covered = 0;
	struct node *word = NULL;

	vec_for_each(piece, &place->node->list) {
		int64_t low = MAX(start, first), high = MIN(start + piece->number, first + bits);
		struct node *part;

		if (low < high && piece->operand) {
			part = extract_bits(arena, node_clone(arena, piece->operand), low - start,
					    high - low, false);
			if (word)
				part = node_binary(
					arena, OP_BIT_OR, word,
					node_binary(arena, OP_SHIFT_LEFT, part,
						    node_number(arena, part->token, low - first)));
			word = part;
			covered += high - low;
		}
		start += piece->number;
	}
	return covered == bits ? extract_bits(arena, word, 0, bits, place->type->is_signed) : NULL;
}

struct node *place_read(struct probe_context *context, const struct token *at,
			const struct place *place)
{
	struct ctype *type = place->type;
	struct node *value;

	if (type->kind == CTYPE_STRING)
		return place->node;
	if (type->kind == CTYPE_ARRAY && place->kind == PLACE_MEMORY)
		return place_address(context, at,
				     &(struct place){ .kind = PLACE_MEMORY,
						      .type = ctype_target(type),
						      .node = place->node,
						      .in_user_space = place->in_user_space });
	if (!ctype_is_scalar(type) || !type->size ||
	    (!place_is_pieced(place) && place->bit_offset + place->bit_size > 64)) {
		diag_error(
			context->diag, at, "a %s is not a number%s", type->name,
			ctype_is_record(type) ?
				"; name one of its members with '->', or take its address with '&'" :
				"");
		return NULL;
	}
	value = place->kind == PLACE_MEMORY ? read_memory(context->arena, at, place) :
		place_is_pieced(place)	    ? read_pieces(context->arena, place) :
					      place->node;
	if (!value) {
		diag_error(context->diag, at,
			   place->pointee ? POINTER_IS_GONE :
					    "this part of the variable is optimised out here");
		return NULL;
	}
	value->ctype = type->kind == CTYPE_POINTER ? type : NULL;
	return value;
}

struct node *place_address(struct probe_context *context, const struct token *at,
			   const struct place *place)
{
	if (place->kind != PLACE_MEMORY || place->bit_size) {
		diag_error(context->diag, at, "this has no address: it is %s",
			   place->bit_size ? "a bit-field" : "not in memory");
		return NULL;
	}
	place->node->ctype = ctype_pointer_to(context->arena, place->type);
	return place->node;
}

bool place_follow(struct probe_context *context, const struct token *at, struct place *place)
{
	struct node *pointer;

	if (place->pointee) {
		*place = *place->pointee;
		place->node = node_clone(context->arena, place->node);
		return true;
	}
	pointer = place_read(context, at, place);
	if (pointer)
		*place = (struct place){ .kind = PLACE_MEMORY,
					 .type = ctype_target(place->type),
					 .node = pointer,
					 .in_user_space = place->type->in_user_space };
	return pointer;
}

void place_enter(struct arena *arena, struct place *place, const struct cmember *member)
{
	uint64_t unit = member->bit_size ? 8 * MIN(MAX(member->type->size, 1), 8) : 8;

	if (place_is_pieced(place)) {
		place->bit_offset += member->bit_offset;
		place->bit_size = member->bit_size;
	} else if (place->kind == PLACE_VALUE) {
		place->node = extract_bits(arena, place->node, member->bit_offset,
					   member->bit_size ?: 8 * member->type->size,
					   member->type->is_signed);
	} else {
		/* In a packed structure, a bit-field may cross its type's boundary. */
		if (member->bit_offset % unit + member->bit_size > 64)
			unit = 8;
		place->node = add_offset(arena, place->node,
					 (int64_t)(member->bit_offset / unit * unit / 8));
		place->bit_offset = member->bit_offset % unit;
		place->bit_size = member->bit_size;
	}
	place->type = member->type;
	place->text = NULL;
}

static void enter_virtual_base(struct arena *arena, struct place *place, const struct cmember *base)
{
	const struct token *at = place->node->token;
	struct ctype word = { .kind = CTYPE_INTEGER, .size = base->word_size, .is_signed = true };
	struct node *saved = evaluate_once(arena, &place->node);
	struct place table = { .kind = PLACE_MEMORY,
			       .type = &word,
			       .node = node_clone(arena, place->node),
			       .in_user_space = true };

	table.node = add_offset(
		arena, extract_bits(arena, read_memory(arena, at, &table), 0, 8 * word.size, false),
		-(int64_t)base->table_slot);
	place->node = evaluate_after(
		arena, saved,
		node_binary(arena, OP_ADD, place->node, read_memory(arena, at, &table)));
	place->type = base->type;
}

/* Looks in the virtual bases too, and in those of the other bases. */
static bool enter_member(struct arena *arena, struct place *place, const char *name, int depth)
{
	struct cmember member;

	if (ctype_find_member(place->type, name, &member)) {
		place_enter(arena, place, &member);
		return true;
	}
	if (place->kind != PLACE_MEMORY || depth == BASES_DEPTH_MAX)
		return false;
	for (int is_virtual = 0; is_virtual < 2; is_virtual++) {
		vec_for_each(base,
			     (is_virtual ? &place->type->virtual_bases : &place->type->members)) {
			struct place inner = *place;

			if (*base.name || !ctype_is_record(base.type))
				continue;
			if (is_virtual)
				enter_virtual_base(arena, &inner, &base);
			else
				place_enter(arena, &inner, &base);
			if (enter_member(arena, &inner, name, depth + 1)) {
				*place = inner;
				return true;
			}
		}
	}
	return false;
}

bool place_member(struct probe_context *context, const struct token *at, struct place *place,
		  const char *name)
{
	struct strings names = {};

	while (place->type->kind == CTYPE_POINTER)
		if (!place_follow(context, at, place))
			return false;
	if (place->type->kind == CTYPE_ARRAY && place->kind == PLACE_MEMORY)
		place->type = ctype_target(place->type);
	if (!ctype_is_record(place->type))
		return diag_error(
			context->diag, at,
			"'->%s' needs a structure or a union, not a %s; @cast can give it a type",
			name, place->type->name);
	context->last_member = name;
	context->last_record = place->type;
	if (enter_member(context->arena, place, name, 0))
		return true;
	ctype_member_names(context->arena, place->type, &names);
	diag_error(context->diag, at, "%s has no member '%s'%s", place->type->name, name,
		   names.count ? "" : ", or is not described");
	diag_suggest(context->diag, name, &names);
	return false;
}

bool place_element(struct probe_context *context, const struct token *at, struct place *place,
		   struct node *index)
{
	struct arena *arena = context->arena;

	place->text = NULL;
	if (place->pointee && index->kind == NODE_NUMBER && !index->number)
		return place_follow(context, at, place);
	if (place->pointee)
		return diag_error(context->diag, at, POINTER_IS_GONE);
	if (place->type->kind == CTYPE_POINTER) {
		if (!place_follow(context, at, place))
			return false;
	} else if (place->type->kind == CTYPE_ARRAY && place->kind == PLACE_MEMORY) {
		place->type = ctype_target(place->type);
	} else if (place->type->kind == CTYPE_ARRAY && index->kind == NODE_NUMBER &&
		   (uint64_t)index->number < place->type->count) {
		struct ctype *element = ctype_target(place->type);

		place_enter(arena, place,
			    &(struct cmember){ "", element, 8 * element->size * index->number });
		return true;
	} else {
		return diag_error(context->diag, at,
				  "'[]' needs a pointer, or an array in memory, not a %s",
				  place->type->name);
	}
	if (!place->type->size)
		return diag_error(context->diag, at, "the size of a %s is not known",
				  place->type->name);
	place->node = node_binary(arena, OP_ADD, place->node,
				  node_binary(arena, OP_MULTIPLY, index,
					      node_number(arena, at, (int64_t)place->type->size)));
	return true;
}
