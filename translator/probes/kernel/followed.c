// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.followed.return: one site for every function, with a table of how each can fail. */
#include <stdlib.h>

#include "probes/kernel/blocklist.h"
#include "runtime/shared/result_kind.h"

static enum tw_result_kind kind_of(struct probe_context *context,
				   const struct kernel_address *function)
{
	const char *why_not;
	struct ctype *prototype, *result;

	if (blocklist_reason(context, function, true))
		return TW_RESULT_NO_ERROR;
	prototype = debuginfo_module_prototype(
		context->debuginfo, NULL,
		arena_strndup(context->arena, function->symbol, strcspn(function->symbol, ".")),
		&why_not);
	if (!prototype)
		return TW_RESULT_UNKNOWN;
	result = ctype_target(prototype);
	if (result->kind != CTYPE_POINTER &&
	    (result->kind != CTYPE_INTEGER || result->size < sizeof(int)))
		return TW_RESULT_NO_ERROR;
	/* Addresses, as of a new mapping, come in an unsigned long. */
	if (result->size == sizeof(long))
		return TW_RESULT_WORD;
	return result->is_signed ? TW_RESULT_INT : TW_RESULT_NO_ERROR;
}

static int compare_results(const void *left, const void *right)
{
	const struct tw_function_result *a = left, *b = right;

	/* Of several names for one function, the runtime takes the last. */
	if (a->from_anchor == b->from_anchor)
		return (a->kind != TW_RESULT_UNKNOWN) - (b->kind != TW_RESULT_UNKNOWN);
	return a->from_anchor > b->from_anchor ? 1 : -1;
}

static void set_results(struct probe_context *context, struct site *site)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	struct VEC_OF(struct tw_function_result) results = {};
	STRBUF(rows);

	for (size_t i = 0; i < image->symbol_count; i++) {
		struct kernel_address function = address_of_symbol(context, &image->symbols[i]);

		if (symbol_is_code(&image->symbols[i]) && function.traceable &&
		    !starts_with(function.symbol, "__cfi_"))
			vec_push(context->arena, &results,
				 (struct tw_function_result){
					 .from_anchor = (int)function.from_anchor,
					 .kind = kind_of(context, &function) });
	}
	if (results.count)
		qsort(results.items, results.count, sizeof(*results.items), compare_results);
	vec_for_each(result, &results)
		strbuf_printf(&rows, "{%d,%d},\n", result.from_anchor, result.kind);
	site_set_array(context, site, "results", "struct tw_function_result",
		       strbuf_finish(&rows, context->arena));
	site_set_number(context, site, "result_count", results.count);
}

static void resolve_followed(struct probe_context *context, const struct probe_point *point,
			     struct site_list *sites)
{
	const char *problem = debuginfo_problem(context->debuginfo, NULL);
	struct site *site;

	if (!problem && (!kernel_has_option(context->kernel, "CONFIG_KRETPROBE_ON_RETHOOK") ||
			 !kernel_has_option(context->kernel, "CONFIG_KPROBES_ON_FTRACE")))
		problem =
			"following every call needs a kernel whose return probes can start from ftrace, as on x86-64 since Linux 5.18";
	if (problem) {
		diag_error(context->diag, point->token, "%s", problem);
		return;
	}
	site = site_add(context, sites, &kernel_code_hook, "kernel.followed.return");
	if (!context->listing)
		set_results(context, site);
	site_make_return(context, site);
	probe_add_header(context, "sources/kernel/followed.h");
}

const struct probe_family followed_families[] = {
	{ .pattern = "__kernel_followed_return", .resolve = resolve_followed },
	{},
};
