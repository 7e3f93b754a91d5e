// SPDX-License-Identifier: GPL-2.0-or-later
/* What -l, -L and -p2 print. */
#include <stdio.h>

#include "driver/compilation.h"
#include "lower/lower.h"
#include "syntax/printer.h"

static void add_variables(struct compilation *compilation, const struct handler *handler,
			  const struct site *site, struct strbuf *line)
{
	struct site_variables variables;

	vec_for_each(local, &handler->body.locals)
		if (local->writes && !starts_with(local->name, "__"))
			strbuf_printf(line, " %s:%s", local->name, type_name(local->type));
	site_list_variables(&compilation->probe_context, site, &variables);
	/* An alias has variables of its own. */
	if (handler->chain.count == 1)
		site_add_fields(&compilation->probe_context, site, &variables);
	vec_for_each(variable, &variables)
		strbuf_printf(line, variable.is_hidden ? " @field(\"%s\"):%s" : " $%s:%s",
			      variable.name, variable.type->name);
}

bool list_probe_points(struct compilation *compilation)
{
	bool with_variables = compilation->options->list_variables_point;
	struct table lines = {};
	struct strings names;

	if (!analyse_for_listing(&compilation->program, compilation->script, with_variables))
		return false;
	vec_for_each(handler, &compilation->program.handlers) {
		vec_for_each(attachment, &handler->attachments) {
			STRBUF(line);

			if (table_get(&lines, attachment.name))
				continue;
			if (with_variables)
				add_variables(compilation, handler, attachment.site, &line);
			table_put(compilation->arena, &lines, attachment.name,
				  strbuf_finish(&line, compilation->arena));
		}
	}
	names = table_keys(compilation->arena, &lines);
	vec_for_each(name, &names)
		printf("%s%s\n", name, (const char *)table_get(&lines, name));
	return names.count;
}

static void print_variable(struct strbuf *out, const struct variable *variable)
{
	strbuf_printf(out, "%s:%s", variable->name, type_name(variable->type));
	for (int i = 0; i < variable->arity; i++)
		strbuf_printf(out, "%s%s%s", i ? ", " : " [", type_name(variable->key_types[i]),
			      i == variable->arity - 1 ? "]" : "");
	strbuf_putc(out, '\n');
}

static void print_locals(struct strbuf *out, const struct body *body)
{
	vec_for_each(local, &body->locals) {
		if (local->storage != STORAGE_LOCAL || (!local->reads && !local->writes))
			continue;
		strbuf_puts(out, "# local ");
		print_variable(out, local);
	}
}

void print_program(const struct program *program)
{
	STRBUF(out);

	strbuf_puts(&out, "# globals\n");
	vec_for_each(global, &program->globals)
		print_variable(&out, global);
	strbuf_puts(&out, "# functions\n");
	vec_for_each(function, &program->functions) {
		print_function(&out, function);
		print_locals(&out, &function->body);
	}
	strbuf_puts(&out, "# probes\n");
	vec_for_each(handler, &program->handlers) {
		vec_for_each(attachment, &handler->attachments)
			strbuf_printf(&out, "%s /* <- %s */\n", attachment.site->point,
				      attachment.name);
		if (!node_is_empty(handler->entry.code)) {
			strbuf_puts(&out, "/* at entry */ ");
			print_statement(&out, handler->entry.code, 0);
			strbuf_putc(&out, '\n');
		}
		print_statement(&out, handler->body.code, 0);
		strbuf_putc(&out, '\n');
		print_locals(&out, &handler->body);
	}
	fputs(out.data, stdout);
}
