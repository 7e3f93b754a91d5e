// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/callback.h"

#include "common/digest.h"
#include "debuginfo/btf_spelling.h"

static const char *definition(struct arena *arena, const char *name, const struct strings *types)
{
	STRBUF(text);

	strbuf_printf(&text, "TW_TYPED_CALLBACK(%s, (", name);
	vec_for_each(type, types)
		strbuf_printf(&text, "%s%s a%u", type_at ? ", " : "", type, type_at);
	strbuf_puts(&text, "), a0");
	for (unsigned i = 1; i < types->count; i++)
		strbuf_printf(&text, ", TW_AS_WORD(a%u)", i);
	strbuf_printf(&text, ")\nTW_TYPED_CALL(%s_caller, (%s), data", name,
		      strings_join(arena, types, ", "));
	for (unsigned i = 1; i < types->count; i++)
		strbuf_printf(&text, ", TW_FROM_WORD(%s, %u)", types->items[i], i - 1);
	strbuf_putc(&text, ')');
	return strbuf_finish(&text, arena);
}

bool tracepoint_add_callback(struct probe_context *context, struct site *site,
			     struct kernel_module *module, const char *name)
{
	struct arena *arena = context->arena;
	struct spelling spelling = {};
	const char *types, *callback;

	if (context->listing || (!kernel_has_option(context->kernel, "CONFIG_CFI_CLANG") &&
				 !kernel_has_option(context->kernel, "CONFIG_CFI")))
		return true;
	if (!debuginfo_spell_tracepoint(context->debuginfo, module, name, &spelling))
		return false;
	types = strings_join(arena, &spelling.parameters, ",");
	callback = arena_printf(arena, "tw_callback_%.16s", digest(arena, types, strlen(types)));
	probe_add_c(context, "#include \"sources/tracepoint_callback.h\"");
	vec_for_each(declaration, &spelling.declarations)
		probe_add_c(context, declaration);
	probe_add_c(context, definition(arena, callback, &spelling.parameters));
	site_set_function(context, site, "callback", callback);
	site_set_function(context, site, "caller", arena_printf(arena, "%s_caller", callback));
	return true;
}
