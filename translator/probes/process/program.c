// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/program.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "debuginfo/dwarf_split.h"
#include "probes/place.h"
#include "probes/registers.h"
#include "runtime/user/site.h"

#define ADDRESS_HEADER "user/address.h"

static const struct hook uprobe_hook = { "sources/uprobe.h", "tw_uprobe_source",
					 "struct tw_uprobe_site" };

static struct node *runtime_call(struct arena *arena, const struct token *at, const char *name,
				 struct node_list arguments)
{
	struct node *call = intrinsic(arena, at, name, INTRINSIC_MAY_FAIL, arguments);

	call->header = ADDRESS_HEADER;
	return call;
}

static const GElf_Phdr *find_segment(const struct program_file *file, unsigned type)
{
	vec_for_each(segment, &file->elf.segments)
		if (segment.p_type == type)
			return &file->elf.segments.items[segment_at];
	return NULL;
}

static struct node *runtime_address(struct probe_context *context, const struct code_file *code,
				    const struct site *site, const struct token *at,
				    uint64_t address)
{
	const struct program_file *file = code->data;
	const GElf_Phdr *first = find_segment(file, PT_LOAD);
	struct arena *arena = context->arena;

	if (file->elf.header.e_type == ET_EXEC)
		return node_number(arena, at, (int64_t)address);
	if (site && site->hook == &uprobe_hook && site_file(context, site) == code)
		return add_offset(arena,
				  intrinsic(arena, at, "tw_event_argument", 0,
					    nodes(arena, node_number(arena, at, 0))),
				  (int64_t)address);
	return add_offset(arena,
			  runtime_call(arena, at, "tw_user_file_start",
				       nodes(arena, node_string(arena, at, path_base(code->name)),
					     node_number(arena, at, (int64_t)file->size))),
			  (int64_t)(address - (first->p_vaddr - first->p_offset)));
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
	return alignment > 1 ? (size + alignment - 1) / alignment * alignment : size;
}

/* A program's own block lies next to the thread pointer. A library's is wherever its loader chose. */
static struct node *thread_address(struct probe_context *context, const struct code_file *code,
				   const struct site *site UNUSED, const struct token *at,
				   uint64_t offset)
{
	const struct program_file *file = code->data;
	const GElf_Phdr *block = find_segment(file, PT_TLS);

	if (!block || user_elf_dynamic_strings(&file->elf, DT_SONAME).count ||
	    (file->elf.header.e_type == ET_DYN && !user_elf_interpreter(&file->elf)) ||
	    file->elf.header.e_machine == EM_386) {
		diag_error(
			context->diag, at,
			"thread-local variables can be read only in a 64-bit program, and %s is not one",
			code->name);
		return NULL;
	}
	/* In split DWARF, gcc gives the address of the first value instead. */
	if (offset >= block->p_memsz && offset - block->p_vaddr < block->p_memsz)
		offset -= block->p_vaddr;
	offset += file->elf.header.e_machine == EM_AARCH64 ?
			  round_up(16, block->p_align) :
			  -round_up(block->p_memsz, block->p_align);
	return add_offset(
		context->arena,
		runtime_call(context->arena, at, "tw_user_thread_pointer", (struct node_list){}),
		(int64_t)offset);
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
	unsigned machine = arch_machine(context->kernel->arch);
	const char *problem;

	if (fd < 0)
		return strerror(errno);
	problem = user_elf_open(&file->elf, context->arena, fd, file->code.name, file->root);
	if (problem)
		return problem;
	if (file->elf.header.e_machine != machine &&
	    !(file->elf.header.e_machine == EM_386 && machine == EM_X86_64))
		return arena_printf(context->arena, "it is not for %s",
				    context->kernel->arch->name);
	if (!find_segment(file, PT_LOAD))
		return "it has no code";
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
	file = arena_new(
		arena, struct program_file,
		{ path, true, .address = runtime_address, .thread_address = thread_address },
		host_path, path, root);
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
	const unsigned char *id;
	GElf_Addr address;
	int length = dwfl_module_build_id(file->elf.module, &id, &address);
	STRBUF(text);

	strbuf_puts(&text, why_not);
	if (link)
		strbuf_printf(&text, "; no matching %s was found", link);
	for (int i = 0; link && length > 1 && i < length; i++)
		strbuf_printf(&text, "%s%02x%s", i ? "" : ", nor /usr/lib/debug/.build-id/", id[i],
			      !i	      ? "/" :
			      i == length - 1 ? ".debug" :
						"");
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
			     "%s has split debuginfo, and %s is missing or is not its own",
			     file->code.name, missing);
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
	site = site_add(context, sites, &uprobe_hook,
			arena_printf(context->arena, "%s.%s", probed->prefix, point));
	site_set_string(context, site, "file.path", probed->pid ? file->host_path : file->run_path);
	site_set_number(context, site, "file.id_offset", (int64_t)file->id_offset);
	site_set_number(context, site, "file.id_size", (int64_t)file->id_size);
	site_set_number(context, site, "file.id_sum", (int64_t)file->id_sum);
	if (probed->program)
		site_set_string(context, site, "scope.program", probed->program);
	site_set_number(context, site, "scope.pid", probed->pid);
	site_set_number(context, site, "offset", (int64_t)offset);
	site_set_number(context, site, "address", (int64_t)address);
	site_set_file(context, site, &file->code);
	return site;
}

void program_site_make_return(struct probe_context *context, struct site *site, uint64_t prologue)
{
	site->entry = arena_copy(context->arena, site, sizeof(*site));
	site_set_number(context, site, "is_return", 1);
	site_set_number(context, site, "prologue", (int64_t)prologue);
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

const struct site_ops undescribed_code_ops = { list_nothing };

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
