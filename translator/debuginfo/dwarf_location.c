// SPDX-License-Identifier: GPL-2.0-or-later
/* Location expressions, copied out of libdw with their references followed. */
#include <stdlib.h>

#include "debuginfo/dwarf_reader.h"

#define NESTING_MAX 8
/* In a location with all that it refers to, which may be itself. */
#define OPERATIONS_MAX 4096

struct copier {
	struct dwarf_file *file;
	const struct dwarf_function *function; /* NULL for a global */
	uint64_t address;
	int depth;
	size_t *operations_left;
	bool takes_first; /* of the locations at the address, even one that no instruction has */
};

static struct dwarf_expression copy_value(struct copier copier, Dwarf_Die *die);
static struct dwarf_expression copy_location(struct copier copier, Dwarf_Attribute *attribute);
static struct dwarf_expression copy_operations(struct copier copier, Dwarf_Attribute *attribute,
					       Dwarf_Op *operations, size_t count);

static struct dwarf_expression frame_base(struct copier copier)
{
	const struct dwarf_function *outer = copier.function;
	Dwarf_Attribute base;
	Dwarf_Die die;

	while (outer && outer->inlined_in)
		outer = outer->inlined_in;
	if (!outer)
		return (struct dwarf_expression){};
	die = outer->die;
	return copy_location(copier, dwarf_attr(&die, DW_AT_frame_base, &base));
}

struct dwarf_expression dwarf_frame_address(struct dwarf_file *file, uint64_t address)
{
	struct dwarf_expression expression = {};

	for (int i = 0; i < 2 && !expression.count; i++) {
		Dwarf_Addr bias = 0;
		Dwarf_CFI *table =
			(i ? dwfl_module_eh_cfi : dwfl_module_dwarf_cfi)(file->module, &bias);
		Dwarf_Op *operations;
		Dwarf_Frame *frame;
		size_t count;

		if (!table || dwarf_cfi_addrframe(table, address + file->bias - bias, &frame))
			continue;
		if (dwarf_frame_cfa(frame, &operations, &count) == 0)
			expression =
				copy_operations((struct copier){ file, .depth = NESTING_MAX - 1,
								 &(size_t){ OPERATIONS_MAX } },
						NULL, operations, count);
		free(frame);
	}
	return expression;
}

/* A conversion or a reinterpretation, to the type that @raw names. */
static struct dwarf_operation conversion(unsigned atom, Dwarf_Attribute *attribute, Dwarf_Op *raw,
					 bool is_generic)
{
	uint64_t encoding, size;
	Dwarf_Die type;

	if (is_generic)
		return (struct dwarf_operation){ atom };
	if (dwarf_getlocation_die(attribute, raw, &type))
		return (struct dwarf_operation){};
	encoding = die_number(&type, DW_AT_encoding, 0);
	size = die_number(&type, DW_AT_byte_size, 0);
	if (encoding == DW_ATE_float && (size == 4 || size == 8))
		return (struct dwarf_operation){ .atom = atom,
						 .first = size,
						 .second = DWARF_FLOAT };
	if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
	    encoding == DW_ATE_decimal_float || !size || size > 8)
		return (struct dwarf_operation){};
	return (struct dwarf_operation){ .atom = atom,
					 .first = size,
					 .second = encoding == DW_ATE_signed ||
								   encoding == DW_ATE_signed_char ?
							   DWARF_SIGNED :
							   DWARF_UNSIGNED };
}

static struct dwarf_operation implicit_pointer(struct copier copier, Dwarf_Attribute *attribute,
					       Dwarf_Op *raw)
{
	struct dwarf_operation operation = { .atom = DW_OP_implicit_pointer,
					     .first = raw->number2 };
	Dwarf_Die object;

	if (dwarf_getlocation_die(attribute, raw, &object))
		return (struct dwarf_operation){};
	operation.inner = copy_value(copier, &object);
	operation.type = dwarf_type_of(copier.file, &object);
	return operation;
}

static struct dwarf_operation typed(struct copier copier, Dwarf_Attribute *attribute, Dwarf_Op *raw,
				    struct dwarf_operation untyped)
{
	struct dwarf_operation operation = conversion(DW_OP_reinterpret, attribute, raw, false);

	vec_push(copier.file->arena, &operation.inner, untyped);
	return operation;
}

static struct dwarf_operation copy_indirect(struct copier copier, Dwarf_Attribute *attribute,
					    Dwarf_Op *raw)
{
	Dwarf_Attribute other;
	Dwarf_Word number = 0;
	Dwarf_Block block;

	if (dwarf_getlocation_attr(attribute, raw, &other))
		return (struct dwarf_operation){};
	switch (raw->atom) {
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return (struct dwarf_operation){
			.atom = dwarf_formaddr(&other, &number) ? 0 : DW_OP_addr, .first = number
		};
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return (struct dwarf_operation){
			.atom = dwarf_formudata(&other, &number) ? 0 : DW_OP_consts, .first = number
		};
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return (struct dwarf_operation){ DW_OP_entry_value,
						 .inner = copy_location(copier, &other) };
	case DW_OP_implicit_value:
		if (dwarf_formblock(&other, &block))
			return (struct dwarf_operation){};
		return (struct dwarf_operation){ .atom = DW_OP_implicit_value,
						 .first = block.length,
						 .bytes = block.data };
	default:
		if (dwarf_formblock(&other, &block))
			return (struct dwarf_operation){};
		memcpy(&number, block.data, MIN(block.length, sizeof(number)));
		return typed(copier, attribute, raw,
			     (struct dwarf_operation){ .atom = DW_OP_consts, .first = number });
	}
}

static struct dwarf_operation copy_operation(struct copier copier, Dwarf_Attribute *attribute,
					     Dwarf_Op *raw)
{
	switch (raw->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return (struct dwarf_operation){ .atom = DW_OP_consts,
						 .first = raw->atom - DW_OP_lit0 };
	case DW_OP_const1u ... DW_OP_consts:
		return (struct dwarf_operation){ .atom = DW_OP_consts, .first = raw->number };
	case DW_OP_reg0 ... DW_OP_reg31:
		return (struct dwarf_operation){ .atom = DW_OP_regx,
						 .first = raw->atom - DW_OP_reg0 };
	case DW_OP_breg0 ... DW_OP_breg31:
		return (struct dwarf_operation){ .atom = DW_OP_bregx,
						 .first = raw->atom - DW_OP_breg0,
						 .second = raw->number };
	case DW_OP_fbreg:
		return (struct dwarf_operation){ .atom = DW_OP_fbreg,
						 .first = raw->number,
						 .inner = frame_base(copier) };
	case DW_OP_call_frame_cfa:
		return (struct dwarf_operation){
			DW_OP_fbreg,
			.inner = copier.function ?
					 dwarf_frame_address(copier.file, copier.address) :
					 (struct dwarf_expression){}
		};
	case DW_OP_GNU_push_tls_address:
		return (struct dwarf_operation){ DW_OP_form_tls_address };
	case DW_OP_GNU_uninit:
		return (struct dwarf_operation){ DW_OP_nop };
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return conversion(DW_OP_convert, attribute, raw, !raw->number);
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		return conversion(DW_OP_reinterpret, attribute, raw, !raw->number);
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return implicit_pointer(copier, attribute, raw);
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return typed(copier, attribute, raw,
			     (struct dwarf_operation){ .atom = DW_OP_bregx, .first = raw->number });
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		return typed(
			copier, attribute, raw,
			(struct dwarf_operation){ .atom = DW_OP_deref_size, .first = raw->number });
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
	case DW_OP_implicit_value:
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		return copy_indirect(copier, attribute, raw);
	default:
		return (struct dwarf_operation){ .atom = raw->atom,
						 .first = raw->number,
						 .second = raw->number2 };
	}
}

static struct dwarf_expression copy_operations(struct copier copier, Dwarf_Attribute *attribute,
					       Dwarf_Op *operations, size_t count)
{
	struct dwarf_expression expression = {};

	if (++copier.depth > NESTING_MAX || count > *copier.operations_left)
		return expression;
	*copier.operations_left -= count;
	for (Dwarf_Op *raw = operations; raw < operations + count; raw++) {
		struct dwarf_operation operation = copy_operation(copier, attribute, raw);

		if (raw->atom == DW_OP_bra || raw->atom == DW_OP_skip) {
			/* The distance is from the end of the branch, which takes three bytes. */
			uint64_t target = raw->offset + 3 + (int16_t)raw->number;

			for (operation.first = 0; operation.first < count &&
						  operations[operation.first].offset < target;)
				operation.first++;
		}
		vec_push(copier.file->arena, &expression, operation);
	}
	return expression;
}

static struct dwarf_expression copy_location(struct copier copier, Dwarf_Attribute *attribute)
{
	Dwarf_Addr base, start, end;
	Dwarf_Op *operations;
	size_t count;

	for (ptrdiff_t at = 0; copier.takes_first && attribute &&
			       (at = dwarf_getlocations(attribute, at, &base, &start, &end,
							&operations, &count)) > 0;)
		if (start == copier.address && end == start)
			return copy_operations(copier, attribute, operations, count);
	if (dwarf_getlocation_addr(attribute, copier.address, &operations, &count, 1) != 1)
		return (struct dwarf_expression){};
	return copy_operations(copier, attribute, operations, count);
}

static struct dwarf_expression constant(struct arena *arena, Dwarf_Attribute *attribute)
{
	struct dwarf_expression expression = {};
	const char *text = dwarf_formstring(attribute);
	Dwarf_Block block = { text ? strlen(text) + 1 : 0, (unsigned char *)text };
	Dwarf_Word number;

	/* Producers write negative numbers in a signed form, so the others need no sign extension. */
	if (text || dwarf_formblock(attribute, &block) == 0)
		vec_push(arena, &expression,
			 (struct dwarf_operation){ .atom = DW_OP_implicit_value,
						   .first = block.length,
						   .bytes = block.data });
	else if (dwarf_formudata(attribute, &number) == 0)
		vec_push(arena, &expression,
			 (struct dwarf_operation){
				 .atom = DW_OP_implicit_value,
				 .first = sizeof(number),
				 .bytes = arena_copy(arena, &number, sizeof(number)) });
	return expression;
}

static struct dwarf_expression copy_value(struct copier copier, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	if (dwarf_attr_integrate(die, DW_AT_location, &attribute))
		return copy_location(copier, &attribute);
	if (dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
		return constant(copier.file->arena, &attribute);
	return (struct dwarf_expression){};
}

static struct dwarf_expression in_thread_block(struct arena *arena, uint64_t offset)
{
	struct dwarf_expression expression = {};

	vec_push(arena, &expression,
		 (struct dwarf_operation){ .atom = DW_OP_consts, .first = offset });
	vec_push(arena, &expression, (struct dwarf_operation){ DW_OP_form_tls_address });
	return expression;
}

struct dwarf_expression dwarf_location(const struct dwarf_variable *variable,
				       const struct code_point *point, uint64_t address)
{
	const struct dwarf_function *function = variable->function;
	Dwarf_Die die = *(const Dwarf_Die *)variable->die;
	/* A small inlined function may be over before the next instruction, or have changed its parameters. */
	bool is_entering = point && function && variable->is_parameter &&
			   address == function->entry && point->line == function->line;
	uint64_t offset;

	if (!function && !dwarf_hasattr_integrate(&die, DW_AT_location) &&
	    !dwarf_hasattr_integrate(&die, DW_AT_const_value) &&
	    dwarf_thread_offset(variable->file, &die, &offset))
		return in_thread_block(variable->file->arena, offset);
	if (function && !function->inlined_in && address == function->entry &&
	    die_is_frame_slot(function, &die))
		return (struct dwarf_expression){};
	return copy_value((struct copier){ .file = variable->file,
					   .function = function,
					   .address = address,
					   .depth = 0,
					   .operations_left = &(size_t){ OPERATIONS_MAX },
					   .takes_first = is_entering },
			  &die);
}
