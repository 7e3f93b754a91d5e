// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The compiler's time grows faster than a function does. So in a long body each small statement is
 * a C function of its own, a piece, whose literals are its arguments: statements that differ only
 * in those share one. Such a body keeps its locals in the frame, where its pieces can reach them.
 */
#include "emit/emitter.h"

#define SHORT_BODY_STATEMENTS_MAX 64
#define PIECE_STATEMENTS_MAX 16
#define PIECE_LITERALS_MAX 8

struct piece {
	struct strbuf parameters;
	struct strings literals;
};

/* Stops counting once it is past @most. */
static unsigned count_statements(struct node *node, unsigned most)
{
	unsigned count = node->kind > NODE_BLOCK;

	node_for_each_slot(slot, node)
		if (count <= most && (*slot)->kind >= NODE_BLOCK)
			count += count_statements(*slot, most - count);
	return count;
}

bool body_is_long(const struct body *body)
{
	return count_statements(body->code, SHORT_BODY_STATEMENTS_MAX) > SHORT_BODY_STATEMENTS_MAX;
}

static bool jumps_in_outer_loop(struct node *node)
{
	if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
		return true;
	if (node->kind != NODE_FOR && node->kind != NODE_FOREACH)
		node_for_each_slot(slot, node)
			if (jumps_in_outer_loop(*slot))
				return true;
	return false;
}

const char *literal(struct coder *coder, enum type type, const char *text)
{
	struct piece *piece = coder->piece;
	const char *name;

	if (!piece)
		return text;
	/* Numbers that are equal by chance must not make two shapes of one. */
	vec_for_each(known, &piece->literals)
		if (type == TYPE_STRING && streq(known, text))
			return arena_printf(coder->arena, "tw_k%u", known_at);
	if (piece->literals.count == PIECE_LITERALS_MAX)
		return text;
	name = arena_printf(coder->arena, "tw_k%u", piece->literals.count);
	strbuf_printf(&piece->parameters, ", %s%s", type == TYPE_STRING ? "const char *" : "long ",
		      name);
	vec_push(coder->arena, &piece->literals, text);
	return name;
}

/* The variable of the whole body that a piece may set, as its C type and its name; or NULL. */
static const char *shared_variable(const struct coder *coder, const char *code, const char **type)
{
	if (coder->function && coder->function->type == TYPE_LONG) {
		*type = "long long";
		return "tw_result";
	}
	*type = "int";
	return !coder->function && strstr(code, "tw_held") ? "tw_held" : NULL;
}

/* It gives 0 to go on, 1 to leave the body, and 2 for an error that a try outside it catches. */
static const char *call_of(struct coder *coder, struct piece *piece, const char *code)
{
	struct emitter *emitter = coder->emitter;
	const char *type, *shared = shared_variable(coder, code, &type), *name, *text;
	bool gives_string = coder->function && coder->function->type == TYPE_STRING;
	struct strings arguments = {};
	STRBUF(definition);

	strbuf_printf(&definition, "(struct tw_context *c, char *tw_frame%s%s",
		      strbuf_text(&piece->parameters), gives_string ? ", char *tw_result" : "");
	if (shared)
		strbuf_printf(&definition, ", %1$s *tw_shared)\n{\n\t%1$s %2$s = *tw_shared;\n",
			      type, shared);
	else
		strbuf_puts(&definition, ")\n{\n");
	strbuf_printf(
		&definition,
		"\tint tw_way = 0;\n%s\tif (0) {\ntw_failed:\n\t\ttw_way++;\nout:\n\t\ttw_way++;\n\t}\n",
		code);
	if (shared)
		strbuf_printf(&definition, "\t*tw_shared = %s;\n", shared);
	strbuf_puts(&definition, "\treturn tw_way;\n}\n\n");
	name = table_get(&emitter->piece_names, definition.data);
	if (!name) {
		name = arena_printf(coder->arena, "tw_piece%zu", emitter->piece_names.count);
		text = strbuf_finish(&definition, coder->arena);
		table_put(coder->arena, &emitter->piece_names, text, name);
		strbuf_printf(&emitter->new_pieces, "tw_apart int %s%s", name, text);
	}
	strings_add(coder->arena, &arguments, "c", "tw_frame");
	vec_extend(coder->arena, &arguments, &piece->literals);
	if (gives_string || shared)
		vec_push(coder->arena, &arguments,
			 shared ? arena_printf(coder->arena, "&%s", shared) : "tw_result");
	return arena_printf(coder->arena, "%s(%s)", name,
			    strings_join(coder->arena, &arguments, ", "));
}

bool emit_as_piece(struct coder *coder, struct node *node)
{
	struct coder outer = *coder;
	struct piece piece = {};
	const char *call;

	if (!coder->is_long || coder->piece || node->kind == NODE_BLOCK ||
	    count_statements(node, PIECE_STATEMENTS_MAX) > PIECE_STATEMENTS_MAX ||
	    jumps_in_outer_loop(node))
		return false;
	coder->piece = &piece;
	coder->code = (struct strbuf){};
	coder->indent = 1;
	coder->next_name = 0;
	coder->on_error = "tw_failed";
	emit_statement(coder, node);
	call = call_of(coder, &piece, strbuf_text(&coder->code));
	strbuf_deinit(&coder->code);
	strbuf_deinit(&piece.parameters);
	coder->piece = NULL;
	coder->code = outer.code;
	coder->indent = outer.indent;
	coder->next_name = outer.next_name;
	coder->on_error = outer.on_error;
	if (streq(coder->on_error, "out"))
		line(coder, "if (%s) goto out;", call);
	else
		line(coder, "switch (%s) { case 1: goto out; case 2: goto %s; }", call,
		     coder->on_error);
	return true;
}

void define_new_pieces(struct emitter *emitter, struct strbuf *out)
{
	strbuf_puts(out, strbuf_text(&emitter->new_pieces));
	strbuf_deinit(&emitter->new_pieces);
}
