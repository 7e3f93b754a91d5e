// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls: to script functions, to the runtime, and into embedded C. */
#include "emit/emitter.h"
#include "sema/passes.h"

const char *function_name(struct arena *arena, const struct function *function)
{
	return arena_printf(arena, "tw_f%u_%s", function->number,
			    replace_all(arena, function->name, "$", "_"));
}

static bool writes_globals(const struct function *function)
{
	vec_for_each(use, &function->body.effects.globals)
		if (use.access & ACCESS_WRITE)
			return true;
	return false;
}

static void call_one(struct coder *coder, const struct node *call, const struct function *function,
		     const char *result, const char *arguments)
{
	struct emitter *emitter = coder->emitter;
	const struct frame_size *frame = &emitter->function_frames[function->number];
	bool not_yet_emitted = coder->function && function->number >= coder->function->number;
	bool acts = acts_itself(function->body.code);

	if (acts && coder->asks_to_act && function->type == TYPE_STRING)
		line(coder, "*%s = 0;", result);
	open_action(coder, acts);
	line(coder, "%s%s%s(c, tw_frame + TW_FRAME_SIZE(%u, %u)%s%s%s);",
	     function->type == TYPE_LONG ? result : "", function->type == TYPE_LONG ? " = " : "",
	     function_name(coder->arena, function), coder->strings, coder->own.numbers,
	     function->type == TYPE_STRING ? ", " : "", function->type == TYPE_STRING ? result : "",
	     arguments);
	close_action(coder, acts);
	coder->callees.strings = MAX(coder->callees.strings, frame->strings);
	coder->callees.numbers = MAX(coder->callees.numbers, frame->numbers);
	if (not_yet_emitted || emitter->function_may_fail[function->number])
		check_error(coder, call);
}

const char *emit_call(struct coder *coder, struct node *call)
{
	bool unstable = false;
	struct strings values;
	const char *result, *arguments;
	unsigned nested = 0;

	vec_for_each(function, call->overloads)
		unstable |= writes_globals(function);
	values = emit_operands(coder, &call->list, unstable);
	arguments = arena_printf(coder->arena, "%s%s", values.count ? ", " : "",
				 strings_join(coder->arena, &values, ", "));
	result = call->type == TYPE_STRING ? new_string(coder) :
		 call->type == TYPE_LONG   ? new_number(coder, "0") :
					     "0";
	if (call->type == TYPE_STRING && call->overloads->count > 1)
		line(coder, "*%s = 0;", result);
	vec_for_each(function, call->overloads) {
		call_one(coder, call, function, result, arguments);
		if (!function->may_defer)
			break;
		open_block(coder, "if (c->try_next) ");
		line(coder, "c->try_next = 0;");
		nested++;
	}
	if (nested == call->overloads->count) {
		line(coder, "tw_error(c, \"all functions exhausted: every %%s() said next\", %s);",
		     quoted(coder->arena, call->text));
		check_error(coder, call);
	}
	while (nested--)
		close_block(coder);
	return result;
}

static const char *name_table(struct emitter *emitter, const char *rows)
{
	if (!table_get(&emitter->name_tables, rows))
		table_put(emitter->arena, &emitter->name_tables, rows,
			  arena_printf(emitter->arena, "tw_names%zu", emitter->name_tables.count));
	return table_get(&emitter->name_tables, rows);
}

void emit_name_tables(const struct emitter *emitter, struct strbuf *out)
{
	struct strings tables = table_keys(emitter->arena, &emitter->name_tables);

	vec_for_each(rows, &tables)
		strbuf_printf(out, "static const struct tw_name %s[] = {\n%s\t{},\n};\n",
			      (const char *)table_get(&emitter->name_tables, rows), rows);
}

const char *emit_intrinsic(struct coder *coder, struct node *node)
{
	struct strings values = emit_operands(coder, &node->list, false), arguments = {};
	const char *result = node->type == TYPE_STRING ? new_string(coder) : NULL, *call;

	if (node->flags & INTRINSIC_IS_NAMES)
		return new_number(coder, "(long)%s", name_table(coder->emitter, node->text));
	strings_add(coder->arena, &arguments, "c", result);
	vec_extend(coder->arena, &arguments, &values);
	call = arena_printf(coder->arena, "%s(%s)", node->text,
			    strings_join(coder->arena, &arguments, ", "));
	if (node->header)
		probe_add_header(coder->emitter->program->context, node->header);
	if (acts_itself(node) && coder->asks_to_act && !result)
		call = arena_printf(coder->arena,
				    node->type == TYPE_LONG ? "tw_may_act(c) ? %s : 0" :
							      "if (tw_may_act(c)) %s",
				    call);
	if (node->type == TYPE_LONG)
		result = new_number(coder, "%s", call);
	else
		line(coder, "%s;", call);
	if (coder->emitter->program->skip_bad_variables && node_reads_memory(node))
		line(coder, "if (c->last_error) tw_catch(c, 0);");
	else if (node->flags & INTRINSIC_MAY_FAIL)
		check_error(coder, node);
	return result ?: "0";
}

/* In a script's function, an expression sees the parameters as a body in C would. */
static void define_arguments(struct coder *coder, const char *code)
{
	if (!strstr(code, "STAP_ARG_"))
		return;
	vec_for_each(local, &coder->body->locals) {
		const char *storage = table_get(&coder->storage, local->name);

		if (local->storage == STORAGE_PARAMETER && storage)
			strbuf_printf(&coder->code, "#define STAP_ARG_%s %s\n", local->name,
				      storage);
	}
}

static void undefine_arguments(struct coder *coder, const char *code)
{
	if (strstr(code, "STAP_ARG_"))
		vec_for_each(local, &coder->body->locals)
			strbuf_printf(&coder->code, "#undef STAP_ARG_%s\n", local->name);
}

const char *emit_embedded_expression(struct coder *coder, struct node *node)
{
	const char *code = embedded_code(coder->arena, node), *result;
	bool is_ours = node->token->source->kind == SOURCE_STANDARD;
	bool asks = coder->asks_to_act && acts_itself(node);

	if (!is_ours)
		line(coder, "tw_enter_embedded(c);");
	define_global_accessors(coder, node);
	define_arguments(coder, code);
	if (node->type == TYPE_STRING) {
		result = new_string(coder);
		line(coder, "tw_string_set(%s, %s(%s));", result,
		     asks ? "!tw_may_act(c) ? \"\" : " : "", code);
	} else {
		result = new_number(coder, "%s(long)(%s)", asks ? "!tw_may_act(c) ? 0 : " : "",
				    code);
	}
	undefine_arguments(coder, code);
	if (!is_ours || !embedded_has_tag(node, "infallible"))
		check_error(coder, node);
	return result;
}
