// SPDX-License-Identifier: GPL-2.0-or-later
/* Any text, through parsing, analysis and emission, for a kernel of which nothing is known. */
#include "../target.h"
#include "emit/emit.h"
#include "probes/registry.h"
#include "syntax/printer.h"

static const char tapset[] = "function exit() %{ %} function error(s:string) %{ %}\n"
			     "function warn(s:string) %{ %} function log(s) { println(s) }\n"
			     "function strlen:long(s:string) %{ /* pure */ %}\n"
			     "function substr:string(s:string, a:long, b:long) %{ /* pure */ %}\n"
			     "function pid:long() %{ /* pure */ /* infallible */ %}\n"
			     "function tid:long() { return pid() } function target() { return 1 }\n"
			     "function execname:string() %{ /* pure */ %}\n"
			     "function ngroups:long() %{ /* pure */ /* run_state */ %}\n"
			     "function matched:string(n:long) %{ /* pure */ /* run_state */ %}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct diagnostics diag = { &arena };
	struct cache cache = { &arena };
	struct kernel kernel = { &arena, &cache, "6.1.0", arch_find("x86_64"), "" };
	struct debuginfo debuginfo = { &kernel };
	struct parse_settings settings = { { "6.1.0", "x86_64", "5.6", "stapdev", true,
					     &kernel.config } };
	struct library library = { &diag, &settings };
	struct probe_context context = { .arena = &arena,
					 .diag = &diag,
					 .kernel = &kernel,
					 .debuginfo = &debuginfo,
					 .families = &family_services,
					 .guru = true,
					 .prologue_searching = "auto" };
	struct program program = { &arena, &diag, &library, &context, size & 1 };
	const char *text = arena_strndup(&arena, (const char *)data, size);
	STRBUF(printed);

	/* These would look at the host's files. */
	if (strstr(text, "process") || strstr(text, "@cast"))
		return -1;
	strings_add(&arena, &settings.arguments, "4", "two words");
	library_add(&library, source_of_text(&arena, "tapset", tapset, SOURCE_STANDARD));
	print_unit(&printed,
		   library_add(&library, source_of_text(&arena, "input", text, SOURCE_USER)));
	if (!diag.errors && analyse(&program))
		emit_module(&program, &(struct emit_settings){ .script_name = "input" });
	return 0;
}
