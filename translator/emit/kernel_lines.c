// SPDX-License-Identifier: GPL-2.0-or-later
/* The line tables that runtime/lib/kernel_lines.c reads. */
#include "probes/kernel/lines.h"

#include "emit/emitter.h"

#define BYTES_PER_LINE 64

static void emit_bytes(struct strbuf *out, const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		char escape[] = { '\\', (char)('0' + (bytes[i] >> 6)),
				  (char)('0' + (bytes[i] >> 3 & 7)), (char)('0' + (bytes[i] & 7)) };

		if (i % BYTES_PER_LINE == 0)
			strbuf_puts(out, i ? "\"\n\t\"" : "\t\"");
		strbuf_add(out, escape, sizeof(escape));
	}
	strbuf_puts(out, "\";\n\n");
}

void emit_kernel_lines(struct emitter *emitter, struct strbuf *out)
{
	struct line_spans spans = kernel_line_spans(emitter->program->context);
	struct arena *arena = emitter->arena;

	vec_for_each(span, &spans) {
		strbuf_printf(out,
			      "static const char tw_lines%u[] __attribute__((__aligned__(4))) =\n",
			      span_at);
		emit_bytes(out, span.table, span.size);
	}
	strbuf_puts(out, "const struct tw_line_span tw_line_spans[] = {\n");
	vec_for_each(span, &spans) {
		strbuf_printf(out, "\t{ .table = tw_lines%u, .from_anchor = %s", span_at,
			      number_literal(arena, span.from_anchor));
		if (span.module)
			strbuf_printf(out, ", .module = %s, .build_id = %s, .anchor = %s",
				      quoted(arena, span.module), quoted(arena, span.build_id),
				      quoted(arena, span.anchor));
		strbuf_puts(out, " },\n");
	}
	strbuf_puts(out, "\t{},\n};\n\n");
}
