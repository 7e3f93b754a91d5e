// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/kernel_dwarf.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>

#include "common/digest.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "debuginfo/dwarf_reader.h"
#include "debuginfo/module.h"

struct dwarf_search {
	struct dwarf_file *found;
	const char *other_build; /* a file that was passed over */
	bool tried_download;
};

/* NULL if the file has no DWARF; "" if it has no build id. */
static const char *build_id_of(struct arena *arena, const char *path)
{
	int fd CLEANUP(close_fd) = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
	const char *build_id = NULL;
	const void *bytes;
	GElf_Shdr header;
	size_t names = 0;

	for (Elf_Scn *section = NULL;
	     elf && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS && !build_id &&
		    ends_with(elf_strptr(elf, names, header.sh_name) ?: "", "debug_info")) {
			ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

			build_id = size > 0 ? hexadecimal(arena, bytes, size) : "";
		}
	}
	elf_end(elf);
	return build_id;
}

static void try_file(struct debuginfo *info, struct dwarf_search *search, const char *path,
		     const char *wanted)
{
	const char *build_id =
			   path && !search->found ? build_id_of(info->kernel->arena, path) : NULL,
		   *why_not;

	if (build_id && *wanted && streq(build_id, wanted))
		search->found = dwarf_file_open_exactly(info, path, false, &why_not);
	else if (build_id)
		search->other_build = path;
}

static void search_folders(struct debuginfo *info, const struct kernel_module *module,
			   struct dwarf_search *search, const char *build_id)
{
	struct strings folders = dwarf_search_folders(info), names = {};
	const char *release = info->kernel->release, *installed;
	struct arena *arena = info->kernel->arena;

	if (*build_id)
		strings_add(arena, &names,
			    arena_printf(arena, ".build-id/%.2s/%s.debug", build_id, build_id + 2));
	if (module) {
		installed = strstr(module->path, "/lib/modules/") ?: path_base(module->path);
		installed = arena_printf(arena, "%.*s",
					 (int)(strstr(path_base(installed), ".ko") - installed),
					 installed);
		strings_add(arena, &names, arena_printf(arena, "%s.ko", installed),
			    arena_printf(arena, "%s.ko.debug", installed));
	} else {
		strings_add(arena, &names, arena_printf(arena, "boot/vmlinux-%s", release),
			    arena_printf(arena, "lib/modules/%s/vmlinux", release), "vmlinux");
		strings_add(arena, &folders, arena_printf(arena, "%s/", info->kernel->root),
			    info->kernel->build_directory);
	}
	vec_for_each(folder, &folders)
		vec_for_each(name, &names)
			try_file(info, search, path_join(arena, folder, name), build_id);
}

const char *kernel_debug_package(const struct kernel *kernel)
{
	bool is_ubuntu =
		starts_with(table_get(&kernel->config, "CONFIG_VERSION_SIGNATURE") ?: "", "Ubuntu");

	return arena_printf(kernel->arena, "linux-image-%s-%s", kernel->release,
			    is_ubuntu ? "dbgsym" : "dbg");
}

static const char *explain(struct debuginfo *info, const struct kernel_module *module,
			   const struct dwarf_search *search)
{
	struct arena *arena = info->kernel->arena;
	const char *other = search->other_build ? arena_printf(arena, " (%s is of another build)",
							       search->other_build) :
						  "";

	if (module && !strstr(module->path, "/lib/modules/"))
		return arena_printf(arena, "%s has none%s; build it with -g, and do not strip it",
				    module->path, other);
	return arena_printf(
		arena,
		"none was found for kernel %s%s; install %s (on Fedora, kernel-debuginfo; stap-prep --install --debuginfo does it), or set DEBUGINFOD_URLS",
		info->kernel->release, other, kernel_debug_package(info->kernel));
}

struct dwarf_file *kernel_dwarf(struct debuginfo *info, struct kernel_module *module, bool needed,
				const char **why_not)
{
	struct dwarf_search **slot = module ? &module->dwarf : &info->dwarf, *search = *slot;
	struct arena *arena = info->kernel->arena;
	struct elf_section section;
	const char *build_id;

	*why_not = debuginfo_allows(info, "dwarf") ? NULL : "--debuginfo=btf rules it out";
	if (module && !kernel_module_read(info, module))
		*why_not = arena_printf(arena, "%s is not a kernel module", module->path);
	if (*why_not)
		return NULL;
	build_id = module ? module->build_id : kernel_image(info->kernel)->build_id;
	if (!search) {
		search = *slot = arena_alloc(arena, sizeof(*search));
		if (module &&
		    elf_image_section(module->image, module->size, ".debug_info", &section))
			search->found = dwarf_file_open_exactly(info, module->path, false, why_not);
		search_folders(info, module, search, build_id);
	}
	if (!search->found && !search->tried_download &&
	    (needed || !debuginfo_allows(info, "btf"))) {
		search->tried_download = true;
		try_file(info, search, dwarf_download(arena, build_id), build_id);
	}
	*why_not = search->found ? NULL : explain(info, module, search);
	return search->found;
}
