// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/kbuild.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/child.h"
#include "common/file.h"
#include "common/module_file.h"
#include "target/toolchain.h"

/* Probing our own functions would only recurse, and debug information costs time. */
#define MAKEFILE                                                                                                      \
	"obj-m := " MODULE_PLACEHOLDER ".o\n"                                                                         \
	"ccflags-remove-y := $(CC_FLAGS_FTRACE)\n"                                                                    \
	"ccflags-$(CONFIG_ARM64) += -mno-outline-atomics\n"                                                           \
	"ccflags-y += -iquote $(src)/runtime -fmacro-prefix-map=$(src)/= -pipe -w -fstack-usage\n" MODULE_PLACEHOLDER \
	"-y :="

const char *kbuild_settings(void)
{
	return PACKAGE_VERSION " " MAKEFILE;
}

const char *build_path(const struct build *build, const char *format, ...)
{
	const char *name;
	va_list args;

	va_start(args, format);
	name = arena_vprintf(build->arena, format, args);
	va_end(args);
	return path_join(build->arena, build->directory, name);
}

bool kbuild_prepare(struct build *build, const struct build_units *units)
{
	bool written = symlink(build->runtime, build_path(build, "runtime")) == 0;
	STRBUF(text);

	strbuf_puts(&text, MAKEFILE);
	vec_for_each(unit, units) {
		strbuf_printf(&text, " %s.o", unit.stem);
		written =
			written && file_write_text(build_path(build, "%s.c", unit.stem), unit.text);
	}
	strbuf_putc(&text, '\n');
	return (written && file_write_text(build_path(build, "Kbuild"), text.data)) ||
	       complain("cannot write in %s: %s", build->directory, strerror(errno));
}

bool kbuild_run(struct build *build)
{
	struct arena *arena = build->arena;
	struct strings settings = {}, argv;
	struct child make;

	unlink(build_path(build, "log"));
	strings_add(arena, &settings, "CONFIG_DEBUG_INFO_BTF_MODULES=", "KCFLAGS=-g0",
		    arena_printf(arena, "-j%ld", sysconf(_SC_NPROCESSORS_ONLN)));
	argv = toolchain_make(build->kernel, build->directory, "modules", &settings);
	if (build->verbosity > 1)
		fprintf(stderr, "Running %s\n", strings_join(arena, &argv, " "));
	make = toolchain_child(build->kernel, build->directory, &argv);
	return child_run(&make) == 0;
}

bool kbuild_report_failure(struct build *build)
{
	fputs(file_read_text(build->arena, build_path(build, "log")) ?: "", stderr);
	return complain("the module could not be built for kernel %s; -k keeps its sources",
			build->kernel->release);
}

void kbuild_show_progress(const struct build *build, const char *what)
{
	if (isatty(STDERR_FILENO) || build->verbosity)
		complain("%s for kernel %s (done once)", what, build->kernel->release);
}
