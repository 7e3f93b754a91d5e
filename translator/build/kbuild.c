// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/kbuild.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/child.h"
#include "common/file.h"
#include "common/module_file.h"
#include "common/signals.h"
#include "target/toolchain.h"

/* A wrong type or a missing function means that the kernel's interface is not the one we know. */
#define WARNINGS                                                                            \
	"ccflags-y += -std=gnu11 -Wno-error -Wno-declaration-after-statement -Werror=undef" \
	" -Werror=incompatible-pointer-types -Werror=implicit-function-declaration"         \
	" -Werror=int-conversion\nccflags-$(CONFIG_CC_IS_CLANG) += -Wno-integer-overflow\n"

/* Probing our own functions would only recurse, and with LTO the compiler reports no stack use. */
#define MAKEFILE                                                            \
	"obj-m := " MODULE_PLACEHOLDER ".o\n"                               \
	"ccflags-remove-y := $(CC_FLAGS_FTRACE) $(CC_FLAGS_LTO)\n" WARNINGS \
	"ccflags-y += -iquote $(src) -iquote $(src)/runtime -fmacro-prefix-map=$(src)/= -pipe -fstack-usage\n"

/* Older kbuilds run objtool as a step of its own, and keep no record of it. */
#define LATER_STEP                                                       \
	"always-y := " LATER_STEP_FILE "\n$(obj)/" LATER_STEP_FILE ":\n" \
	"\t$(file >$@,$(if $(findstring objtool,$(value cmd_cc_o_c)),,$(cmd_objtool)))\n"

#define TRIAL_MAKEFILE \
	"obj-m := trial.o\n" WARNINGS "ccflags-$(CONFIG_CC_IS_CLANG) += -ferror-limit=0\n"

const char *kbuild_settings(void)
{
	return PACKAGE_VERSION " " MAKEFILE LATER_STEP;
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

static bool write_source(const struct build *build, const char *name, const char *text)
{
	return file_write_text(build_path(build, "%s", name), text) ||
	       complain("cannot write in %s: %s", build->directory, strerror(errno));
}

bool kbuild_prepare(struct build *build, const struct build_units *units)
{
	STRBUF(text);

	if (symlink(build->runtime, build_path(build, "runtime")))
		return complain("cannot write in %s: %s", build->directory, strerror(errno));
	strbuf_printf(&text, MAKEFILE "ccflags-y += %s\n" MODULE_PLACEHOLDER "-y :=",
		      build->kernel->arch->compiler_flags);
	vec_for_each(unit, units) {
		strbuf_printf(&text, " %s.o", unit.stem);
		if (!write_source(build, arena_printf(build->arena, "%s.c", unit.stem), unit.text))
			return false;
	}
	strbuf_puts(&text, "\n" LATER_STEP);
	return write_source(build, "tw_answers.h", build->answers) &&
	       write_source(build, "Kbuild", text.data);
}

static bool make(struct build *build, const char *goal)
{
	struct arena *arena = build->arena;
	struct strings settings = {}, argv;
	struct child child;

	unlink(build_path(build, "log"));
	/* Debug information costs time. */
	strings_add(arena, &settings, "CONFIG_DEBUG_INFO_BTF_MODULES=",
		    build->debugs ? "KCFLAGS=-g -save-temps=obj" : "KCFLAGS=-g0",
		    arena_printf(arena, "-j%ld", sysconf(_SC_NPROCESSORS_ONLN)));
	argv = toolchain_make(build->kernel, build->directory, goal, &settings);
	if (build->verbosity > 1)
		fprintf(stderr, "Running %s\n", strings_join(arena, &argv, " "));
	child = toolchain_child(build->kernel, build->directory, &argv);
	return child_run(&child) == 0;
}

bool kbuild_run(struct build *build)
{
	return make(build, "modules");
}

bool kbuild_try(struct build *build, const char *text)
{
	if (!make_directories(build->directory, 0700))
		return complain("cannot make %s: %s", build->directory, strerror(errno));
	if (!write_source(build, "trial.c", text) || !write_source(build, "Kbuild", TRIAL_MAKEFILE))
		return false;
	make(build, "trial.o");
	return true;
}

const char *kbuild_log(const struct build *build)
{
	return file_read_text(build->arena, build_path(build, "log")) ?: "";
}

/* A user's C sees only headers of the runtime that are outside compat/ and arch/. */
static bool is_runtime_error(const char *line)
{
	static const char *const patterns[] = {
		"*runtime/*.c:* error: *",
		"*runtime/compat/* error: *",
		"*runtime/arch/* error: *",
		"* error: *Werror*incompatible*pointer-types]",
		"* error: *Werror*implicit-function-declaration]",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (fnmatch(patterns[i], line, 0) == 0)
			return true;
	return false;
}

static bool lacks_a_program(const struct kernel *kernel)
{
	struct strings programs = toolchain_programs(kernel);

	vec_for_each(program, &programs)
		if (!toolchain_find(kernel, program))
			return true;
	return !toolchain_find(kernel, "make");
}

bool kbuild_report_failure(struct build *build)
{
	struct strings lines = strings_split(build->arena, kbuild_log(build), "\n");
	const char *release = build->kernel->release;

	if (ending_signal_is_pending())
		return complain("the build was interrupted");
	fputs(kbuild_log(build), stderr);
	if (lacks_a_program(build->kernel))
		return complain(
			"make or the compiler for kernel %s is missing; stap-prep -r %s says what to install",
			release, release);
	vec_for_each(line, &lines)
		if (is_runtime_error(line))
			return complain(
				"kernel %s is not supported: the runtime does not match its interfaces; -k keeps the sources",
				release);
	return complain("the module could not be built for kernel %s; -k keeps its sources",
			release);
}

void kbuild_show_progress(const struct build *build, const char *what)
{
	if (isatty(STDERR_FILENO) || build->verbosity)
		complain("%s for kernel %s (done once)", what, build->kernel->release);
}
