// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel/code.h"

#include <stdlib.h>

#include "debuginfo/kernel_dwarf.h"
#include "lower/location.h"
#include "lower/place.h"
#include "runtime/shared/anchor.h"

const struct hook kernel_code_hook = {
	.header = "sources/kernel/code.h",
	.source = "tw_code_source",
	.site_type = "struct tw_code_site",
	.kind = { .type = "kprobe", .in_kernel_code = true },
	.return_type = "kretprobe",
	.uses_kprobes = true,
};

/* Where the kernel's symbols are, in the addresses that DWARF uses. */
struct kernel_layout {
	uint64_t anchor;
	struct VEC_OF(const struct kernel_symbol *) code; /* by address */
};

static int compare_addresses(const void *left, const void *right)
{
	const struct kernel_symbol *a = *(const struct kernel_symbol *const *)left,
				   *b = *(const struct kernel_symbol *const *)right;

	return a->address == b->address ? a->traceable - b->traceable :
	       a->address < b->address	? -1 :
					  1;
}

static const struct kernel_layout *kernel_layout(struct probe_context *context,
						 const struct code_file *file)
{
	struct kernel_layout *layout = table_get(&context->shared, "kernel layout");
	const struct kernel_image *image = kernel_image(context->kernel);

	if (layout)
		return layout;
	layout = arena_alloc(context->arena, sizeof(*layout));
	table_put(context->arena, &context->shared, "kernel layout", layout);
	dwarf_symbol_address(file->dwarf, TW_ANCHOR_SYMBOL, &layout->anchor);
	for (size_t i = 0; i < image->symbol_count; i++)
		if (symbol_is_code(&image->symbols[i]))
			vec_push(context->arena, &layout->code, &image->symbols[i]);
	if (layout->code.count)
		qsort(layout->code.items, layout->code.count, sizeof(const struct kernel_symbol *),
		      compare_addresses);
	return layout;
}

static uint64_t image_anchor(struct probe_context *context)
{
	const struct kernel_symbol *anchor =
		image_find_symbol(kernel_image(context->kernel), TW_ANCHOR_SYMBOL, NULL);

	return anchor ? anchor->address : 0;
}

struct kernel_address address_of_symbol(struct probe_context *context,
					const struct kernel_symbol *symbol)
{
	return (struct kernel_address){
		.symbol = symbol_name(kernel_image(context->kernel), symbol),
		.offset = 0,
		.traceable = symbol->traceable,
		.from_anchor = (int64_t)(symbol->address - image_anchor(context))
	};
}

bool address_in_module(const struct kernel_module *module, const char *section, uint64_t offset,
		       struct kernel_address *found)
{
	const struct module_symbol *holder = NULL, *anchor = NULL, *namesake = NULL;

	for (const struct module_symbol *symbol = module->symbols.items;
	     symbol < module->symbols.items + module->symbols.count; symbol++) {
		bool holds = offset - symbol->offset < symbol->size;

		if ((!holds && anchor) || !streq(symbol->section, section))
			continue;
		holder = holds && !holder ? symbol : holder;
		if (symbol->namesakes == 1 && (!anchor || symbol == holder))
			anchor = symbol;
		namesake = symbol->anchor ? symbol : namesake;
	}
	/* With a section for each function, one may have no symbol with a name of its own. */
	anchor = anchor ?: namesake;
	holder = holder ?: anchor;
	if (anchor)
		*found = (struct kernel_address){ .symbol = holder->name,
						  .offset = (int64_t)(offset - holder->offset),
						  .traceable = true,
						  .anchor = anchor->anchor,
						  .from_anchor = (int64_t)(holder->offset -
									   anchor->offset) };
	return anchor;
}

bool address_in_dwarf(struct probe_context *context, const struct code_file *file, uint64_t address,
		      struct kernel_address *found)
{
	const struct kernel_layout *layout;
	const char *section;
	size_t low = 0, high;

	if (file->data) {
		section = dwarf_section_offset(file->dwarf, &address);
		return section && address_in_module(file->data, section, address, found);
	}
	layout = kernel_layout(context, file);
	address += image_anchor(context) - layout->anchor;
	for (high = layout->code.count; low < high;) {
		size_t middle = (low + high) / 2;

		if (layout->code.items[middle]->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || low == layout->code.count)
		return false;
	*found = address_of_symbol(context, layout->code.items[low - 1]);
	found->offset = (int64_t)(address - layout->code.items[low - 1]->address);
	return true;
}

static struct node *runtime_call(struct probe_context *context, const struct token *at,
				 const char *header, const char *name, unsigned flags,
				 struct node_list arguments)
{
	struct node *call = intrinsic(context->arena, at, name, flags, arguments);

	call->header = header;
	return call;
}

static struct node *kernel_data(struct probe_context *context, const struct token *at,
				uint64_t address, uint64_t anchor)
{
	struct arena *arena = context->arena;

	/* x86 links per-CPU variables at 0, and never moves them: they are offsets. */
	if ((int64_t)address >= 0)
		return node_number(arena, at, (int64_t)address);
	return runtime_call(context, at, "lib/kernel_address.h", "tw_kernel_address", 0,
			    nodes(arena, node_number(arena, at, (int64_t)(address - anchor))));
}

static struct node *module_data(struct probe_context *context, const struct token *at,
				const struct kernel_module *module,
				const struct kernel_address *place)
{
	struct arena *arena = context->arena;

	return add_offset(arena,
			  runtime_call(context, at, "lib/module_symbol.h", "tw_module_address",
				       INTRINSIC_MAY_FAIL,
				       nodes(arena, node_string(arena, at, module->name),
					     node_string(arena, at, module->build_id),
					     node_string(arena, at, place->anchor))),
			  place->from_anchor + place->offset);
}

static struct node *data_address(struct probe_context *context, const struct code_file *file,
				 const struct site *site UNUSED, const struct token *at,
				 uint64_t address)
{
	struct kernel_address found;

	if (!file->data)
		return kernel_data(context, at, address, kernel_layout(context, file)->anchor);
	return address_in_dwarf(context, file, address, &found) ?
		       module_data(context, at, file->data, &found) :
		       NULL;
}

static struct node *symbol_address(struct probe_context *context, const struct code_file *file,
				   const struct token *at, const char *name)
{
	struct kernel_module *module = file->data;
	const struct module_symbol *in_module;
	const struct kernel_symbol *symbol;
	struct kernel_address found;
	size_t count;

	if (!module) {
		symbol = image_find_symbol(kernel_image(context->kernel), name, &count);
		return count == 1 ?
			       kernel_data(context, at, symbol->address, image_anchor(context)) :
			       NULL;
	}
	in_module = kernel_module_read(context->debuginfo, module) ?
			    table_get(&module->by_name, name) :
			    NULL;
	if (!in_module || in_module->namesakes > 1 ||
	    !address_in_module(module, in_module->section, in_module->offset, &found))
		return NULL;
	return module_data(context, at, module, &found);
}

/* Has the site's hook save the argument registers when its function is entered. */
static struct node *entry_register(struct probe_context *context, const struct site *site,
				   const struct token *at, unsigned offset)
{
	const struct code_site *code = site_code(site);
	const struct convention *convention = &context->kernel->arch->convention;
	struct arena *arena = context->arena;
	struct kernel_address here, entry;
	struct dwarf_expression frame;
	unsigned position = 0;
	struct place place;

	while (position < convention->argument_count && convention->arguments[position] != offset)
		position++;
	if (!code || position == convention->argument_count)
		return NULL;
	frame = dwarf_frame_address(code->file->dwarf, code->address);
	if (locate_expression(
		    &(struct locator){
			    .context = context, .file = code->file, .site = site, .at = at },
		    &frame, ctype_long(arena), &place) ||
	    !address_in_dwarf(context, code->file, code->address, &here) ||
	    !address_in_dwarf(context, code->file, dwarf_outer_entry(code->point.function),
			      &entry) ||
	    !streq(here.symbol, entry.symbol))
		return NULL;
	if (!site_has_field(site, "saves_arguments"))
		site_set_number(context, (struct site *)site, "saves_arguments", 1);
	return runtime_call(
		context, at, kernel_code_hook.header, "tw_entry_argument", INTRINSIC_MAY_FAIL,
		nodes(arena,
		      add_offset(arena, place.node, -(int64_t)convention->stack_arguments_offset),
		      node_number(arena, at, position)));
}

struct module_list *kernel_code_modules(struct probe_context *context)
{
	struct module_list *modules = table_get(&context->shared, "modules");

	if (!modules) {
		modules = arena_alloc(context->arena, sizeof(*modules));
		table_put(context->arena, &context->shared, "modules", modules);
	}
	return modules;
}

const struct code_file *kernel_code_file_unopened(struct probe_context *context,
						  struct kernel_module *module)
{
	const char *key =
		module ? arena_printf(context->arena, "code of %s", module->path) : "kernel code";
	struct code_file *file = table_get(&context->shared, key);

	if (!file) {
		file = arena_new(context->arena, struct code_file, module ? module->name : "kernel",
				 .instructions = context->kernel->arch->native,
				 .address = data_address, .symbol_address = symbol_address,
				 .data = module, .entry_register = entry_register);
		table_put(context->arena, &context->shared, key, file);
		if (module)
			vec_push(context->arena, kernel_code_modules(context), module);
	}
	return file;
}

const struct code_file *kernel_code_file(struct probe_context *context,
					 struct kernel_module *module, bool needs_dwarf)
{
	struct code_file *file = (struct code_file *)kernel_code_file_unopened(context, module);

	if (!file->dwarf)
		file->dwarf =
			kernel_dwarf(context->debuginfo, module, needs_dwarf, &file->why_no_dwarf);
	return file;
}
