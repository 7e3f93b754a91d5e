// SPDX-License-Identifier: GPL-2.0-or-later
/* The C function for a script function or a handler. */
#include "emit/emitter.h"

/* More locals than this go in the frame, to spare the kernel's stack. */
#define STACK_WORDS_MAX 24
/* Code that cannot loop, and runs at most this many statements, is not counted. */
#define UNCOUNTED_STATEMENTS_MAX 200

static bool needs_budget(const struct emitter *emitter, const struct effects *effects)
{
	return !emitter->settings->suppress_time_limits &&
	       (emitter->counts_always || effects->loops || effects->recurses ||
		effects->statements > UNCOUNTED_STATEMENTS_MAX);
}

static struct coder new_coder(struct emitter *emitter, const struct body *body)
{
	return (struct coder){ .emitter = emitter,
			       .arena = emitter->arena,
			       .body = body,
			       .is_long = body_is_long(body),
			       .indent = 1,
			       .on_error = "out",
			       .counts_statements = needs_budget(emitter, &body->effects) };
}

static const char *parameter_name(struct arena *arena, const struct variable *parameter)
{
	return arena_printf(arena, "tw_p_%s", parameter->name);
}

/* A number, or the address of a string that is not the local's own. */
static bool is_one_word(const struct coder *coder, const struct variable *local)
{
	return local->type == TYPE_LONG || is_lasting_local(coder, local) ||
	       (local->storage == STORAGE_PARAMETER && !local->writes);
}

static const char *declare_local(struct coder *coder, const struct variable *local,
				 unsigned *on_stack)
{
	bool is_parameter = local->storage == STORAGE_PARAMETER,
	     is_number = local->type == TYPE_LONG;
	const char *type = is_number ? "long " : "const char *", *storage;
	const char *initial = is_parameter ? parameter_name(coder->arena, local) :
			      is_number	   ? "0" :
					     "TW_LITERAL(\"\")";

	if (!is_one_word(coder, local)) {
		storage = new_string(coder);
		store(coder, TYPE_STRING, storage, initial);
	} else if (is_parameter && !coder->is_long) {
		storage = initial;
	} else if (!coder->is_long && (*on_stack)++ < STACK_WORDS_MAX) {
		storage = arena_printf(coder->arena, "tw_l_%s", local->name);
		line(coder, "%s%s = %s;", type, storage, initial);
	} else {
		storage = arena_printf(coder->arena, "((%s*)tw_frame)[%u]", type,
				       coder->own.numbers++);
		line(coder, "%s = %s;", storage, initial);
	}
	return storage;
}

static void declare_locals(struct coder *coder)
{
	unsigned on_stack = 0;

	find_changing_locals(coder, coder->body->code);
	/* The words come first in the frame, so their count must be known before any string's place. */
	for (int words = 1; words >= 0; words--)
		vec_for_each(local, &coder->body->locals)
			if ((local->type == TYPE_LONG || local->type == TYPE_STRING) &&
			    is_one_word(coder, local) == words &&
			    (local->storage == STORAGE_PARAMETER || local->reads || local->writes))
				table_put(coder->arena, &coder->storage, local->name,
					  declare_local(coder, local, &on_stack));
}

static void grow(struct frame_size *size, struct frame_size other)
{
	size->strings = MAX(size->strings, other.strings);
	size->numbers = MAX(size->numbers, other.numbers);
}

static struct frame_size finish_frame(struct coder *coder)
{
	struct frame_size total = { .strings = coder->own.strings + coder->callees.strings,
				    .numbers = coder->own.numbers + coder->callees.numbers };

	grow(&coder->emitter->deepest, total);
	if (coder->function)
		grow(&coder->emitter->largest, coder->own);
	return total;
}

void emit_prototype(struct emitter *emitter, const struct function *function, struct strbuf *out)
{
	strbuf_printf(out, "static %s%s %s(struct tw_context *c, char *tw_frame%s",
		      function_is_embedded(function) ? "inline " : "",
		      function->type == TYPE_LONG ? "long" : "void",
		      function_name(emitter->arena, function),
		      function->type == TYPE_STRING ? ", char *tw_result" : "");
	for (unsigned i = 0; i < function->parameter_count; i++) {
		const struct variable *parameter = function->body.locals.items[i];

		strbuf_printf(out, ", %s%s",
			      parameter->type == TYPE_STRING ? "const char *" : "long ",
			      parameter_name(emitter->arena, parameter));
	}
	strbuf_putc(out, ')');
}

/* Before version 1.8, C reached its arguments and its result through THIS. */
static bool uses_this(const struct coder *coder)
{
	const struct node *code = coder->function->body.code;

	return code->kind == NODE_EMBEDDED && strstr(code->text, "THIS") &&
	       (embedded_has_tag(code, "unmangled") ||
		language_is_before(&coder->emitter->program->library->settings->conditions, "1.8"));
}

static void declare_this(struct coder *coder)
{
	const struct function *function = coder->function;

	open_block(coder, "struct ");
	line(coder, "%s__retvalue;", function->type == TYPE_STRING ? "char *" : "long long ");
	vec_for_each(parameter, &function->body.locals)
		line(coder, "typeof(STAP_ARG_%s) %s;", parameter->name, parameter->name);
	coder->indent--;
	line(coder, "} THIS[1] = { { %s,", function->type == TYPE_STRING ? "tw_result" : "0");
	vec_for_each(parameter, &function->body.locals)
		line(coder, "\tSTAP_ARG_%s,", parameter->name);
	line(coder, "} };");
}

static void emit_embedded_body(struct coder *coder)
{
	const struct function *function = coder->function;
	const struct node *code = function->body.code;
	bool is_ours = code->token->source->kind == SOURCE_STANDARD;

	vec_for_each(parameter, &function->body.locals) {
		const char *value = parameter_name(coder->arena, parameter);

		/* Other people's C may change its string arguments. */
		if (parameter->type == TYPE_STRING && !is_ours) {
			value = new_string(coder);
			store(coder, TYPE_STRING, value, parameter_name(coder->arena, parameter));
		}
		line(coder, "%sSTAP_ARG_%s = %s;",
		     parameter->type != TYPE_STRING ? "long long " :
		     is_ours			    ? "const char *" :
						      "char *",
		     parameter->name, value);
	}
	if (!is_ours)
		line(coder, "tw_enter_embedded(c);");
	strbuf_printf(&coder->code, "#undef STAP_RETURN\n#define STAP_RETURN TW_RETURN_%s\n",
		      function->type == TYPE_LONG   ? "LONG" :
		      function->type == TYPE_STRING ? "STRING" :
						      "NOTHING");
	define_global_accessors(coder, code);
	if (uses_this(coder))
		declare_this(coder);
	line(coder, "{%s}", embedded_code(coder->arena, code));
	coder->may_fail |= !is_ours || !embedded_has_tag(code, "infallible");
}

void emit_function(struct emitter *emitter, const struct function *function, struct strbuf *out)
{
	struct coder coder = new_coder(emitter, &function->body);
	bool nests = emitter->checks_nesting && (function->unit->source->kind != SOURCE_STANDARD ||
						 function->body.effects.recurses);

	coder.function = function;
	coder.asks_to_act = emitter->repeats_handlers;
	coder.may_fail = nests;
	if (function->type != TYPE_NONE)
		line(&coder,
		     function->type == TYPE_LONG ? "long long tw_result = 0;" : "*tw_result = 0;");
	if (nests)
		line(&coder, "if (!tw_nest(c, MAXNESTING)) return%s;",
		     function->type == TYPE_LONG ? " 0" : "");
	if (function_is_embedded(function)) {
		emit_embedded_body(&coder);
	} else {
		declare_locals(&coder);
		emit_statement(&coder, function->body.code);
	}
	strbuf_puts(&coder.code, "out:\n");
	if (function->type == TYPE_LONG && uses_this(&coder))
		line(&coder, "tw_result = tw_result ?: THIS->__retvalue;");
	if (function_is_embedded(function) && function->type == TYPE_STRING &&
	    function->unit->source->kind != SOURCE_STANDARD)
		line(&coder, "tw_result[MAXSTRINGLEN - 1] = 0;");
	if (nests)
		line(&coder, "c->nesting--;");
	line(&coder, function->type == TYPE_LONG ? "return tw_result;" : "return;");
	emitter->function_frames[function->number] = finish_frame(&coder);
	emitter->function_may_fail[function->number] = coder.may_fail;
	define_new_pieces(emitter, out);
	emit_prototype(emitter, function, out);
	strbuf_printf(out, "\n{\n%s}\n\n", coder.code.data);
	strbuf_deinit(&coder.code);
}

struct frame_size saved_size(const struct handler *handler, unsigned count)
{
	struct frame_size size = {};

	for (unsigned i = 0; i < count; i++) {
		const struct variable *saved = handler->saved.items[i];

		if (saved->writes)
			++*(saved->type == TYPE_STRING ? &size.strings : &size.numbers);
	}
	return size;
}

static void declare_saved(struct coder *coder)
{
	vec_for_each(saved, &coder->handler->saved) {
		struct frame_size before = saved_size(coder->handler, saved_at);
		const char *storage = arena_printf(
			coder->arena,
			"(%s(c->saved + c->probe->saved_offset + TW_FRAME_SIZE(%u, %u)))",
			saved->type == TYPE_STRING ? "" : "*(long *)", before.strings,
			before.numbers);

		table_put(coder->arena, &coder->storage, saved->name, storage);
		/* An error may leave the rest unset, and the memory is not cleared for us. */
		if (coder->body == &coder->handler->entry && saved->writes)
			store(coder, saved->type, storage,
			      saved->type == TYPE_STRING ? "TW_LITERAL(\"\")" : "0");
	}
}

struct strbuf emit_handler(struct emitter *emitter, const struct handler *handler,
			   const struct body *body)
{
	struct coder coder = new_coder(emitter, body);

	coder.handler = handler;
	coder.asks_to_act = body_may_repeat(handler, body);
	line(&coder, "char *tw_frame = c->frames;");
	/* The runtime hands an exclusive one its statements in portions. */
	if (coder.counts_statements && !handler_is_exclusive(handler))
		line(&coder, "c->actions = %s;",
		     handler->attachments.items[0].site->hook->answers_requests ?
			     "MAXACTION_INTERRUPTIBLE" :
			     "MAXACTION");
	if (emitter->checks_nesting && body->effects.call_depth)
		line(&coder, "c->stack_floor = tw_stack_floor();");
	reserve_run_state(&coder);
	declare_locals(&coder);
	declare_saved(&coder);
	plan_locks(&coder);
	emit_statement(&coder, body->code);
	strbuf_puts(&coder.code, "out:;\n");
	emit_unlock(&coder);
	if (body->effects.aborts)
		line(&coder, "if (c->last_error == tw_aborted) tw_catch(c, 0);");
	finish_frame(&coder);
	return coder.code;
}
