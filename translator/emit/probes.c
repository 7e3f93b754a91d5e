// SPDX-License-Identifier: GPL-2.0-or-later
/* Handlers, and the tables that tie them to sites. Nothing here knows any probe family. */
#include "emit/emitter.h"

struct run {
	const struct handler *handler;
	struct attachment attachment;
	const char *code, *entry_code, *arming_test, *kind; /* names in C */
};

/* One place that is hooked, and what runs there. */
struct hooked_site {
	const char *fields;
	struct VEC_OF(struct run) runs;
};

struct binding {
	const struct hook *hook;
	struct table by_fields;
	struct VEC_OF(struct hooked_site *) sites;
};

struct probe_tables {
	struct emitter *emitter;
	struct strbuf *out;
	struct table handler_names; /* from a handler's text */
	struct table array_names; /* from the rows of a site's array */
	struct VEC_OF(struct binding *) bindings;
	unsigned probe_count;
	struct strings handlers; /* each probe's struct tw_timed_probe */
	struct table test_names; /* from an arming test's text */
	struct strings conditions; /* the test of each */
	struct strbuf tests;
};

static const char *define_handler(struct probe_tables *tables, const struct handler *handler,
				  const struct body *body)
{
	struct arena *arena = tables->emitter->arena;
	struct strbuf code CLEANUP(strbuf_deinit) = emit_handler(tables->emitter, handler, body);
	const char *name = table_get(&tables->handler_names, code.data), *text;

	if (name)
		return name;
	text = strbuf_finish(&code, arena);
	name = arena_printf(arena, "tw_handler%zu", tables->handler_names.count);
	table_put(arena, &tables->handler_names, text, name);
	define_new_pieces(tables->emitter, tables->out);
	strbuf_printf(tables->out, "static %svoid %s(struct tw_context *c)\n{\n%s}\n\n",
		      handler_is_exclusive(handler) ? "tw_cold " :
		      body->effects.full_regs	    ? "" :
						      "tw_unguarded ",
		      name, text);
	return name;
}

static const char *define_test(struct probe_tables *tables, const char *text)
{
	struct arena *arena = tables->emitter->arena;
	const char *name = table_get(&tables->test_names, text);

	if (name)
		return name;
	name = arena_printf(arena, "tw_arming%zu", tables->test_names.count);
	table_put(arena, &tables->test_names, text, name);
	strbuf_printf(&tables->tests, "static _Bool %s(void)\n{\n%s}\n\n", name, text);
	return name;
}

/* Its number, or -1 if some probe there always runs. */
static int condition_of(struct probe_tables *tables, const struct hooked_site *site)
{
	struct arena *arena = tables->emitter->arena;
	struct strings calls = {};
	const char *name;

	vec_for_each(run, &site->runs) {
		if (!run.arming_test)
			return -1;
		vec_push(arena, &calls, arena_printf(arena, "%s()", run.arming_test));
	}
	name = define_test(
		tables, arena_printf(arena, "\treturn %s;\n", strings_join(arena, &calls, " || ")));
	vec_for_each(known, &tables->conditions)
		if (known == name)
			return (int)known_at;
	vec_push(arena, &tables->conditions, name);
	return (int)tables->conditions.count - 1;
}

static struct binding *binding_for(struct probe_tables *tables, const struct hook *hook)
{
	struct arena *arena = tables->emitter->arena;

	vec_for_each(binding, &tables->bindings)
		if (streq(binding->hook->source, hook->source))
			return binding;
	vec_push(arena, &tables->bindings, arena_new(arena, struct binding, hook));
	probe_add_header(tables->emitter->program->context, hook->header);
	return vec_last(&tables->bindings);
}

static const char *define_array(struct probe_tables *tables, const struct site_field *field)
{
	struct arena *arena = tables->emitter->arena;
	const char *name = table_get(&tables->array_names, field->rows);

	if (name)
		return name;
	name = arena_printf(arena, "tw_array%zu", tables->array_names.count);
	table_put(arena, &tables->array_names, field->rows, name);
	strbuf_printf(tables->out, "static const %s %s[] = {\n%s\t{},\n};\n", field->row_type, name,
		      field->rows);
	return name;
}

static void add_run(struct probe_tables *tables, struct run run)
{
	struct arena *arena = tables->emitter->arena;
	struct binding *binding = binding_for(tables, run.attachment.site->hook);
	struct hooked_site *site;
	STRBUF(fields);

	vec_for_each(field, &run.attachment.site->fields) {
		const char *value = field.string ? quoted(arena, field.string) : field.function;

		if (field.rows)
			value = define_array(tables, &field);
		strbuf_printf(&fields, ", .%s = %s", field.name,
			      value ?: number_literal(arena, field.number));
		if (field.function)
			strbuf_printf(tables->out, "void %s(void);\n", field.function);
	}
	site = table_get(&binding->by_fields, strbuf_text(&fields));
	if (!site) {
		site = arena_new(arena, struct hooked_site, strbuf_finish(&fields, arena));
		table_put(arena, &binding->by_fields, site->fields, site);
		vec_push(arena, &binding->sites, site);
	}
	vec_push(arena, &site->runs, run);
}

/* Lists a site's probes, or those of its entry. Returns the room that their saved values take. */
static struct frame_size list_probes(struct probe_tables *tables, const struct hooked_site *site,
				     bool at_entry)
{
	struct arena *arena = tables->emitter->arena;
	struct frame_size offset = {};
	unsigned last = 0;

	vec_for_each(run, &site->runs)
		if (!at_entry || run.entry_code)
			last = run_at;
	vec_for_each(run, &site->runs) {
		struct frame_size saved = saved_size(run.handler, run.handler->saved.count);
		struct probe_row row = {
			.handler = run.handler,
			.attachment = run.attachment,
			.code = at_entry ? run.entry_code : run.code,
			.kind = run.kind,
			.saved_offset = offset,
			.at_entry = at_entry,
			.is_last = run_at == last,
		};

		if (!row.code)
			continue;
		if (tables->emitter->settings->timing)
			vec_push(arena, &tables->handlers,
				 arena_printf(
					 arena, "{ %s, %s }", row.code,
					 quoted(arena,
						token_place(arena, run.handler->probe->token))));
		emit_probe_row(tables->emitter, &row, tables->out);
		tables->probe_count++;
		offset.strings += saved.strings;
		offset.numbers += saved.numbers;
	}
	return offset;
}

static void list_site(struct probe_tables *tables, const struct hooked_site *site,
		      struct strbuf *sites)
{
	unsigned first = tables->probe_count, first_entry;
	struct frame_size saved = list_probes(tables, site, false);
	int condition = condition_of(tables, site);

	first_entry = tables->probe_count;
	list_probes(tables, site, true);
	strbuf_printf(sites, "\t{ .site = { .probes = tw_probes + %u", first);
	if (tables->probe_count > first_entry)
		strbuf_printf(
			sites,
			", .entry_probes = tw_probes + %u, .saved_size = TW_FRAME_SIZE(%u, %u)",
			first_entry, saved.strings, saved.numbers);
	if (condition >= 0)
		strbuf_printf(sites, ", .condition = tw_conditions + %d", condition);
	strbuf_printf(sites, " }%s },\n", site->fields);
}

static void add_handler(struct probe_tables *tables, const struct handler *handler)
{
	struct run run = { .handler = handler,
			   .code = define_handler(tables, handler, &handler->body) };
	const char *test;

	if (!node_is_empty(handler->entry.code))
		run.entry_code = define_handler(tables, handler, &handler->entry);
	test = emit_arming_test(tables->emitter, handler);
	if (test)
		run.arming_test = define_test(tables, test);
	vec_for_each(attachment, &handler->attachments) {
		run.attachment = attachment;
		run.kind = define_kind(tables->emitter, &attachment.site->kind, tables->out);
		add_run(tables, run);
	}
}

static void emit_bindings(struct probe_tables *tables)
{
	struct strbuf *out = tables->out;

	strbuf_puts(out, "static const struct tw_binding tw_bindings[] = {\n");
	vec_for_each(binding, &tables->bindings)
		strbuf_printf(out, "\t{ .source = &%s, .sites = tw_sites%u, .count = %u },\n",
			      binding->hook->source, binding_at, binding->sites.count);
	if (tables->emitter->logs_execution)
		strbuf_puts(out, "\t{ .source = &tw_execution_log_source },\n");
	if (tables->emitter->settings->timing)
		strbuf_printf(
			out,
			"\t{ .source = &tw_timing_source },\n};\n\nconst struct tw_timed_probe tw_timed_probes[] = {\n\t%s\n",
			strings_join(tables->emitter->arena, &tables->handlers, ",\n\t"));
	strbuf_puts(out, "};\n\n");
}

void emit_probes(struct emitter *emitter, struct strbuf *out, struct strbuf *metadata)
{
	struct probe_tables tables = { .emitter = emitter, .out = out };
	STRBUF(sites);

	vec_for_each(handler, &emitter->program->handlers) {
		if (!handler->attachments.items[0].site->hook)
			continue;
		add_handler(&tables, handler);
		vec_for_each(attachment, &handler->attachments)
			add_metadata(metadata, "probe", attachment.site->point);
	}
	strbuf_puts(out, "\nstatic const struct tw_probe tw_probes[] = {\n");
	vec_for_each(binding, &tables.bindings) {
		strbuf_printf(&sites, "static const %s tw_sites%u[] = {\n",
			      binding->hook->site_type, binding_at);
		vec_for_each(site, &binding->sites)
			list_site(&tables, site, &sites);
		strbuf_puts(&sites, "};\n\n");
	}
	strbuf_printf(out, "};\n\n%sstatic struct tw_condition tw_conditions[] = {\n",
		      strbuf_finish(&tables.tests, emitter->arena));
	vec_for_each(test, &tables.conditions)
		strbuf_printf(out, "\t{ .holds = %s },\n", test);
	strbuf_printf(out, "};\n\n%s", strbuf_text(&sites));
	emit_bindings(&tables);
}
