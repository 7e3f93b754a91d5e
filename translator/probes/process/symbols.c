// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/symbols.h"

#include <ctype.h>
#include <stdlib.h>

#include "probes/process/extent.h"
#include "probes/process/ifunc.h"

static bool is_thunk(const char *symbol)
{
	return starts_with(symbol, "_ZT") && symbol[3] && strchr("hvc", symbol[3]);
}

const char *matching_name(struct arena *arena, const char *pattern, const char *symbol)
{
	const char *name, *last;

	if (streq(pattern, symbol))
		return symbol;
	if (strstr(symbol, ".cold") || strstr(symbol, ".part.") || ends_with(symbol, ".resolver") ||
	    is_thunk(symbol))
		return NULL;
	name = demangled_name(arena, arena_strndup(arena, symbol, strcspn(symbol, ".")));
	last = name ? strrchr(name, ':') : NULL;
	if (name &&
	    (pattern_matches(pattern, name) || (last && pattern_matches(pattern, last + 1))))
		return name;
	if (pattern_matches(pattern, symbol))
		return symbol;
	name = arena_strndup(arena, symbol,
			     ends_with(symbol, ".abi0") ? strlen(symbol) - strlen(".abi0") :
							  strcspn(symbol, "."));
	return pattern_matches(pattern, name) ? name : NULL;
}

/* "h" and a number, or "v" and two, each followed by "_"; "n" is a minus. Returns what follows. */
static const char *read_adjustment(const char *text, struct thunk *thunk)
{
	thunk->is_virtual = *text == 'v';
	thunk->this_offset =
		text[1] == 'n' ? -strtoll(text + 2, NULL, 10) : strtoll(text + 1, NULL, 10);
	for (int i = 0; i <= thunk->is_virtual && *text; i++)
		text = strchrnul(text, '_') + !!strchr(text, '_');
	return text;
}

const char *thunk_target(struct arena *arena, const char *symbol, struct thunk *thunk)
{
	const char *rest;

	if (!is_thunk(symbol) || strchr(symbol, '.'))
		return NULL;
	rest = read_adjustment(symbol + 3 + (symbol[3] == 'c'), thunk);
	if (symbol[3] == 'c')
		rest = read_adjustment(rest, &(struct thunk){});
	return arena_printf(arena, "_Z%s", rest);
}

/* A deleting destructor calls the complete one, and that, like a complete constructor, the base one. */
static bool is_later_variant(const char *symbol, const char *other)
{
	size_t at = 0;

	while (symbol[at] && symbol[at] == other[at])
		at++;
	return starts_with(symbol, "_Z") && at > 2 && strchr("CD", symbol[at - 1]) &&
	       isdigit((unsigned char)symbol[at]) && other[at] > symbol[at] && other[at] <= '2' &&
	       streq(symbol + at + 1, other + at + 1);
}

/* Go wraps a function for callers of its other convention. */
static bool is_other_abi(const char *symbol, const char *other)
{
	return starts_with(other, symbol) && streq(other + strlen(symbol), ".abi0");
}

static bool is_same_function(struct arena *arena, const char *symbol, const char *other)
{
	return is_later_variant(symbol, other) || is_other_abi(symbol, other) ||
	       is_other_abi(other, symbol) ||
	       streq(thunk_target(arena, symbol, &(struct thunk){}) ?: ".", other);
}

static bool is_form_of(struct program_file *file, const char *symbol, uint64_t target)
{
	user_elf_for_each_symbol_at(other, &file->elf, target)
		if (is_same_function(file->elf.arena, symbol, other->name))
			return true;
	return is_same_function(file->elf.arena, symbol, program_target_name(file, target));
}

bool passes_calls_on(struct program_file *file, const struct flow *flow, uint64_t address)
{
	const char *symbol = program_target_name(file, address);

	if (!starts_with(symbol, "_Z") && !program_is_go_code(file, address))
		return false;
	flow_for_each(instruction, flow)
		if (instruction->target && !flow_has(flow, instruction->target) &&
		    is_form_of(file, symbol, instruction->target))
			return true;
	return false;
}

bool is_changed_clone(struct program_file *file, uint64_t address)
{
	const char *symbol = program_target_name(file, address);

	return strstr(symbol, ".isra") || strstr(symbol, ".constprop");
}

static bool is_suffix_of_alias(const char *text)
{
	return !*text || strchr(".<", *text) || streq(text, "64");
}

/* Aliases have names like their function's: read and __read, open and open64, or two kinds of constructor. */
static bool are_names_alike(struct arena *arena, const char *name, const char *symbol)
{
	const char *other =
		demangled_name(arena, arena_strndup(arena, symbol, strcspn(symbol, "."))) ?: symbol;

	size_t length;

	/* A library's own names for it. */
	if (other == symbol && *symbol == '_' && !starts_with(symbol, "_Z"))
		return true;
	name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name + strspn(name, "_");
	other = strrchr(other, ':') ? strrchr(other, ':') + 1 : other;
	length = MIN(strcspn(name, ".<"), strcspn(other, ".<"));
	return !strncmp(name, other, length) && is_suffix_of_alias(name + length) &&
	       is_suffix_of_alias(other + length);
}

static bool may_be_chosen(struct probe_context *context, struct program_file *file,
			  uint64_t resolver, uint64_t address)
{
	return vec_contains(&ifunc_choices(context, file, resolver)->functions, address);
}

const char *code_sharer(struct probe_context *context, struct program_file *file, const char *name,
			uint64_t address, bool is_ifunc)
{
	struct arena *arena = context->arena;
	const char *sharer = NULL;
	unsigned count = 0;

	if (program_is_go_code(file, address))
		return NULL;
	if (is_ifunc) {
		vec_for_each(symbol, user_elf_symbols(&file->elf))
			if (symbol.type == STT_GNU_IFUNC &&
			    !are_names_alike(arena, name, symbol.name) &&
			    may_be_chosen(context, file, symbol.address, address))
				return symbol.name;
		return NULL;
	}
	user_elf_for_each_symbol_at(symbol, &file->elf, address) {
		if (symbol->type != STT_FUNC || !symbol->size)
			continue;
		count++;
		if (!sharer && !are_names_alike(arena, name, symbol->name))
			sharer = demangled_name(arena, symbol->name) ?: symbol->name;
	}
	/* DWARF may know a function by another name than its only symbol's. */
	return count > 1 ? sharer : NULL;
}
