// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/program.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "debuginfo/dwarf_split.h"
#include "probes/process/addresses.h"
#include "probes/process/extent.h"

/* The compilation has a hook of its own, since the header depends on what its sites need. */
static struct hook *uprobe_hook(struct probe_context *context)
{
	struct hook *hook = table_get(&context->shared, "uprobe hook");

	if (!hook) {
		hook = arena_new(
			context->arena, struct hook, .header = "sources/user/uprobe.h",
			.source = "tw_uprobe_source", .site_type = "struct tw_uprobe_site",
			.kind = { .type = "uprobe", .in_process = true, .in_user_code = true },
			.return_type = "uretprobe", .waits_for_pages = true);
		table_put(context->arena, &context->shared, "uprobe hook", hook);
	}
	return hook;
}

bool site_is_uprobe(struct probe_context *context, const struct site *site)
{
	return site->hook == uprobe_hook(context);
}

/* By its build id; or, if it has none, by all its bytes. */
static void identify(struct program_file *file)
{
	size_t size = 0;
	const unsigned char *bytes = (const unsigned char *)elf_rawfile(file->elf.elf, &size);
	GElf_Shdr note;

	file->size = file->id_size = size;
	if (user_elf_section(&file->elf, ".note.gnu.build-id", &note) && note.sh_offset < size &&
	    note.sh_size <= size - note.sh_offset) {
		file->id_offset = note.sh_offset;
		file->id_size = note.sh_size;
	}
	file->id_sum = tw_checksum(TW_CHECKSUM_START, bytes + file->id_offset, file->id_size);
}

static const char *read_file(struct probe_context *context, struct program_file *file)
{
	int fd = open(file->host_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const char *problem;

	if (fd < 0)
		return strerror(errno);
	problem = user_elf_open(&file->elf, context->arena, fd, file->code.name, file->root);
	if (problem)
		return problem;
	file->code.instructions = instruction_set_of(file->elf.header.e_machine);
	if (!file->code.instructions || file->code.instructions->arch != context->kernel->arch)
		return arena_printf(context->arena, "it is not for %s",
				    context->kernel->arch->name);
	if (!user_elf_segment(&file->elf, PT_LOAD))
		return "it has no code";
	file->is_program = user_elf_is_program(&file->elf);
	identify(file);
	return NULL;
}

struct program_file *program_file_open(struct probe_context *context, const char *root,
				       const char *path, const char **why_not)
{
	struct arena *arena = context->arena;
	const char *host_path = arena_printf(arena, "%s%s", root, path),
		   *key = arena_printf(arena, "program %s", host_path);
	struct program_file *file = table_get(&context->shared, key);

	if (file)
		return file;
	file = arena_new(arena, struct program_file,
			 .code = { .name = path,
				   .in_user_space = true,
				   .address = program_address,
				   .thread_address = program_thread_address,
				   .entry_register = program_entry_register },
			 .host_path = host_path, .run_path = path, .root = root);
	file->code.data = file;
	*why_not = read_file(context, file);
	if (*why_not) {
		user_elf_close(&file->elf);
		return NULL;
	}
	table_put(arena, &context->shared, key, file);
	return file;
}

/* Adds the files in which a stripped program says that its debuginfo is. */
static const char *with_debug_files(struct program_file *file, const char *why_not)
{
	struct arena *arena = file->elf.arena;
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf.elf, &checksum);
	const char *id = user_elf_build_id(&file->elf);
	STRBUF(text);

	strbuf_puts(&text, why_not);
	if (link)
		strbuf_printf(&text, "; no matching %s was found", link);
	if (link && strlen(id) > 2)
		strbuf_printf(&text, ", nor /usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
	return strbuf_finish(&text, arena);
}

struct dwarf_file *program_file_dwarf(struct probe_context *context, struct program_file *file)
{
	const char *why_not, *missing;

	if (file->tried_dwarf)
		return file->code.dwarf;
	file->tried_dwarf = true;
	file->code.dwarf = dwarf_file_open(context->debuginfo, file->host_path, &why_not);
	if (!file->code.dwarf)
		file->code.why_no_dwarf = with_debug_files(file, why_not);
	else if ((missing = dwarf_missing_split_file(file->code.dwarf)))
		diag_warning(context->diag, NULL,
			     "%s has split debuginfo, and %s is missing or is not its own%s",
			     file->code.name, missing,
			     file_exists(arena_printf(context->arena, "%s.dwp", file->host_path)) ?
				     "; reading its .dwp package takes elfutils 0.191 or later" :
				     "");
	return file->code.dwarf;
}

struct site *program_site_add(struct probe_context *context, const struct probed_file *probed,
			      uint64_t address, const char *point, struct site_list *sites)
{
	const struct program_file *file = probed->file;
	struct site *site;
	uint64_t offset;

	if (!user_elf_is_code(&file->elf, address) ||
	    !user_elf_offset(&file->elf, address, &offset))
		return NULL;
	site = site_add(context, sites, uprobe_hook(context),
			arena_printf(context->arena, "%s.%s", probed->prefix, point));
	site_set_string(context, site, "file.path", probed->pid ? file->host_path : file->run_path);
	probe_add_metadata(context, "user_file", probed->pid ? file->host_path : file->run_path);
	site_set_number(context, site, "file.id_offset", (int64_t)file->id_offset);
	site_set_number(context, site, "file.id_size", (int64_t)file->id_size);
	site_set_number(context, site, "file.id_sum", (int64_t)file->id_sum);
	if (probed->program)
		site_set_string(context, site, "scope.program", probed->program);
	site_set_number(context, site, "scope.pid", probed->pid);
	site_set_number(context, site, "offset", (int64_t)offset);
	site_set_number(context, site, "address", (int64_t)address);
	if (file->is_program)
		site_set_number(context, site, "is_file_a_program", true);
	if (program_is_go_code(probed->file, address))
		site_set_number(context, site, "has_goroutines", true);
	site_set_file(context, site, &file->code);
	return site;
}

void program_site_set_callers(struct probe_context *context, struct site *site,
			      const struct code_point *callee)
{
	int count = 0;

	for (; callee->caller; callee = callee->caller)
		if (callee->return_address)
			site_set_number(context, site,
					arena_printf(context->arena, "callers[%d]", count++),
					(int64_t)callee->return_address);
	if (!count)
		return;
	site_set_number(context, site, "caller_count", count);
	uprobe_hook(context)->header = "sources/user/uprobe_callees.h";
}

void program_point_add(struct strbuf *rows, const struct program_file *file, bool is_other,
		       const char *role, uint64_t address, unsigned value)
{
	uint64_t offset = 0;

	user_elf_offset(&file->elf, address, &offset);
	strbuf_printf(rows,
		      "\t{ .role = TW_POINT_%s, .value = %u, .offset = %" PRIu64
		      ", .address = %#" PRIx64,
		      role, value, offset, address);
	if (is_other) {
		strbuf_puts(rows, ", .file = { .path = ");
		strbuf_quote(rows, file->run_path);
		strbuf_printf(rows,
			      ", .id_offset = %" PRIu64 ", .id_size = %" PRIu64
			      ", .id_sum = (long)%#" PRIx64 " }",
			      file->id_offset, file->id_size, file->id_sum);
	}
	strbuf_puts(rows, " },\n");
}

void program_site_set_points(struct probe_context *context, struct site *site, const char *field,
			     struct strbuf *rows)
{
	if (rows->length)
		site_set_array(context, site, field, "struct tw_user_point",
			       strbuf_finish(rows, context->arena));
}

static const char *list_nothing(struct probe_context *context, const struct site *site,
				struct site_variables *variables UNUSED)
{
	const struct code_file *file = ((const struct code_site *)site->data)->file;

	if (!file->dwarf && file->why_no_dwarf)
		return file->why_no_dwarf;
	return arena_printf(context->arena, "the debuginfo of %s does not describe this code",
			    file->name);
}

const struct site_ops undescribed_code_ops = { .list = list_nothing };

/* The C++ library's, which has no C header. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangled_name(struct arena *arena, const char *symbol)
{
	char *whole = starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
	const char *end = whole ? strrchr(whole, ')') : NULL, *start, *name;
	int depth = 0;

	if (!end) {
		free(whole);
		return NULL;
	}
	while (end > whole && (depth += (*end == ')') - (*end == '(')))
		end--;
	/* A template's name comes after its result's type. */
	for (start = end;
	     !strstr(whole, "operator") && start > whole && (depth || start[-1] != ' '); start--)
		depth += (start[-1] == '>' || start[-1] == ')') -
			 (start[-1] == '<' || start[-1] == '(');
	start = start == end ? whole : start;
	name = arena_strndup(arena, start, end - start);
	free(whole);
	return name;
}
