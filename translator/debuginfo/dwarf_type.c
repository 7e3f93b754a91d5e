// SPDX-License-Identifier: GPL-2.0-or-later
/* C types from DWARF. */
#include "debuginfo/dwarf_reader.h"

/* A type's reader. */
struct type_origin {
	struct dwarf_file *file;
	Dwarf_Die die;
};

static struct ctype *type_from(struct dwarf_file *file, Dwarf_Die *die);

struct ctype *dwarf_type_of(struct dwarf_file *file, Dwarf_Die *die)
{
	Dwarf_Die type;

	if (die_follow(die, DW_AT_type, &type))
		return type_from(file, &type);
	return arena_new(file->arena, struct ctype, .kind = CTYPE_VOID, .name = "void",
			 .in_user_space = file->in_user_space);
}

/* Targets are little-endian. False for a virtual base class, which has no fixed offset. */
static bool find_member_offset(Dwarf_Die *die, struct cmember *member)
{
	Dwarf_Attribute location;
	Dwarf_Word bytes = 0;
	Dwarf_Sword from_top;
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_attr(die, DW_AT_data_member_location, &location) &&
	    dwarf_formudata(&location, &bytes)) {
		if (dwarf_getlocation(&location, &operations, &count) || count != 1 ||
		    operations->atom != DW_OP_plus_uconst)
			return false;
		bytes = operations->number;
	}
	member->bit_size = die_number(die, DW_AT_bit_size, 0);
	member->bit_offset = 8 * bytes + die_number(die, DW_AT_data_bit_offset, 0);
	if (dwarf_attr(die, DW_AT_bit_offset, &location)) {
		from_top = (Dwarf_Sword)die_number(die, DW_AT_bit_offset, 0);
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
				      from_top - member->bit_size;
	}
	return true;
}

/* Compilers write: dup, deref, the slot, minus, deref, plus. 0 if it is not so. */
static unsigned virtual_base_slot(Dwarf_Die *die)
{
	Dwarf_Attribute location;
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &location), &operations,
			      &count) ||
	    count != 6 || operations[3].atom != DW_OP_minus)
		return 0;
	if (operations[2].atom >= DW_OP_lit0 && operations[2].atom <= DW_OP_lit31)
		return operations[2].atom - DW_OP_lit0;
	return operations[2].number;
}

/* A C++ class with a destructor, a copying constructor or a virtual function is passed by its address. */
static bool is_special_method(Dwarf_Die *record, Dwarf_Die *method)
{
	const char *name = dwarf_diename(method) ?: "", *own = dwarf_diename(record) ?: "";
	Dwarf_Die type;

	if (*name == '~' || dwarf_hasattr(method, DW_AT_virtuality))
		return die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) !=
			       DW_DEFAULTED_in_class ||
		       dwarf_hasattr(method, DW_AT_virtuality);
	if (!starts_with(own, name) || strcspn(own, "<") != strlen(name) ||
	    dwarf_hasattr(method, DW_AT_artificial) ||
	    die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
		return false;
	die_for_each_child(parameter, method)
	{
		if (die_follow(&parameter, DW_AT_type, &type) &&
		    (dwarf_tag(&type) == DW_TAG_reference_type ||
		     dwarf_tag(&type) == DW_TAG_rvalue_reference_type))
			return true;
	}
	return false;
}

static bool has_own_rules(Dwarf_Die *record)
{
	uint64_t convention = die_number(record, DW_AT_calling_convention, DW_CC_normal);
	Dwarf_Die unit;
	int language = dwarf_srclang(dwarf_diecu(record, &unit, NULL, NULL));

	if (language == DW_LANG_Rust || language == DW_LANG_Go)
		return true;
	if (convention != DW_CC_normal)
		return convention != DW_CC_pass_by_value;
	die_for_each_child(die, record)
	{
		if (dwarf_tag(&die) == DW_TAG_subprogram ? is_special_method(record, &die) :
							   dwarf_hasattr(&die, DW_AT_virtuality))
			return true;
	}
	return false;
}

static void complete(struct ctype *type)
{
	struct type_origin *origin = type->reader;
	struct dwarf_file *file = origin->file;

	if (!ctype_is_record(type))
		type->target = dwarf_type_of(file, &origin->die);
	else
		type->has_own_rules = has_own_rules(&origin->die);
	die_for_each_child(die, &origin->die)
	{
		int tag = dwarf_tag(&die);
		struct cmember member;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance &&
		     tag != DW_TAG_formal_parameter) ||
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		member = (struct cmember){ dwarf_diename(&die) ?: "", dwarf_type_of(file, &die) };
		if (find_member_offset(&die, &member)) {
			vec_push(file->arena, &type->members, member);
			continue;
		}
		member.table_slot = virtual_base_slot(&die);
		member.word_size = file->instructions ? file->instructions->word_size : 8;
		if (member.table_slot)
			vec_push(file->arena, &type->virtual_bases, member);
	}
}

static struct ctype lazy_type(struct dwarf_file *file, Dwarf_Die *die, enum ctype_kind kind,
			      const char *name, uint64_t size)
{
	return (struct ctype){ .kind = kind,
			       .name = name,
			       .size = size,
			       .complete = complete,
			       .reader = arena_new(file->arena, struct type_origin, file, *die) };
}

/* The array from dimension @range on. */
static struct ctype array_type(struct dwarf_file *file, struct ctype *element, Dwarf_Die *range,
			       int depth)
{
	uint64_t count =
		die_number(range, DW_AT_count, die_number(range, DW_AT_upper_bound, -1) + 1);
	Dwarf_Die next;

	if (depth < DWARF_DEPTH_MAX && dwarf_siblingof(range, &next) == 0) {
		struct ctype inner = array_type(file, element, &next, depth + 1);

		element = arena_copy(file->arena, &inner, sizeof(inner));
	}
	return (struct ctype){ .kind = CTYPE_ARRAY,
			       .name = arena_printf(file->arena, "%s[]", element->name),
			       .size = count * element->size,
			       .in_user_space = file->in_user_space,
			       .count = count,
			       .target = element };
}

static bool find_definition(struct dwarf_file *file, const char *name, uint64_t tags,
			    Dwarf_Die *die)
{
	const char *scope = take_scope(file->arena, &name);
	struct dwarf_index range = dwarf_index_range(file, name, strlen(name) + 1);

	for (size_t i = 0; i < range.count; i++)
		if (range.entries[i].kind == INDEX_TYPE &&
		    dwarf_index_die(file, &range.entries[i], die) && tags >> dwarf_tag(die) & 1 &&
		    (!scope || scope_matches(scope, die)))
			return true;
	return false;
}

#define STRUCT_TAGS (1ULL << DW_TAG_structure_type | 1ULL << DW_TAG_class_type)

static struct ctype record_type(struct dwarf_file *file, Dwarf_Die *die, int tag)
{
	const char *name = dwarf_diename(die);
	bool is_union = tag == DW_TAG_union_type;
	Dwarf_Die definition;

	if (die_follow(die, DW_AT_signature, &definition) ||
	    (name && dwarf_hasattr(die, DW_AT_declaration) &&
	     find_definition(file, name, is_union ? 1ULL << tag : STRUCT_TAGS, &definition)))
		return *type_from(file, &definition);
	return lazy_type(file, die, is_union ? CTYPE_UNION : CTYPE_STRUCT,
			 arena_printf(file->arena, "%s %s",
				      is_union		       ? "union" :
				      tag == DW_TAG_class_type ? "class" :
								 "struct",
				      name ?: "{...}"),
			 die_number(die, DW_AT_byte_size, 0));
}

/* A negative value may be stored in fewer bytes than it has. */
static void complete_enum(struct ctype *type)
{
	struct type_origin *origin = type->reader;
	unsigned unused_bits = type->size && type->size < 8 ? 64 - 8 * type->size : 0;

	die_for_each_child(die, &origin->die)
	{
		uint64_t top = die_number(&die, DW_AT_const_value, 0) << unused_bits;

		if (dwarf_tag(&die) == DW_TAG_enumerator && dwarf_diename(&die))
			vec_push(origin->file->arena, &type->enumerators,
				 (struct enumerator){
					 .name = dwarf_diename(&die),
					 .value = type->is_signed ?
							  (int64_t)top >> unused_bits :
							  (int64_t)(top >> unused_bits) });
	}
}

static struct ctype number_type(struct dwarf_file *file, Dwarf_Die *die, int tag)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, 0);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
			encoding == DW_ATE_decimal_float;
	struct ctype type = {
		.kind = is_float ? CTYPE_FLOAT : CTYPE_INTEGER,
		.name = dwarf_diename(die) ?: "{...}",
		.size = die_number(die, DW_AT_byte_size, 0),
		.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char,
		.is_char = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char
	};

	if (tag == DW_TAG_enumeration_type) {
		type.name = arena_printf(file->arena, "enum %s", type.name);
		type.is_signed |= dwarf_type_of(file, die)->is_signed;
		type.is_char = false;
		type.is_enum = true;
		type.complete = complete_enum;
		type.reader = arena_new(file->arena, struct type_origin, file, *die);
	}
	return type;
}

static struct ctype describe(struct dwarf_file *file, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	uint8_t pointer_size = 8;
	struct ctype type;
	Dwarf_Die other;

	switch (tag) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		return number_type(file, die, tag);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return record_type(file, die, tag);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		dwarf_diecu(die, &other, &pointer_size, NULL);
		return lazy_type(
			file, die, CTYPE_POINTER,
			tag == DW_TAG_pointer_type ?
				ctype_pointer_name(file->arena, dwarf_type_of(file, die)) :
				arena_printf(file->arena, "%s&", dwarf_type_of(file, die)->name),
			pointer_size);
	case DW_TAG_array_type:
		if (dwarf_child(die, &other) == 0)
			return array_type(file, dwarf_type_of(file, die), &other, 0);
		return lazy_type(file, die, CTYPE_ARRAY, "[]", 0);
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		return lazy_type(file, die, CTYPE_FUNCTION, "function", 0);
	case DW_TAG_typedef:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		type = *dwarf_type_of(file, die);
		if (tag == DW_TAG_typedef)
			type.name = dwarf_diename(die) ?: type.name;
		else if (tag == DW_TAG_const_type)
			type.name = arena_printf(file->arena, "%s const", type.name);
		return type;
	default:
		return (struct ctype){ CTYPE_VOID, dwarf_diename(die) ?: "void" };
	}
}

static struct ctype *type_from(struct dwarf_file *file, Dwarf_Die *die)
{
	char key[24];
	struct ctype *type = table_get(&file->types, die_key(die, key));

	if (type)
		return type;
	/* Stored first, so that a cycle in damaged DWARF ends as void. */
	type = arena_new(file->arena, struct ctype, CTYPE_VOID, "void");
	table_put(file->arena, &file->types, arena_strdup(file->arena, key), type);
	*type = describe(file, die);
	type->in_user_space = file->in_user_space;
	return type;
}

struct ctype *dwarf_find_type(struct dwarf_file *file, const char *name)
{
	static const struct {
		const char *prefix;
		uint64_t tags;
	} forms[] = {
		{ "", 1ULL << DW_TAG_typedef | 1ULL << DW_TAG_base_type },
		{ "struct ", STRUCT_TAGS },
		{ "class ", STRUCT_TAGS },
		{ "union ", 1ULL << DW_TAG_union_type },
		{ "enum ", 1ULL << DW_TAG_enumeration_type },
	};
	Dwarf_Die die;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		const char *bare =
			name + (starts_with(name, forms[i].prefix) ? strlen(forms[i].prefix) : 0);

		if (find_definition(file, bare, forms[i].tags, &die))
			return type_from(file, &die);
	}
	return NULL;
}

static bool has_enumerator(Dwarf_Die *type, const char *name, int64_t *value)
{
	die_for_each_child(child, type)
	{
		if (streq(dwarf_diename(&child) ?: "", name)) {
			*value = (int64_t)die_number(&child, DW_AT_const_value, 0);
			return true;
		}
	}
	return false;
}

bool dwarf_find_enumerator(struct dwarf_file *file, const char *name, int64_t *value)
{
	Dwarf_Die root;

	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &root, NULL);) {
		die_for_each_child(type, &root) if (dwarf_tag(&type) == DW_TAG_enumeration_type &&
						    has_enumerator(&type, name, value)) return true;
	}
	return false;
}

struct ctype *dwarf_prototype(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die, origin;

	for (int depth = 0;
	     depth < DWARF_DEPTH_MAX && die_follow(&die, DW_AT_abstract_origin, &origin); depth++)
		die = origin;
	return type_from(function->file, &die);
}
