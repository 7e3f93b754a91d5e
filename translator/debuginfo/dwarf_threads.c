// SPDX-License-Identifier: GPL-2.0-or-later
/* Compilers for arm64 give thread-local variables no location, so it is taken from their symbols. */
#include "debuginfo/dwarf_reader.h"

static const char ambiguous[1];

/* @source is "" for a symbol that all of the file's units see. */
static const char *symbol_key(struct arena *arena, const char *source, const char *name)
{
	const char *slash = strrchr(source, '/');

	return arena_printf(arena, "%s/%s", slash ? slash + 1 : source, name);
}

/* A unit's own symbols follow one that names its source. The linker's hidden ones follow "". */
static void read_symbols(struct dwarf_file *file)
{
	int count = dwfl_module_getsymtab(file->module);
	const char *source = "";

	file->has_read_thread_symbols = true;
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *key, *name = dwfl_module_getsym_info(file->module, i, &symbol, &address,
								 NULL, NULL, NULL);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			source = name;
		if (!name || GELF_ST_TYPE(symbol.st_info) != STT_TLS ||
		    symbol.st_shndx == SHN_UNDEF)
			continue;
		key = symbol_key(file->arena,
				 GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : "", name);
		table_put(
			file->arena, &file->thread_symbols, key,
			table_get(&file->thread_symbols, key) ?
				(void *)ambiguous :
				arena_copy(file->arena, &symbol.st_value, sizeof(symbol.st_value)));
	}
}

bool dwarf_thread_offset(struct dwarf_file *file, Dwarf_Die *variable, uint64_t *offset)
{
	const char *name, *source = "";
	Dwarf_Attribute attribute;
	const void *found;
	Dwarf_Die unit;

	if (!file->instructions || !file->instructions->thread_variables_lack_locations ||
	    !file->in_user_space || dwarf_hasattr(variable, DW_AT_declaration))
		return false;
	if (!file->has_read_thread_symbols)
		read_symbols(file);
	name = dwarf_formstring(dwarf_attr_integrate(variable, DW_AT_linkage_name, &attribute)) ?:
		       dwarf_diename(variable);
	if (!die_flag(variable, DW_AT_external))
		source = dwarf_diecu(variable, &unit, NULL, NULL) ? dwarf_diename(&unit) : NULL;
	if (!name || !source)
		return false;
	found = table_get(&file->thread_symbols, symbol_key(file->arena, source, name));
	if (!found || found == ambiguous)
		return false;
	*offset = *(const uint64_t *)found;
	return true;
}
