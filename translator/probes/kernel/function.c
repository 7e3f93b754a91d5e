// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions and statements of the kernel and of its modules, and why a point has none. */
#include "common/file.h"
#include "probes/kernel/search.h"
#include "probes/syscall/table.h"
#include "runtime/shared/callers.h"

#define MAX_ACTIVE_MAX 1000000

/* The installed module that exports @name, or NULL. */
static const char *exporting_module(struct kernel *kernel, const char *name)
{
	const char *path = kernel_file(kernel, "/lib/modules/%s/modules.symbols", kernel->release);
	const char *wanted = arena_printf(kernel->arena, "symbol:%s ", name);
	const char *found =
		strstr((path ? file_read_text(kernel->arena, path) : NULL) ?: "", wanted);

	return found ? arena_strndup(kernel->arena, found + strlen(wanted),
				     strcspn(found + strlen(wanted), "\n")) :
		       NULL;
}

/* Of the scheduler's functions that are inlined, and so need DWARF. */
static const char *tracepoint_in_place_of(const char *name)
{
	if (pattern_matches("{context_switch,prepare_task_switch,finish_task_switch,__switch_to}",
			    name))
		return "sched_switch";
	return pattern_matches("ttwu_{do_wakeup,do_activate,queue}", name) ? "sched_wakeup" : NULL;
}

static void explain_no_function(struct site_search *search, const char *name)
{
	struct probe_context *context = search->context;
	const struct kernel_image *image = kernel_image(context->kernel);
	const char *home = search->module || search->point->optional ?
				   NULL :
				   exporting_module(context->kernel, name);
	const char *owner =
		search->module ? arena_printf(context->arena, "module %s", search->module->name) :
				 "the kernel";
	const struct syscall *call = NULL;
	struct strings names = {};

	if (search->module && image_find_symbol(image, name, NULL))
		diag_error(context->diag, search->point->token,
			   "%s has no function '%s'; use kernel.function(\"%s\")", owner, name,
			   name);
	else if (!search->module && (call = syscall_of_function(name, context->kernel->arch)))
		diag_error(context->diag, search->point->token,
			   "the kernel has no function '%s'; for the system call, use syscall.%s",
			   name, call->name);
	else if (home)
		diag_error(context->diag, search->point->token,
			   "'%s' is in a module; use module(\"%s\").function(\"%s\")", name, home,
			   name);
	else
		diag_error(context->diag, search->point->token, "%s has no function '%s'%s", owner,
			   name,
			   search->file->dwarf ? search->module ? "" : "; it may be in a module" :
			   search->module      ? "; it may be inlined everywhere" :
						 "; it may be inlined everywhere, or in a module");
	if (home || call || search->point->optional)
		return;
	if (!search->module && tracepoint_in_place_of(name))
		diag_note(context->diag, NULL, "kernel.trace(\"%s\") does its job on any kernel",
			  tracepoint_in_place_of(name));
	for (size_t i = 0; !search->module && i < image->symbol_count; i++)
		if (symbol_is_code(&image->symbols[i]))
			vec_push(context->arena, &names, symbol_name(image, &image->symbols[i]));
	for (unsigned i = 0; search->module && i < search->module->symbols.count; i++)
		if (search->module->symbols.items[i].is_code)
			vec_push(context->arena, &names, search->module->symbols.items[i].name);
	diag_suggest(context->diag, name, &names);
	if (!search->file->dwarf && search->file->why_no_dwarf)
		diag_note(context->diag, NULL, "inlined functions need DWARF, and %s",
			  search->file->why_no_dwarf);
}

static bool begin_search(struct site_search *search)
{
	const char *problem = kernel_image(search->context->kernel)->problem;
	int64_t max_active = point_number(search->point, "maxactive", 1);
	const struct token *at = search->point->token;
	struct diagnostics *diag = search->context->diag;

	if (problem)
		return diag_error(diag, at, "%s", problem);
	if (max_active < 1 || max_active > MAX_ACTIVE_MAX)
		return diag_error(diag, at, "maxactive() must be from 1 to %d", MAX_ACTIVE_MAX);
	return code_search_check_depth(&search->functions, TW_CALLERS_MAX);
}

static void end_search(struct site_search *search)
{
	const char *name = point_string(search->point, "function");
	const struct token *at = search->point->token;
	struct diagnostics *diag = search->context->diag;

	if (!code_search_check_size(&search->functions, search->sites))
		return;
	if (search->sites->count && search->untraceable.count && !search->context->listing &&
	    at->source->kind != SOURCE_STANDARD)
		diag_warning(
			diag, at,
			"%u site(s) are left out because they are in functions that are not traceable, such as %s; guru mode (-g) probes them",
			search->untraceable.count, search->untraceable.items[0]);
	else if (search->sites->count)
		return;
	else if (search->why_unsafe || search->why_none)
		diag_error(diag, at, "%s", search->why_unsafe ?: search->why_none);
	else if (name && !is_pattern(name) && search->file &&
		 !is_pattern(point_string(search->point, "module") ?: ""))
		explain_no_function(search, name);
}

static void resolve_kernel(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	struct site_search search;

	search_init(&search, context, point, sites);
	if (!begin_search(&search))
		return;
	search_file(&search);
	end_search(&search);
}

static void explain_no_module(struct site_search *search, const char *name)
{
	struct probe_context *context = search->context;
	struct strings names = {};

	if (kernel_module_is_built_in(context->debuginfo, name)) {
		diag_error(context->diag, search->point->token,
			   "%s is built into this kernel; write kernel for module(\"%s\")", name,
			   name);
		return;
	}
	diag_error(
		context->diag, search->point->token,
		"module '%s' was not found for kernel %s; name one that is not installed by the path of its .ko file",
		name, context->kernel->release);
	vec_for_each(module, kernel_modules(context->debuginfo))
		vec_push(context->arena, &names, module->name);
	diag_suggest(context->diag, name, &names);
}

/* kprobe.module needs no file: the runtime looks the function up. */
static void add_unseen(struct site_search *search, const char *module, const char *function)
{
	struct arena *arena = search->context->arena;

	search->module = arena_new(arena, struct kernel_module,
				   .name = kernel_module_canonical_name(arena, module), .path = "",
				   .build_id = "");
	search->file = kernel_code_file_unopened(search->context, NULL);
	add_symbol_site(
		search,
		&(struct kernel_address){
			.symbol = function, .offset = 0, .traceable = true, .anchor = function },
		function);
}

static void resolve_module(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	const char *name = point_string(point, "module"),
		   *function = point_string(point, "function");
	bool is_wild = is_pattern(name) && !strchr(name, '/');
	struct site_search search;

	search_init(&search, context, point, sites);
	if (!begin_search(&search))
		return;
	if (is_wild) {
		vec_for_each(module, kernel_modules(context->debuginfo)) {
			search.module = module;
			if (pattern_matches(strchr(name, '[') ?
						    name :
						    replace_all(context->arena, name, "-", "_"),
					    module->name) &&
			    kernel_module_read(context->debuginfo, module))
				search_file(&search);
		}
	} else if ((search.module = kernel_module_find(context->debuginfo, name))) {
		if (kernel_module_read(context->debuginfo, search.module))
			search_file(&search);
		else
			search_reject(&search, "%s is not a kernel module", search.module->path);
	} else if (search_has(&search, "kprobe") && !is_pattern(function) && !strchr(name, '/') &&
		   !point->optional && !kernel_module_is_built_in(context->debuginfo, name)) {
		add_unseen(&search, name, function);
	} else {
		explain_no_module(&search, name);
	}
	end_search(&search);
}

static void resolve_absolute(struct probe_context *context, const struct probe_point *point,
			     struct site_list *sites)
{
	int64_t address = point_number(point, "statement", 0);

	if (!context->guru) {
		diag_error(context->diag, point->token,
			   "an absolute address cannot be checked, so it needs guru mode (-g)");
		return;
	}
	site_set_number(context,
			site_add(context, sites, &kernel_code_hook,
				 arena_printf(context->arena, "%s.statement(%#lx).absolute",
					      point->components.items[0].name, address)),
			"offset", address);
}

#define ENDS "{,.call,.return,.return.maxactive(number)}"
#define FUNCTION ".function({string,number})"
#define CODE                                                                                    \
	"{" FUNCTION "{,.exported,.callee(string),.callees,.callees(number)}" ENDS "," FUNCTION \
	"{.inline,.label(string)},.statement({string,number}){,.nearest}}"

const struct probe_family kernel_function_families[] = {
	{ .pattern = "kernel" CODE, .resolve = resolve_kernel },
	{ .pattern = "module(string)" CODE, .resolve = resolve_module },
	{ .pattern = "kprobe.function(string)" ENDS, .resolve = resolve_kernel },
	{ .pattern = "kprobe.module(string).function(string)" ENDS, .resolve = resolve_module },
	{ .pattern = "{kernel,kprobe}.statement(number).absolute", .resolve = resolve_absolute },
	{},
};
