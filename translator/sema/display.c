// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes that print unread globals, and that reset all for --monitor, in the script language. */
#include "common/strbuf.h"
#include "sema/passes.h"
#include "syntax/printer.h"

void mark_displayed_globals(struct program *program)
{
	vec_for_each(global, &program->globals)
		global->displayed = is_scripts_global(global) && global->writes && !global->reads;
}

static const char *conversion(enum type type)
{
	return type == TYPE_STRING ? "\\\"%s\\\"" : "%d";
}

static const char *value_conversion(const struct variable *global)
{
	return global->ctype || global->ctype_conflicts ? "%#x" : conversion(global->type);
}

static void write_display(struct arena *arena, struct strbuf *text, const struct variable *global)
{
	struct strings names = {}, conversions = {};
	const char *label = global->name, *keys = "", *value = global->name;

	for (int i = 0; i < global->arity; i++) {
		vec_push(arena, &names, arena_printf(arena, "__key%d_%u", i, global->number));
		vec_push(arena, &conversions, conversion(global->key_types[i]));
	}
	if (global->arity) {
		keys = strings_join(arena, &names, ", ");
		label = arena_printf(arena, "%s[%s]", global->name,
				     strings_join(arena, &conversions, ","));
		value = arena_printf(arena, "%s[%s]", global->name, keys);
		strbuf_printf(text, "foreach ([%s] in %s-)\n", keys, global->name);
		keys = arena_printf(arena, ", %s", keys);
	}
	if (global->type != TYPE_STATS) {
		strbuf_printf(text, "printf(\"%s=%s\\n\"%s, %s)\n", label, value_conversion(global),
			      keys, value);
		return;
	}
	strbuf_printf(
		text,
		"if (@count(%s)) printf(\"%s @count=%%d @min=%%d @max=%%d @sum=%%d @avg=%%d\\n\"%s",
		value, label, keys);
	strbuf_puts(text, replace_all(arena, ", @count(#), @min(#), @max(#), @sum(#), @avg(#))\n",
				      "#", value));
	strbuf_printf(text, "else printf(\"%s @count=0x0\\n\"%s)\n", label, keys);
}

static void bind_to(struct node *node, struct variable *global)
{
	if (node->kind == NODE_VARIABLE && streq(node->text, global->name))
		node->variable = global;
	node_for_each_slot(slot, node)
		bind_to(*slot, global);
}

static void add_probe_for(struct program *program, struct variable *global, struct strbuf *text)
{
	struct unit *unit =
		library_add(program->library,
			    source_of_text(program->arena, "<globals>",
					   strbuf_finish(text, program->arena), SOURCE_STANDARD));

	vec_for_each(probe, &unit->probes)
		bind_to(probe->code, global);
	use_unit(program, unit);
}

static void add_display(struct program *program, struct variable *global)
{
	struct strbuf text = {};

	strbuf_puts(&text, "probe end {\n");
	write_display(program->arena, &text, global);
	strbuf_puts(&text, "}\n");
	add_probe_for(program, global, &text);
}

static void add_reset(struct program *program, struct variable *global)
{
	struct strbuf text = {};

	strbuf_printf(&text, global->initial ? "probe %s { %s = " : "probe %s { delete %s",
		      program->reset_point, global->name);
	if (global->initial)
		print_expression(&text, global->initial);
	strbuf_puts(&text, " }\n");
	add_probe_for(program, global, &text);
}

bool add_global_probes(struct program *program)
{
	unsigned before = program->units.count;

	for (unsigned i = 0; i < before; i++) {
		vec_for_each(global, &program->units.items[i]->globals) {
			if (global->displayed)
				add_display(program, global);
			if (program->reset_point && is_scripts_global(global) && global->writes)
				add_reset(program, global);
		}
	}
	return program->units.count > before;
}
