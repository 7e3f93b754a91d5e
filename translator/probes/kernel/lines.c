// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel/lines.h"

#include "common/cache.h"
#include "debuginfo/dwarf_scope.h"
#include "probes/kernel/code.h"
#include "runtime/shared/line_table.h"

#define CACHE_KEY "lines-1-%s"

/* A table in the making. */
struct packer {
	struct arena *arena;
	struct VEC_OF(struct tw_line_block) blocks;
	struct strbuf rows, paths;
	struct table path_positions;
	unsigned row_count;
	struct source_place last;
};

static void put_number(struct strbuf *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		strbuf_putc(out, (int)(number & 0x7f) | 0x80);
	strbuf_putc(out, (int)number);
}

static size_t path_position(struct packer *packer, const char *path)
{
	const size_t *position = table_get(&packer->path_positions, path);

	if (!position) {
		position = arena_new(packer->arena, size_t, packer->paths.length);
		table_put(packer->arena, &packer->path_positions, path, position);
		strbuf_add(&packer->paths, path, strlen(path) + 1);
	}
	return *position;
}

static void add_row(struct packer *packer, struct source_place place)
{
	bool same_file = packer->last.source && streq(place.source, packer->last.source);
	int64_t step;

	if (same_file && place.line == packer->last.line)
		return;
	if (packer->row_count++ % TW_LINE_BLOCK_ROWS == 0) {
		vec_push(packer->arena, &packer->blocks,
			 (struct tw_line_block){ .address = place.address,
						 .rows = packer->rows.length });
		packer->last = (struct source_place){ place.address };
		same_file = false;
	}
	step = place.line - packer->last.line;
	put_number(&packer->rows, place.address - packer->last.address);
	put_number(&packer->rows, (step < 0 ? ~step << 2 | 2 : step << 2) | !same_file);
	if (!same_file)
		put_number(&packer->rows, path_position(packer, place.source));
	packer->last = place;
}

/* Packs the places from @start up to @end. */
static void pack(struct arena *arena, const struct source_places *places, uint64_t start,
		 uint64_t end, struct line_span *span)
{
	struct packer packer = { arena };
	size_t header_size;
	STRBUF(table);

	vec_for_each(place, places)
		if (place.address >= start && place.address < end)
			add_row(&packer, (struct source_place){ .address = place.address - start,
								.source = place.source,
								.line = place.line });
	add_row(&packer, (struct source_place){ .address = end - start, .source = "", .line = 0 });
	header_size =
		sizeof(struct tw_line_table) + packer.blocks.count * sizeof(struct tw_line_block);
	strbuf_add(&table,
		   &(struct tw_line_table){ .block_count = packer.blocks.count,
					    .paths = header_size + packer.rows.length },
		   sizeof(struct tw_line_table));
	vec_for_each(block, &packer.blocks) {
		block.rows += header_size;
		strbuf_add(&table, &block, sizeof(block));
	}
	strbuf_add(&table, packer.rows.data, packer.rows.length);
	strbuf_add(&table, packer.paths.data, packer.paths.length);
	strbuf_deinit(&packer.rows);
	strbuf_deinit(&packer.paths);
	span->size = table.length;
	span->table = strbuf_finish(&table, arena);
}

static struct dwarf_file *dwarf_or_warn(struct probe_context *context, struct kernel_module *module)
{
	const struct code_file *file = kernel_code_file(context, module, true);

	if (!file->dwarf)
		diag_warning(
			context->diag, NULL,
			"addresses in %s will have no files or lines: those need DWARF, and %s",
			module ? module->name : "the kernel", file->why_no_dwarf);
	return file->dwarf;
}

static void add_kernel(struct probe_context *context, struct line_spans *spans)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	const struct kernel_symbol *first = image_find_symbol(image, "_stext", NULL);
	const char *key = arena_printf(context->arena, CACHE_KEY, image->build_id);
	struct dwarf_file *dwarf = dwarf_or_warn(context, NULL);
	struct line_span span = {};
	uint64_t start, end;

	if (!dwarf || !first || !dwarf_symbol_address(dwarf, "_stext", &start) ||
	    !dwarf_symbol_address(dwarf, "_etext", &end))
		return;
	span.from_anchor = address_of_symbol(context, first).from_anchor;
	span.table = cache_get(context->kernel->cache, key, &span.size);
	if (!span.table) {
		struct source_places places = dwarf_all_lines(dwarf);

		pack(context->arena, &places, start, end, &span);
		cache_put(context->kernel->cache, key, span.table, span.size);
	}
	vec_push(context->arena, spans, span);
}

/* A module's sections are loaded apart, so each is a span. Start-up code is freed, and has none. */
static void add_module(struct probe_context *context, struct kernel_module *module,
		       struct line_spans *spans)
{
	struct dwarf_file *dwarf = dwarf_or_warn(context, module);
	struct source_places places = dwarf ? dwarf_all_lines(dwarf) : (struct source_places){};
	struct strings sections = {};

	vec_for_each(place, &places) {
		uint64_t offset = place.address, size = 0;
		const char *section = place.line ? dwarf_section_offset(dwarf, &offset) : NULL;
		struct kernel_address start;

		if (!section || strings_contain(&sections, section))
			continue;
		vec_push(context->arena, &sections, section);
		if (starts_with(section, ".init") || !address_in_module(module, section, 0, &start))
			continue;
		vec_for_each(symbol, &module->symbols)
			if (streq(symbol.section, section))
				size = MAX(size, symbol.offset + symbol.size);
		vec_push(context->arena, spans,
			 (struct line_span){ .from_anchor = start.from_anchor + start.offset,
					     module->name,
					     module->build_id,
					     start.anchor });
		pack(context->arena, &places, place.address - offset, place.address - offset + size,
		     &vec_last(spans));
	}
}

struct line_spans kernel_line_spans(struct probe_context *context)
{

	struct line_spans spans = {};

	add_kernel(context, &spans);
	vec_for_each(module, kernel_code_modules(context))
		add_module(context, module, &spans);
	return spans;
}
