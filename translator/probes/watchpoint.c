// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.data and process.data. */
#include "lower/provider.h"
#include "runtime/shared/anchor.h"
#include "syntax/printer.h"

#define LENGTH_MAX 8

static const struct hook watchpoint_hook = {
	.header = "sources/watchpoint.h",
	.source = "tw_watchpoint_source",
	.site_type = "struct tw_watchpoint_site",
	.kind = { .type = "hwbkpt", .module = "kernel" },
};

/* Its symbol is an offset, or the address of the template that each CPU copies. */
static bool is_per_cpu(const struct kernel_image *image, const struct kernel_symbol *symbol)
{
	const struct kernel_symbol *start = image_find_symbol(image, "__per_cpu_start", NULL);
	const struct kernel_symbol *end = image_find_symbol(image, "__per_cpu_end", NULL);

	if (start && end && symbol->address >= start->address && symbol->address < end->address)
		return true;
	return strchr("aA", symbol->type) || (int64_t)symbol->address >= 0;
}

static bool find_distance(struct probe_context *context, const struct token *at, const char *name,
			  int64_t *distance)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	const struct kernel_symbol *anchor = image_find_symbol(image, TW_ANCHOR_SYMBOL, NULL);
	size_t count = 0;
	const struct kernel_symbol *symbol = image_find_symbol(image, name, &count);

	if (image->problem)
		return diag_error(context->diag, at, "%s", image->problem);
	if (!symbol || !anchor)
		return diag_error(context->diag, at, "the kernel has no symbol '%s'", name);
	if (count > 1)
		return diag_error(context->diag, at,
				  "the kernel has %zu symbols named '%s'; give an address", count,
				  name);
	if (symbol_is_code(symbol) || is_per_cpu(image, symbol))
		return diag_error(context->diag, at, "'%s' is %s, so it cannot be watched by name",
				  name, symbol_is_code(symbol) ? "code" : "per CPU");
	*distance = (int64_t)(symbol->address - anchor->address);
	return true;
}

static bool check_watchpoint(struct probe_context *context, const struct token *at, int64_t length)
{
	if (!context->kernel->arch->has_watchpoints)
		return diag_error(context->diag, at, "watchpoints are supported only on x86_64");
	if (!kernel_exports(context->kernel, "register_wide_hw_breakpoint"))
		return diag_error(context->diag, at, "this kernel has no hardware watchpoints");
	return (length >= 1 && length <= LENGTH_MAX) ||
	       diag_error(context->diag, at, "length() must be from 1 to %d", LENGTH_MAX);
}

static void resolve_watchpoint(struct probe_context *context, const struct probe_point *point,
			       struct site_list *sites)
{
	bool is_symbol = point_find(point, "data")->argument->kind == NODE_STRING;
	int64_t address = point_number(point, "data", 0), length = point_number(point, "length", 1);
	struct site *site;

	if (!check_watchpoint(context, point->token, length) ||
	    (is_symbol &&
	     !find_distance(context, point->token, point_string(point, "data"), &address)))
		return;
	while (length & (length - 1))
		length++;
	site = site_add(context, sites, &watchpoint_hook, point_text(context->arena, point));
	site_set_number(context, site, "address", address);
	site_set_number(context, site, "is_symbol", is_symbol);
	site_set_number(context, site, "watches_reads", point_find(point, "rw") != NULL);
	site_set_number(context, site, "length", length);
	if (point_find(point, "process"))
		site_set_number(context, site, "in_target", true);
}

static void resolve_in_process(struct probe_context *context, const struct probe_point *point,
			       struct site_list *sites)
{
	if (point_string(point, "data"))
		diag_error(context->diag, point->token,
			   "process.data takes an address; nm or gdb gives that of '%s'",
			   point_string(point, "data"));
	else if (point_number(point, "data", 0) < 0)
		diag_error(context->diag, point->token,
			   "that address is the kernel's; use kernel.data");
	else
		resolve_watchpoint(context, point, sites);
}

const struct probe_family watchpoint_families[] = {
	{ .pattern = "kernel.data({number,string}){,.length(number)}.{write,rw}",
	  .resolve = resolve_watchpoint },
	{ .pattern = "process.data({number,string}){,.length(number)}.{write,rw}",
	  .resolve = resolve_in_process },
	{},
};
