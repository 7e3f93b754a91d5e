// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/lookup.h"

#include "debuginfo/kernel_dwarf.h"
#include "debuginfo/module.h"
#include "lower/location.h"

/* NULL, and *why_not, if there is none of that name. */
static const struct code_file *find_file(struct probe_context *context, const char *name,
					 const char **why_not)
{
	struct kernel_module *module =
		streq(name, "kernel") ? NULL : kernel_module_find(context->debuginfo, name);
	const struct code_file *file = NULL;

	if (module || streq(name, "kernel") || kernel_module_is_built_in(context->debuginfo, name))
		return context->families->kernel_file(context, module);
	if (!ends_with(name, ".ko"))
		file = context->families->program_file(context, name);
	if (!file)
		*why_not = arena_printf(context->arena, "there is no module or program '%s'", name);
	return file;
}

static const struct code_file *own_file(struct lowering *lowering)
{
	return site_file(lowering->context, lowering->site) ?:
		       lowering->context->families->kernel_file(lowering->context, NULL);
}

static const struct code_file *with_dwarf(struct probe_context *context,
					  const struct code_file *file, bool needed)
{
	return file->in_user_space ?
		       file :
		       context->families->kernel_file_with_dwarf(context, file->data, needed);
}

static struct ctype *type_in_file(struct probe_context *context, const struct code_file *file,
				  const char *name, const char **why_not)
{
	struct ctype *type = NULL;

	if (!file->in_user_space && debuginfo_allows(context->debuginfo, "btf"))
		type = debuginfo_module_type(context->debuginfo, file->data, name);
	if (type)
		return type;
	file = with_dwarf(context, file, false);
	type = file->dwarf ? dwarf_find_type(file->dwarf, name) : NULL;
	if (!type && !file->in_user_space && file->data)
		type = type_in_file(context, context->families->kernel_file(context, NULL), name,
				    why_not);
	if (!file->dwarf && file->in_user_space)
		*why_not = file->why_no_dwarf;
	else if (!file->dwarf && !debuginfo_allows(context->debuginfo, "btf"))
		*why_not = arena_printf(context->arena, "--debuginfo=dwarf needs DWARF, and %s",
					file->why_no_dwarf);
	else if (!file->dwarf && debuginfo_problem(context->debuginfo, file->data))
		*why_not = debuginfo_problem(context->debuginfo, file->data);
	else
		*why_not = arena_printf(context->arena, "%s has none of that name",
					streq(file->name, "kernel") ? "the kernel" : file->name);
	return type;
}

static struct ctype *type_in_headers(struct probe_context *context, const char *headers,
				     const char *name, const char **why_not)
{
	struct ctype *type =
		starts_with(headers, "kernel<") ? debuginfo_type(context->debuginfo, name) : NULL;
	struct dwarf_file *file;

	if (type || !(file = header_dwarf(context->debuginfo, headers, why_not)))
		return type;
	*why_not = arena_printf(context->arena, "%s does not define it", headers);
	return dwarf_find_type(file, name);
}

struct ctype *lookup_type(struct lowering *lowering, const struct node *name, const char *files)
{
	struct probe_context *context = lowering->context;
	struct strings list = strings_split(context->arena, files ?: "", ":");
	const struct code_file *file = own_file(lowering);
	const char *why_not = NULL, *ignored;
	struct ctype *type = NULL;

	/* A tapset's own @cast means the kernel, even when a program's probe calls it. */
	if (!list.count && (!file->in_user_space || name->token->source->kind != SOURCE_STANDARD))
		type = type_in_file(context, file, name->text, &why_not);
	if (!list.count && !type && file->in_user_space)
		type = type_in_file(context, context->families->kernel_file(context, NULL),
				    name->text, why_not ? &ignored : &why_not);
	for (unsigned i = 0; i < list.count && !type; i++) {
		if (strchr(list.items[i], '<'))
			type = type_in_headers(context, list.items[i], name->text, &why_not);
		else if ((file = find_file(context, list.items[i], &why_not)))
			type = type_in_file(context, file, name->text, &why_not);
	}
	if (!type)
		diag_error(context->diag, name->token, "cannot find type '%s': %s", name->text,
			   why_not);
	return type;
}

static const struct dwarf_variable *global_in_file(struct lowering *lowering,
						   const struct code_file *file, const char *text,
						   const char **why_not)
{
	struct arena *arena = lowering->context->arena;
	const struct code_site *code = site_code(lowering->site);
	const char *name = arena_strndup(arena, text, strcspn(text, "@")),
		   *source = strchr(text, '@');
	const struct dwarf_variable *variable;
	unsigned count;

	if (!file->dwarf) {
		*why_not =
			file->in_user_space ?
				file->why_no_dwarf :
				arena_printf(
					arena,
					"the type of a global needs DWARF, and %s; &@var() needs only a symbol of that name",
					file->why_no_dwarf);
		return NULL;
	}
	variable =
		dwarf_find_global(file->dwarf, name, source ? source + 1 : NULL,
				  code && code->file == file ? code->point.function : NULL, &count);
	*why_not = count ? arena_printf(arena, "%u files have one; choose with \"%s@FILE\"", count,
					name) :
			   arena_printf(arena, "%s has none of that name",
					streq(file->name, "kernel") ? "the kernel" : file->name);
	return variable;
}

bool lookup_global(struct lowering *lowering, const struct node *name, const char *files,
		   bool required, struct place *place)
{
	struct probe_context *context = lowering->context;
	struct strings list = strings_split(context->arena, files ?: "", ":");
	const struct dwarf_variable *variable = NULL;
	const struct code_file *file = NULL;
	struct dwarf_expression expression;
	const char *why_not = NULL, *ignored;

	if (!list.count) {
		file = with_dwarf(context, own_file(lowering), required);
		variable = global_in_file(lowering, file, name->text, &why_not);
		/* A module sees the kernel's globals. */
		if (!variable && !file->in_user_space && file->data) {
			file = context->families->kernel_file_with_dwarf(context, NULL, false);
			variable = global_in_file(lowering, file, name->text, &ignored);
		}
	}
	for (unsigned i = 0; i < list.count && !variable; i++) {
		file = find_file(context, list.items[i], &why_not);
		file = file ? with_dwarf(context, file, true) : NULL;
		variable = file ? global_in_file(lowering, file, name->text, &why_not) : NULL;
	}
	if (!variable)
		return required && diag_error(context->diag, name->token,
					      "cannot find global '%s': %s", name->text, why_not);
	expression = dwarf_location(variable, NULL, 0);
	why_not = locate_expression(&(struct locator){ .context = context,
						       .file = file,
						       .site = lowering->site,
						       .at = name->token },
				    &expression, variable->type, place);
	return !why_not || diag_error(context->diag, name->token, "global '%s' cannot be read: %s",
				      name->text, why_not);
}

struct node *lookup_symbol(struct lowering *lowering, const struct node *name, const char *files)
{
	struct probe_context *context = lowering->context;
	struct strings list = strings_split(context->arena, files ?: "", ":");
	const struct code_file *own = own_file(lowering);
	const char *ignored;

	if (!list.count && !own->in_user_space)
		strings_add(context->arena, &list, own->name, "kernel");
	vec_for_each(owner, &list) {
		const struct code_file *file = find_file(context, owner, &ignored);
		struct node *address;

		if (!file || !file->symbol_address || with_dwarf(context, file, false)->dwarf)
			return NULL;
		address = file->symbol_address(context, file, name->token, name->text);
		if (address)
			return address;
	}
	return NULL;
}
