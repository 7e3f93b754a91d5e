// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens ELF files with their debuginfo, and reads single DIEs. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "debuginfo/dwarf_reader.h"

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? otherwise :
											number;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return !dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) && flag;
}

/* dwarf_decl_file() does not know that DWARF 5 has a file 0. */
const char *die_source(Dwarf_Die *die)
{
	Dwarf_Attribute found;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &found), &number) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, number, NULL, NULL) ?: "";
}

uint64_t die_entry(Dwarf_Die *die)
{
	Dwarf_Addr entry, base, end;

	if (dwarf_entrypc(die, &entry) == 0)
		return entry;
	/* The first range is the hot part's. */
	return dwarf_ranges(die, 0, &base, &entry, &end) > 0 ? entry : 0;
}

bool tag_holds_code(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
	       tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

const char *die_key(const Dwarf_Die *die, char buffer[24])
{
	snprintf(buffer, 24, "%p", die->addr);
	return buffer;
}

bool name_matches(const char *pattern, const char *name)
{
	const char *open = strchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;

	if (!close)
		return fnmatch(pattern, name, 0) == 0 || streq(pattern, name);
	for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
		STRBUF(one);

		strbuf_printf(&one, "%.*s%.*s%s", (int)(open - pattern), pattern,
			      (int)strcspn(choice, ",}"), choice, close + 1);
		if (name_matches(one.data, name))
			return true;
	}
	return false;
}

const char *take_scope(struct arena *arena, const char **name)
{
	const char *start = *name;

	/* A template's arguments are part of its name. */
	for (const char *colons; (colons = strstr(*name, "::")) && colons < strchrnul(*name, '<');)
		*name = colons + 2;
	return *name == start ? NULL : arena_strndup(arena, start, *name - 2 - start);
}

bool scope_matches(const char *pattern, const Dwarf_Die *member)
{
	Dwarf_Die die = *member, declaration, *scopes = NULL;
	STRBUF(path);

	for (int depth = 0;
	     depth < DWARF_DEPTH_MAX && (die_follow(&die, DW_AT_specification, &declaration) ||
					 die_follow(&die, DW_AT_abstract_origin, &declaration));
	     depth++)
		die = declaration;
	for (int i = dwarf_getscopes_die(&die, &scopes) - 2; i > 0; i--)
		strbuf_printf(&path, "%s%s", path.length ? "::" : "",
			      dwarf_diename(&scopes[i]) ?: "");
	free(scopes);
	return name_matches(pattern, strbuf_text(&path));
}

bool source_matches(const char *pattern, const char *path)
{
	for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
		if (name_matches(pattern, tail))
			return true;
	/* A relative path may be the end of an absolute pattern. */
	return *path && *path != '/' && *pattern == '/' && ends_with(pattern, path) &&
	       pattern[strlen(pattern) - strlen(path) - 1] == '/';
}

struct strings dwarf_search_folders(struct debuginfo *info)
{
	struct arena *arena = info->kernel->arena;
	struct strings given = strings_split(arena, getenv("SYSTEMTAP_DEBUGINFO_PATH") ?: "", ":");
	struct strings folders = {};

	vec_for_each(folder, &given)
		if (folder[strspn(folder, "+-")])
			vec_push(arena, &folders, folder + strspn(folder, "+-"));
	if (info->kernel->sysroot)
		vec_push(arena, &folders, path_join(arena, info->kernel->sysroot, "usr/lib/debug"));
	if (info->kernel->root && *info->kernel->root)
		vec_push(arena, &folders, path_join(arena, info->kernel->root, "usr/lib/debug"));
	vec_push(arena, &folders, "/usr/lib/debug");
	return folders;
}

static Dwfl *begin_session(struct arena *arena, const char *search_path)
{
	return dwfl_begin(
		arena_new(arena, Dwfl_Callbacks, .find_elf = dwfl_build_id_find_elf,
			  .find_debuginfo = dwfl_standard_find_debuginfo,
			  .section_address = dwfl_offline_section_address,
			  .debuginfo_path = arena_new(arena, char *, (char *)search_path)));
}

const char *dwarf_download(struct arena *arena, const char *build_id)
{
	size_t size = strlen(build_id) / 2;
	unsigned char *bytes = arena_alloc(arena, size + 1);
	const char *servers = getenv("DEBUGINFOD_URLS"), *path = NULL;
	int fd CLEANUP(close_fd) = -1;
	Dwfl_Module *module;
	char *name = NULL;
	Dwfl *session;

	if (!servers || !*servers || !size || !(session = begin_session(arena, "/usr/lib/debug")))
		return NULL;
	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul(arena_strndup(arena, build_id + 2 * i, 2), NULL, 16);
	module = dwfl_report_module(session, build_id, 0, 1);
	if (module && dwfl_module_report_build_id(module, bytes, size, 0) == 0)
		fd = dwfl_standard_find_debuginfo(module, NULL, build_id, 0, NULL, NULL, 0, &name);
	if (fd >= 0)
		path = path_resolve(arena, arena_printf(arena, "/proc/self/fd/%d", fd));
	free(name);
	dwfl_end(session);
	return path;
}

static const char *load(struct dwarf_file *file, const char *path, const char *search_path)
{
	const unsigned char *id;
	GElf_Addr id_address;
	GElf_Ehdr header;
	int length;

	file->session = begin_session(file->arena, search_path);
	if (!file->session)
		return dwfl_errmsg(-1);
	/* With a base of 0 its addresses stay as linked, except that no section may be at 0. */
	file->module = ends_with(path, ".o") || !file->in_user_space ?
			       dwfl_report_offline(file->session, path, path, -1) :
			       dwfl_report_elf(file->session, path, path, -1, 0, true);
	dwfl_report_end(file->session, NULL, NULL);
	if (!file->module)
		return arena_printf(file->arena, "cannot read %s: %s", path, dwfl_errmsg(-1));
	file->dwarf = dwfl_module_getdwarf(file->module, &file->bias);
	if (!file->dwarf || !gelf_getehdr(dwarf_getelf(file->dwarf), &header))
		return arena_printf(
			file->arena,
			"%s has no debuginfo; build it with -g, install its debug package, or set DEBUGINFOD_URLS",
			path);
	file->instructions = instruction_set_of(header.e_machine);
	length = dwfl_module_build_id(file->module, &id, &id_address);
	if (length > 0)
		file->build_id = hexadecimal(file->arena, id, length);
	return NULL;
}

struct dwarf_file *dwarf_file_open_exactly(struct debuginfo *info, const char *path,
					   bool in_user_space, const char **why_not)
{
	struct arena *arena = info->kernel->arena;
	struct dwarf_file *file = table_get(&info->dwarf_files, path);

	if (!file) {
		struct strings folders = dwarf_search_folders(info);

		file = arena_new(arena, struct dwarf_file, .arena = arena,
				 .cache = info->kernel->cache, .in_user_space = in_user_space);
		table_put(arena, &info->dwarf_files, arena_strdup(arena, path), file);
		file->problem =
			load(file, path,
			     arena_printf(arena, ":.debug:%s", strings_join(arena, &folders, ":")));
	}
	*why_not = file->problem;
	return file->problem ? NULL : file;
}

struct dwarf_file *dwarf_file_open(struct debuginfo *info, const char *path, const char **why_not)
{
	return dwarf_file_open_exactly(info, path, true, why_not);
}

void dwarf_file_close(struct dwarf_file *file)
{
	dwfl_end(file->session);
}

bool dwarf_symbol_address(struct dwarf_file *file, const char *name, uint64_t *address)
{
	for (int i = dwfl_module_getsymtab(file->module) - 1; i > 0; i--) {
		GElf_Addr value;
		GElf_Sym symbol;

		if (streq(dwfl_module_getsym_info(file->module, i, &symbol, &value, NULL, NULL, NULL) ?:
				  "",
			  name)) {
			*address = value - file->bias;
			return true;
		}
	}
	return false;
}

const char *dwarf_section_offset(struct dwarf_file *file, uint64_t *address)
{
	Dwarf_Addr offset = *address + file->bias;
	int section = dwfl_module_relocate_address(file->module, &offset);

	*address = offset;
	return section < 0 ? NULL : dwfl_module_relocation_info(file->module, section, NULL);
}
