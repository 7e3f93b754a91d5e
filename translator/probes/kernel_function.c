// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.function, from the kernel's symbol table. */
#include "probes/convention.h"

#define ANCHOR_SYMBOL "schedule" /* as in runtime/sources/address.c */
#define MAX_ACTIVE_MAX 1000000

static const struct hook entry_hook = { "sources/function.h", "tw_function_source",
					"struct tw_function_site" };
static const struct hook return_hook = { "sources/function.h", "tw_return_source",
					 "struct tw_return_site" };

static void add_function(struct probe_context *context, const struct probe_point *point,
			 const struct kernel_symbol *symbol, const char *function,
			 struct site_list *sites)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	bool is_return = point_find(point, "return");
	struct site *site = site_add(context, sites, is_return ? &return_hook : &entry_hook,
				     point_text_with(context->arena, point, "function", function));

	site->function = function;
	site->data = arena_new(context->arena, struct called_function, symbol_name(image, symbol));
	site->ops = &function_entry_ops;
	site_set_string(context, site, "address.symbol", symbol_name(image, symbol));
	site_set_number(context, site, "address.from_anchor",
			(int64_t)(symbol->address -
				  image_find_symbol(image, ANCHOR_SYMBOL, NULL)->address));
	if (!is_return)
		return;
	site->entry = arena_copy(context->arena, site, sizeof(*site));
	site->ops = &function_return_ops;
	site_set_number(context, site, "max_active", point_number(point, "maxactive", 0));
}

/* The length of a symbol's name in the source; 0 for a piece of a function, which is not its entry. */
static size_t source_name_length(const char *symbol)
{
	return strstr(symbol, ".cold") || strstr(symbol, ".part.") ? 0 : strcspn(symbol, ".");
}

static void suggest_function(struct probe_context *context, const struct kernel_image *image,
			     const char *name)
{
	struct strings names = {};

	for (size_t i = 0; i < image->symbol_count; i++)
		if (symbol_is_code(&image->symbols[i]))
			vec_push(context->arena, &names, symbol_name(image, &image->symbols[i]));
	diag_suggest(context->diag, name, &names);
}

static void resolve_function(struct probe_context *context, const struct probe_point *point,
			     struct site_list *sites)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	const char *pattern = point_string(point, "function");
	size_t prefix = strcspn(pattern, "*?[{\\"), untraceable = 0;
	int64_t max_active = point_number(point, "maxactive", 1);

	if (image->problem || strchr(pattern, '@')) {
		diag_error(context->diag, point->token, "%s",
			   image->problem ?: "a source file in a probe point needs DWARF");
		return;
	}
	if (max_active < 1 || max_active > MAX_ACTIVE_MAX) {
		diag_error(context->diag, point->token, "maxactive() must be from 1 to %d",
			   MAX_ACTIVE_MAX);
		return;
	}
	for (const struct kernel_symbol *symbol = image->symbols;
	     symbol < image->symbols + image->symbol_count; symbol++) {
		const char *name = symbol_name(image, symbol);

		if (strncmp(name, pattern, prefix) != 0 || !symbol_is_code(symbol) ||
		    !source_name_length(name))
			continue;
		if (strchr(name, '.') && !streq(name, pattern))
			name = arena_strndup(context->arena, name, source_name_length(name));
		if (!pattern_matches(pattern, name))
			continue;
		if (symbol->traceable)
			add_function(context, point, symbol, name, sites);
		else
			untraceable++;
	}
	if (sites->count || is_pattern(pattern))
		return;
	diag_error(
		context->diag, point->token,
		untraceable ?
			"the kernel does not allow '%s' to be traced" :
			"the kernel has no function '%s'; it may be inlined everywhere, or in a module",
		pattern);
	if (!untraceable && !point->optional)
		suggest_function(context, image, pattern);
}

const struct probe_family kernel_function_families[] = {
	{ "kernel.function(string){,.call,.return,.return.maxactive(number)}", resolve_function },
	{},
};
