// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).mark: the static markers of sys/sdt.h, each a note that names a nop. */
#include "probes/process/instruction.h"
#include "probes/process/operand.h"
#include "probes/process/search.h"

#define NOTE_TYPE 3

struct marker {
	struct code_site code; /* first, so that code_site_ops can serve the site too */
	struct program_file *file;
	const char *provider, *name;
	uint64_t semaphore;
	struct strings operands;
	bool tried_dwarf;
};

struct markers VEC_OF(struct marker *);

/* Three addresses (the nop, .stapsdt.base and the semaphore), then three strings. */
static struct marker *read_marker(struct program_file *file, const char *note, size_t size)
{
	size_t word = gelf_getclass(file->elf.elf) == ELFCLASS64 ? 8 : 4, at = 3 * word;
	struct arena *arena = file->elf.arena;
	uint64_t addresses[3] = {}, moved = 0;
	const char *texts[3];
	GElf_Shdr base;

	for (int i = 0; i < 3; i++) {
		if (at >= size || !memchr(note + at, '\0', size - at))
			return NULL;
		memcpy(&addresses[i], note + i * word, word);
		texts[i] = note + at;
		at += strlen(texts[i]) + 1;
	}
	if (addresses[1] && user_elf_section(&file->elf, ".stapsdt.base", &base))
		moved = base.sh_addr - addresses[1];
	return arena_new(arena, struct marker,
			 .code = { &file->code, .address = addresses[0] + moved }, .file = file,
			 .provider = texts[0], .name = texts[1],
			 .semaphore = addresses[2] ? addresses[2] + moved : 0,
			 .operands = split_operands(arena, texts[2]));
}

static struct markers read_markers(struct program_file *file)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(&file->elf, ".note.stapsdt", &header), NULL);
	struct markers markers = {};
	size_t at = 0, name, body;
	GElf_Nhdr note;

	while (data && (at = gelf_getnote(data, at, &note, &name, &body))) {
		struct marker *marker =
			note.n_type == NOTE_TYPE ?
				read_marker(file, (const char *)data->d_buf + body, note.n_descsz) :
				NULL;

		if (marker)
			vec_push(file->elf.arena, &markers, marker);
	}
	return markers;
}

static bool has_dwarf(struct probe_context *context, struct marker *marker)
{
	bool is_boundary;

	if (!marker->tried_dwarf && program_file_dwarf(context, marker->file))
		dwarf_find_address(marker->file->code.dwarf, marker->code.address,
				   &marker->code.point, &is_boundary);
	marker->tried_dwarf = true;
	return marker->code.point.function;
}

static const char *list_variables(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	struct marker *marker = (struct marker *)site->data;
	struct site_variables others = {};

	vec_for_each(operand, &marker->operands)
		vec_push(context->arena, variables,
			 (struct site_variable){
				 .name = arena_printf(context->arena, "arg%u", operand_at + 1),
				 .type = operand_type(context->arena, operand),
				 .role = ROLE_PARAMETER,
				 .shows_dollar = true,
				 .data = operand });
	if (!context->listing && has_dwarf(context, marker))
		code_site_ops.list(context, site, &others);
	/* They can be named, and are left out of $$vars. */
	vec_for_each(other, &others) {
		other.role = 0;
		vec_push(context->arena, variables, other);
	}
	return NULL;
}

static bool locate_variable(struct probe_context *context, const struct site *site,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	const struct marker *marker = site->data;

	if (variable->role != ROLE_PARAMETER)
		return code_site_ops.locate(context, site, variable, at, place);
	return locate_operand(context, site, marker->file, variable->data, at, place);
}

static struct node *lower_special(struct probe_context *context, const struct site *site,
				  struct node *node)
{
	struct marker *marker = (struct marker *)site->data;

	if (node->kind == NODE_CONTEXT && streq(node->text, "$name"))
		return node_string(context->arena, node->token, marker->name);
	if (node->kind == NODE_CONTEXT && streq(node->text, "$provider"))
		return node_string(context->arena, node->token, marker->provider);
	return NULL;
}

static const struct site_ops marker_ops = { .list = list_variables,
					    .locate = locate_variable,
					    .special = lower_special };

/* Whether an earlier writable segment maps the semaphore's page of the file, as lld's do. */
static bool is_shadowed(const struct program_file *file, uint64_t address, uint64_t offset)
{
	for (unsigned i = 0; i < file->elf.segments.count; i++) {
		const GElf_Phdr *segment = &file->elf.segments.items[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) &&
		    segment->p_vaddr + segment->p_memsz <= address &&
		    offset < round_up(segment->p_offset + segment->p_filesz, segment->p_align))
			return true;
	}
	return false;
}

/* An instruction that runs once the loader has protected the file's relocated data; or 0. */
static uint64_t first_code_to_run(struct program_file *file)
{
	GElf_Shdr header;

	if (!user_elf_segment(&file->elf, PT_GNU_RELRO))
		return 0;
	if (user_elf_section(&file->elf, ".init", &header) && header.sh_size)
		return header.sh_addr;
	return file->is_program && user_elf_interpreter(&file->elf) ? file->elf.header.e_entry : 0;
}

static void set_semaphore(struct probe_context *context, struct site *site,
			  const struct marker *marker)
{
	struct program_file *file = marker->file;
	uint64_t offset, start = first_code_to_run(file);
	STRBUF(points);

	if (!user_elf_offset(&file->elf, marker->semaphore, &offset)) {
		diag_warning(
			context->diag, NULL,
			"the semaphore of marker %s is not stored in %s, so it cannot be raised",
			marker->name, file->code.name);
		return;
	}
	site_set_number(context, site, "semaphore", (int64_t)offset);
	if (!is_shadowed(file, marker->semaphore, offset))
		return;
	site_set_number(context, site, "semaphore_address", (int64_t)marker->semaphore);
	site_set_number(context, site, "semaphore_is_shadowed", true);
	if (start && !instruction_refusal(&file->elf, start))
		program_point_add(&points, file, false, "STARTS_FILE", start, 0);
	else
		diag_warning(
			context->diag, NULL,
			"another segment of %s has the page of marker %s's semaphore, so it can be raised only in processes that are already running",
			file->code.name, marker->name);
	program_site_set_points(context, site, "points", &points);
}

static void add_marker(struct probe_context *context, const struct probed_file *probed,
		       struct marker *marker, bool with_provider, struct site_list *sites)
{
	struct arena *arena = context->arena;
	const char *text = arena_printf(arena, "mark(%s)", quoted(arena, marker->name));
	struct site *site = program_site_add(
		context, probed, marker->code.address,
		with_provider ? arena_printf(arena, "provider(%s).%s",
					     quoted(arena, marker->provider), text) :
				text,
		sites);

	if (!site)
		return;
	site->ops = &marker_ops;
	site->data = marker;
	vec_for_each(symbol, user_elf_symbols(&probed->file->elf))
		if (!site->function && marker->code.address - symbol.address < symbol.size)
			site->function = symbol.name;
	if (marker->semaphore)
		set_semaphore(context, site, marker);
}

static void resolve_mark(struct probe_context *context, const struct probe_point *point,
			 struct site_list *sites)
{
	const char *pattern = point_string(point, "mark"),
		   *provider = point_string(point, "provider");
	struct probed_files files = find_probed_files(context, point);
	struct strings names = {};

	vec_for_each(probed, &files) {
		struct markers markers = read_markers(probed.file);

		vec_for_each(marker, &markers) {
			vec_push(context->arena, &names, marker->name);
			if (!pattern_matches(provider ?: "*", marker->provider) ||
			    !(pattern_matches(pattern, marker->name) ||
			      pattern_matches(pattern, replace_all(context->arena, marker->name,
								   "__", "-"))))
				continue;
			/* For @cast and @var. */
			program_file_dwarf(context, probed.file);
			add_marker(context, &probed, marker, provider, sites);
		}
	}
	if (sites->count || !files.count)
		return;
	diag_error(context->diag, point->token, "%s has no marker '%s'%s%s",
		   files.items[0].file->code.name, pattern, provider ? " of provider " : "",
		   provider ?: "");
	diag_suggest(context->diag, pattern, &names);
}

const struct probe_family process_mark_families[] = {
	{ .pattern = IN_PROGRAM "{,.provider(string)}.mark(string)",
	  .resolve = resolve_mark,
	  .is_unprivileged = true },
	{},
};
