// SPDX-License-Identifier: GPL-2.0-or-later
/* Types from header files, which the compiler turns into DWARF. */
#include <ctype.h>

#include "common/child.h"
#include "common/file.h"
#include "common/signals.h"
#include "debuginfo/dwarf_reader.h"
#include "debuginfo/kernel_dwarf.h"
#include "target/toolchain.h"

#define ALL_TYPES "-fno-eliminate-unused-debug-types"
#define KBUILD                                                                                 \
	"obj-m := types.o\nccflags-remove-y := $(CC_FLAGS_LTO)\nccflags-y := -g -w " ALL_TYPES \
	"\nccflags-$(CONFIG_CC_IS_GCC) += -femit-struct-debug-detailed=any\n"

static bool write_includes(const char *headers, struct strbuf *source)
{
	while (*headers == '<') {
		int length = (int)strcspn(headers + 1, "<>\n\r\"\\");

		if (!length || headers[1 + length] != '>')
			return false;
		strbuf_printf(source, "#include <%.*s>\n", length, headers + 1);
		headers += length + 2;
	}
	return !*headers;
}

static struct strings compile_command(struct kernel *kernel, const char *folder, bool for_kernel)
{
	struct arena *arena = kernel->arena;
	struct strings argv = {};

	if (for_kernel)
		return toolchain_make(kernel, folder, "types.o", &(struct strings){});
	strings_add(arena, &argv, toolchain_user_compiler(kernel), "-g", ALL_TYPES, "-I.", "-c",
		    path_join(arena, folder, "types.c"), "-o", path_join(arena, folder, "types.o"));
	return argv;
}

static const char *first_error(struct arena *arena, const char *log)
{
	const char *text = file_read_text(arena, log) ?: "",
		   *error = strstr(text, "error: ") ?: text;

	return arena_strndup(arena, error, strcspn(error, "\n"));
}

static struct dwarf_file *compile(struct debuginfo *info, const char *headers, const char *source,
				  const char **why_not)
{
	struct arena *arena = info->kernel->arena;
	const char *folder = make_temporary_directory(arena);
	bool for_kernel = starts_with(headers, "kernel");
	struct dwarf_file *file = NULL;
	struct child compiler;
	struct strings argv;

	if (!folder) {
		*why_not = "cannot make a temporary folder";
		return NULL;
	}
	argv = compile_command(info->kernel, folder, for_kernel);
	compiler = toolchain_child(info->kernel, folder, &argv);
	if (file_write_text(path_join(arena, folder, "types.c"), source) &&
	    file_write_text(path_join(arena, folder, "Kbuild"), KBUILD) &&
	    child_run(&compiler) == 0)
		file = dwarf_file_open_exactly(info, path_join(arena, folder, "types.o"),
					       !for_kernel, why_not);
	else
		*why_not = arena_printf(arena, "%s does not compile: %s", headers,
					first_error(arena, compiler.log));
	remove_tree(folder);
	/* Only one name owns the session. */
	table_put(arena, &info->dwarf_files, path_join(arena, folder, "types.o"),
		  arena_alloc(arena, sizeof(*file)));
	return file;
}

struct dwarf_file *header_dwarf(struct debuginfo *info, const char *headers, const char **why_not)
{
	struct arena *arena = info->kernel->arena;
	struct dwarf_file *file = table_get(&info->dwarf_files, headers);
	bool for_kernel = starts_with(headers, "kernel");
	sigset_t blocked;
	STRBUF(source);

	if (file) {
		*why_not = file->problem;
		return file->problem ? NULL : file;
	}
	*why_not = NULL;
	if (!write_includes(strchr(headers, '<'), &source) || !(for_kernel || *headers == '<'))
		*why_not = "headers are named as in \"<a.h><b.h>\" or \"kernel<linux/a.h>\"";
	else if (info->compiles_nothing)
		*why_not = HEADERS_NOT_READ;
	else if (for_kernel && !info->kernel->build_directory)
		*why_not = kernel_missing_headers(info->kernel);
	if (*why_not)
		return NULL;
	/* Ctrl-C takes effect once the temporary folder has gone. */
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	block_ending_signals();
	file = compile(info, headers, source.data, why_not);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	table_put(arena, &info->dwarf_files, headers,
		  file ?: arena_new(arena, struct dwarf_file, .problem = *why_not));
	return file;
}
