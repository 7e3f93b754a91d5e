// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/user_elf.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/digest.h"

const char *user_elf_open(struct user_elf *file, struct arena *arena, int fd, const char *path,
			  const char *root)
{
	size_t count = 0;
	GElf_Phdr segment;

	*file = (struct user_elf){ .arena = arena,
				   .path = path,
				   .debug_path = arena_printf(
					   arena, ":.debug:/usr/lib/debug:%s/usr/lib/debug", root),
				   .callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo,
						  .debuginfo_path = &file->debug_path } };
	file->dwfl = dwfl_begin(&file->callbacks);
	file->module = dwfl_report_elf(file->dwfl, path, arena_printf(arena, "%s%s", root, path),
				       fd, 0, true);
	if (!file->module) {
		close(fd);
		return dwfl_errmsg(-1);
	}
	dwfl_report_end(file->dwfl, NULL, NULL);
	file->elf = dwfl_module_getelf(file->module, &file->bias);
	if (!gelf_getehdr(file->elf, &file->header) ||
	    (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN))
		return "it is not a program or a shared library";
	elf_getphdrnum(file->elf, &count);
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++)
		vec_push(arena, &file->segments, segment);
	return NULL;
}

void user_elf_close(struct user_elf *file)
{
	dwfl_end(file->dwfl);
	file->dwfl = NULL;
}

static size_t obscurity(const struct user_symbol *symbol)
{
	return (size_t)!symbol->size << 24 | (size_t)(symbol->binding == STB_LOCAL) << 20 |
	       strspn(symbol->name, "_") << 12 | (size_t)(symbol->binding == STB_WEAK) << 11 |
	       MIN(strlen(symbol->name), 2047);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct user_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (obscurity(a) != obscurity(b))
		return obscurity(a) < obscurity(b) ? -1 : 1;
	return strcmp(a->name, b->name);
}

const struct user_symbols *user_elf_symbols(struct user_elf *file)
{
	int count = file->has_read_symbols ? 0 : dwfl_module_getsymtab(file->module);

	file->has_read_symbols = true;
	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(file->module, i, &symbol, &address,
							   &section, NULL, NULL);
		unsigned char type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) || !*name ||
		    section == SHN_UNDEF || section == SHN_ABS)
			continue;
		if (strchr(name, '@'))
			name = arena_strndup(file->arena, name, strcspn(name, "@"));
		vec_push(file->arena, &file->symbols,
			 (struct user_symbol){ .name = name,
					       .address = address - file->bias,
					       .size = symbol.st_size,
					       .type = type,
					       .binding = GELF_ST_BIND(symbol.st_info) });
	}
	if (count > 0 && file->symbols.count)
		qsort(file->symbols.items, file->symbols.count, sizeof(struct user_symbol),
		      compare_symbols);
	return &file->symbols;
}

const struct user_symbol *user_elf_symbol_before(struct user_elf *file, uint64_t address)
{
	const struct user_symbols *symbols = user_elf_symbols(file);
	unsigned low = 0, high = symbols->count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low > 1 && symbols->items[low - 2].address == symbols->items[low - 1].address)
		low--;
	return low ? &symbols->items[low - 1] : NULL;
}

const struct user_symbol *user_elf_function_at(struct user_elf *file, uint64_t address)
{
	const struct user_symbol *symbol = user_elf_symbol_before(file, address);

	return symbol && symbol->type != STT_OBJECT &&
			       address - symbol->address < MAX(symbol->size, 1) ?
		       symbol :
		       NULL;
}

bool user_elf_thread_symbol(Dwfl_Module *module, const char *name, uint64_t *offset)
{
	bool found = false;

	for (int i = dwfl_module_getsymtab(module) - 1; i > 0; i--) {
		GElf_Word section;
		GElf_Sym symbol;
		const char *its = dwfl_module_getsym_info(module, i, &symbol, &(GElf_Addr){ 0 },
							  &section, NULL, NULL);

		if (its && GELF_ST_TYPE(symbol.st_info) == STT_TLS && section != SHN_UNDEF &&
		    starts_with(its, name) && strcspn(its, "@") == strlen(name)) {
			if (found && *offset != symbol.st_value)
				return false;
			*offset = symbol.st_value;
			found = true;
		}
	}
	return found;
}

static const GElf_Phdr *segment_at(const struct user_elf *file, uint64_t address)
{
	for (unsigned i = 0; i < file->segments.count; i++) {
		const GElf_Phdr *segment = &file->segments.items[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

bool user_elf_offset(const struct user_elf *file, uint64_t address, uint64_t *offset)
{
	const GElf_Phdr *segment = segment_at(file, address);

	if (segment)
		*offset = address - segment->p_vaddr + segment->p_offset;
	return segment;
}

bool user_elf_address(const struct user_elf *file, uint64_t offset, uint64_t *address)
{
	vec_for_each(segment, &file->segments) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

bool user_elf_is_code(const struct user_elf *file, uint64_t address)
{
	const GElf_Phdr *segment = segment_at(file, address);

	return segment && (segment->p_flags & PF_X);
}

const unsigned char *user_elf_bytes(const struct user_elf *file, uint64_t address, uint64_t *room)
{
	const GElf_Phdr *segment = segment_at(file, address);
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	if (!segment || segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
		return NULL;
	*room = segment->p_filesz - (address - segment->p_vaddr);
	return (const unsigned char *)bytes + segment->p_offset + (address - segment->p_vaddr);
}

const char *user_elf_section_at(const struct user_elf *file, uint64_t address)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
		    address - header.sh_addr < header.sh_size)
			return elf_strptr(file->elf, names, header.sh_name) ?: "";
	return "";
}

const GElf_Phdr *user_elf_segment(const struct user_elf *file, unsigned type)
{
	for (unsigned i = 0; i < file->segments.count; i++)
		if (file->segments.items[i].p_type == type)
			return &file->segments.items[i];
	return NULL;
}

Elf_Scn *user_elf_section(const struct user_elf *file, const char *name, GElf_Shdr *header)
{
	size_t names = 0;

	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) &&
		    streq(elf_strptr(file->elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

struct strings user_elf_dynamic_strings(const struct user_elf *file, int64_t tag)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(file, ".dynamic", &header), NULL);
	struct strings found = {};
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
		const char *text = entry.d_tag == tag ?
					   elf_strptr(file->elf, header.sh_link, entry.d_un.d_val) :
					   NULL;

		if (text)
			vec_push(file->arena, &found, text);
	}
	return found;
}

bool user_elf_is_program(const struct user_elf *file)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(file, ".dynamic", &header), NULL);
	GElf_Dyn entry;

	/* Older linkers do not set the flag, and only a program has a slot for its debugger. */
	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_DEBUG ||
		    (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)))
			return true;
	return file->header.e_type == ET_EXEC;
}

const char *user_elf_build_id(const struct user_elf *file)
{
	const unsigned char *id;
	int length = dwfl_module_build_id(file->module, &id, &(GElf_Addr){ 0 });

	return length > 0 ? hexadecimal(file->arena, id, length) : "";
}

const char *user_elf_interpreter(const struct user_elf *file)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(file, ".interp", &header), NULL);

	return data && data->d_buf ?
		       arena_strndup(file->arena, data->d_buf, strnlen(data->d_buf, data->d_size)) :
		       NULL;
}
