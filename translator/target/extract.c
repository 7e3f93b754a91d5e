// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/extract.h"

#include <elf.h>
#include <stdlib.h>

#include "common/elf_image.h"
#include "common/file.h"
#include "common/boot_image.h"
#include "target/flat_image.h"
#include "target/kallsyms.h"
#include "target/trace_events.h"

void extraction_deinit(struct extraction *found)
{
	strbuf_deinit(&found->symbols);
	strbuf_deinit(&found->names);
	strbuf_deinit(&found->btf);
	strbuf_deinit(&found->tracepoints);
	strbuf_deinit(&found->event_formats);
}

static void add_symbol(void *data, const char *name, char type, uint64_t address)
{
	struct extraction *found = data;
	struct kernel_symbol symbol;

	if (starts_with(name, "__pfx_") || starts_with(name, "__ksymtab_") ||
	    starts_with(name, "__kstrtab"))
		return;
	memset(&symbol, 0, sizeof(symbol));
	symbol.address = address;
	symbol.name = found->names.length;
	symbol.type = type;
	/* Without ftrace, nothing marks a function as unsafe, and the kernel's own list must do. */
	symbol.traceable = !kernel_has_option(found->kernel, "CONFIG_FUNCTION_TRACER");
	strbuf_add(&found->symbols, &symbol, sizeof(symbol));
	strbuf_add(&found->names, name, strlen(name) + 1);
}

static int compare_names(const void *left, const void *right, void *names)
{
	const struct kernel_symbol *a = left, *b = right;
	int order = strcmp((char *)names + a->name, (char *)names + b->name);

	if (order)
		return order;
	return (a->address > b->address) - (a->address < b->address);
}

/* Where the linker was asked for executable data, the kernel lists its variables as code. */
static void retype_variables(const struct kernel_image *image)
{
	const struct kernel_symbol *start = image_find_symbol(image, "_sdata", NULL);
	const struct kernel_symbol *end = image_find_symbol(image, "_edata", NULL);
	struct kernel_symbol *symbols = (struct kernel_symbol *)image->symbols;

	for (size_t i = 0; start && end && i < image->symbol_count; i++)
		if (symbols[i].address >= start->address && symbols[i].address <= end->address &&
		    symbol_is_code(&symbols[i]))
			symbols[i].type = symbols[i].type == 't' ? 'd' : 'D';
}

static struct kernel_image sorted_symbols(struct extraction *found)
{
	struct kernel_image image = { (void *)found->symbols.data,
				      found->symbols.length / sizeof(struct kernel_symbol),
				      found->names.data };

	if (image.symbol_count)
		qsort_r(found->symbols.data, image.symbol_count, sizeof(struct kernel_symbol),
			compare_names, found->names.data);
	retype_variables(&image);
	return image;
}

/* A decompressed kernel: an ELF file, or else a flat image. */
struct loaded {
	struct loaded_memory memory;
	struct strbuf bytes;
	struct kernel_image symbols;
	struct flat_image flat;
	struct table trace_events; /* of a flat image */
};

static const char *loaded_at(const struct loaded_memory *memory, uint64_t address,
			     size_t *available)
{
	const struct loaded *kernel = container_of(memory, struct loaded, memory);

	if (!kernel->flat.data)
		return elf_image_at(kernel->bytes.data, kernel->bytes.length, address, available);
	*available = kernel->flat.size - (address - kernel->flat.start);
	return flat_image_at(&kernel->flat, address, 0);
}

static const char *bytes_at(const struct loaded *kernel, uint64_t address, size_t size)
{
	size_t available = 0;
	const char *data = loaded_at(&kernel->memory, address, &available);

	return size <= available ? data : NULL;
}

static uint64_t address_of(const struct loaded *kernel, const char *name)
{
	const struct kernel_symbol *symbol = image_find_symbol(&kernel->symbols, name, NULL);

	return symbol ? symbol->address : 0;
}

static const char *bytes_between(const struct loaded *kernel, const char *first, const char *last,
				 size_t *size)
{
	const struct kernel_symbol *start = image_find_symbol(&kernel->symbols, first, NULL);
	const struct kernel_symbol *end = image_find_symbol(&kernel->symbols, last, NULL);

	*size = start && end ? end->address - start->address : 0;
	return *size ? bytes_at(kernel, start->address, *size) : NULL;
}

static int compare_near(const void *key, const void *item)
{
	uint64_t function = *(const uint64_t *)key, site = *(const uint64_t *)item;

	/* A landing pad may come before the site. */
	return function > site ? 1 : function + 8 < site ? -1 : 0;
}

static int compare_words(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void mark_traceable(struct extraction *found, const struct loaded *kernel)
{
	struct kernel_symbol *symbols = (void *)found->symbols.data;
	size_t size;
	const char *table = bytes_between(kernel, "__start_mcount_loc", "__stop_mcount_loc", &size);
	uint64_t *sites = table ? arena_copy(found->kernel->arena, table, size) : NULL;

	if (!sites || size < sizeof(*sites))
		return;
	qsort(sites, size / sizeof(*sites), sizeof(*sites), compare_words);
	for (size_t i = 0; i < kernel->symbols.symbol_count; i++)
		symbols[i].traceable = bsearch(&symbols[i].address, sites, size / sizeof(*sites),
					       sizeof(*sites), compare_near);
}

/* Any file may have a variable with the same name. 0 if the tracepoint has no event. */
static uint64_t event_of(struct arena *arena, const struct loaded *kernel, const char *name)
{
	const struct kernel_symbol *symbols;
	size_t count;

	if (kernel->flat.data)
		return word_or_zero(table_get(&kernel->trace_events, name));
	symbols =
		image_find_symbol(&kernel->symbols, arena_printf(arena, "event_%s", name), &count);
	for (size_t i = 0; i < count; i++)
		if (*trace_event_system(&kernel->memory, symbols[i].address))
			return symbols[i].address;
	return 0;
}

static void list_tracepoints(struct extraction *found, const struct kernel_image *symbols,
			     const struct loaded *kernel)
{
	struct arena *arena = found->kernel->arena;
	struct table constants = {};

	if (kernel)
		trace_constants_read(arena, &kernel->memory,
				     address_of(kernel, "__start_ftrace_eval_maps"),
				     address_of(kernel, "__stop_ftrace_eval_maps"), &constants);
	for (size_t i = 0; i < symbols->symbol_count; i++) {
		const char *name = symbol_name(symbols, &symbols->symbols[i]);
		uint64_t event;

		if (!starts_with(name, "__traceiter_"))
			continue;
		name += strlen("__traceiter_");
		event = kernel ? event_of(arena, kernel, name) : 0;
		strbuf_printf(&found->tracepoints, "%s:%s\n",
			      event ? trace_event_system(&kernel->memory, event) : "", name);
		if (event)
			trace_event_describe(&kernel->memory, event, name, &constants,
					     &found->event_formats);
	}
}

static void read_elf_image(struct extraction *found, const struct loaded *kernel)
{
	const char *data;
	size_t size;

	if ((data = bytes_between(kernel, "__start_BTF", "__stop_BTF", &size)))
		strbuf_add(&found->btf, data, size);
	if ((data = bytes_between(kernel, "__start_notes", "__stop_notes", &size)))
		found->build_id = elf_notes_build_id(found->kernel->arena, data, size);
	mark_traceable(found, kernel);
}

static void read_flat_image(struct extraction *found, struct loaded *kernel)
{
	const struct kernel_symbol *text = image_find_symbol(&kernel->symbols, "_stext", NULL);
	const struct kernel_symbol *registrar =
		image_find_symbol(&kernel->symbols, "trace_event_reg", NULL);
	struct kernel_symbol *symbols = (void *)found->symbols.data;
	struct arena *arena = found->kernel->arena;
	size_t size;
	const char *btf = flat_image_btf(&kernel->flat, &size);

	kernel->flat.start = flat_image_start(text ? text->address : 0);
	if (btf)
		strbuf_add(&found->btf, btf, size);
	found->build_id = boot_image_build_id(arena, &kernel->bytes);
	if (registrar)
		kernel->trace_events =
			flat_image_trace_events(arena, &kernel->flat, registrar->address);
	for (size_t i = 0; i < kernel->symbols.symbol_count; i++)
		symbols[i].traceable |=
			flat_image_has_ftrace_site(&kernel->flat, symbols[i].address);
}

static uint64_t start_of(const struct loaded *kernel)
{
	struct elf_section constants;

	if (kernel->flat.data)
		return kernel->flat.start;
	if (!elf_image_section(kernel->bytes.data, kernel->bytes.length, ".rodata", &constants))
		return 0;
	return constants.address - (constants.data - kernel->bytes.data);
}

static bool from_image(struct extraction *found, const char *path)
{
	struct loaded kernel = { .memory.at = loaded_at };
	STRBUF(file);

	if (file_read(path, &file))
		boot_image_unpack(&file, &kernel.bytes);
	if (flat_image_detect(kernel.bytes.data, kernel.bytes.length)) {
		kernel.flat = (struct flat_image){ kernel.bytes.data, kernel.bytes.length };
		flat_image_relocate(&kernel.flat);
	}
	if (!kallsyms_decode(kernel.bytes.data, kernel.bytes.length, start_of(&kernel), add_symbol,
			     found)) {
		strbuf_deinit(&kernel.bytes);
		return false;
	}
	kernel.symbols = sorted_symbols(found);
	if (kernel.flat.data)
		read_flat_image(found, &kernel);
	else
		read_elf_image(found, &kernel);
	list_tracepoints(found, &kernel.symbols, &kernel);
	found->is_complete = true;
	strbuf_deinit(&kernel.bytes);
	return true;
}

static char *read_tracing_file(struct arena *arena, const char *name)
{
	return file_read_text(arena, path_join(arena, "/sys/kernel/tracing", name)) ?:
		       file_read_text(arena, path_join(arena, "/sys/kernel/debug/tracing", name));
}

/* A name counts only if ftrace lists it as often as the kernel has it. False if there is no list. */
static bool mark_traceable_by_name(struct extraction *found, const struct kernel_image *image)
{
	struct arena *arena = found->kernel->arena;
	const char *text = read_tracing_file(arena, "available_filter_functions");
	struct strings names = strings_split(arena, text ?: "", "\n");
	unsigned *listed = arena_alloc(arena, image->symbol_count * sizeof(*listed));
	struct kernel_symbol *symbols = (void *)found->symbols.data;

	vec_for_each(name, &names) {
		size_t count;
		const struct kernel_symbol *first = image_find_symbol(image, name, &count);

		if (!first || ++listed[first - symbols] < count)
			continue;
		while (count--)
			symbols[first - symbols + count].traceable = true;
	}
	return names.count;
}

static void read_event_formats(struct extraction *found, const char *events)
{
	struct arena *arena = found->kernel->arena;
	struct strings names = strings_split(arena, events, "\n");

	vec_for_each(name, &names) {
		const char *format =
			read_tracing_file(arena, arena_printf(arena, "events/%s/format",
							      replace_all(arena, name, ":", "/")));

		if (!format || !strchr(name, ':'))
			continue;
		strbuf_add(&found->event_formats, strchr(name, ':') + 1, strlen(strchr(name, ':')));
		strbuf_add(&found->event_formats, format, strlen(format) + 1);
	}
}

static bool from_running_kernel(struct extraction *found)
{
	struct arena *arena = found->kernel->arena;
	char *text = file_read_text(arena, "/proc/kallsyms"), *rest;
	const char *events = read_tracing_file(arena, "available_events");
	struct kernel_image symbols;
	STRBUF(notes);

	file_read("/sys/kernel/btf/vmlinux", &found->btf);
	if (file_read("/sys/kernel/notes", &notes))
		found->build_id = elf_notes_build_id(arena, notes.data, notes.length);
	for (char *line; text && (line = strsep(&text, "\n"));) {
		uint64_t address = strtoull(line, &rest, 16);

		if (address && strlen(rest) > 3 && !strchr(rest, '['))
			add_symbol(found, rest + 3, rest[1], address);
	}
	symbols = sorted_symbols(found);
	found->is_complete = mark_traceable_by_name(found, &symbols) && events;
	list_tracepoints(found, &symbols, NULL);
	if (events) {
		struct strings names = strings_split(arena, strbuf_text(&found->tracepoints), "\n");

		read_event_formats(found, events);
		strbuf_deinit(&found->tracepoints);
		vec_for_each(name, &names) {
			const char *end = strstr(events, arena_printf(arena, "%s\n", name)),
				   *start = end;

			while (start && start > events && start[-1] != '\n')
				start--;
			strbuf_printf(&found->tracepoints, "%.*s%s\n", (int)(end - start),
				      start ?: "", name);
		}
	}
	return symbols.symbol_count;
}

const char *extract_kernel(struct extraction *found)
{
	const struct kernel *kernel = found->kernel;

	if (kernel->image_path && from_image(found, kernel->image_path))
		return NULL;
	if (kernel->is_running && from_running_kernel(found)) {
		if (found->is_complete || !kernel_has_option(kernel, "CONFIG_FUNCTION_TRACER"))
			return NULL;
		return "cannot tell which functions are safe to probe: the kernel's image cannot be read, nor can /sys/kernel/tracing/available_filter_functions; see stap-prep";
	}
	if (kernel->image_path)
		return arena_printf(
			kernel->arena, "cannot read a symbol table from %s%s", kernel->image_path,
			kernel->is_running ? ", and /proc/kallsyms shows addresses only to root" :
					     "");
	return arena_printf(
		kernel->arena,
		"found no image of kernel %s, such as %s/boot/vmlinuz-%s, to read its symbols from",
		kernel->release, kernel->root, kernel->release);
}
