// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/stack_use.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "build/kbuild.h"
#include "build/units.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "runtime/shared/script_stack.h"

/* @largest is in falling order. */
static void keep_if_large(long *largest, size_t count, long size)
{
	for (size_t i = 0; i < count; i++) {
		long smaller = MIN(size, largest[i]);

		largest[i] = MAX(size, largest[i]);
		size = smaller;
	}
}

/* The largest handler, calling the largest functions as deeply as it can with no check. Each may be in a piece. */
static long worst_use(struct arena *arena, const char *report)
{
	struct strings lines = strings_split(arena, report, "\n");
	long total = 0, functions[TW_UNCHECKED_CALLS_MAX] = {},
	     pieces[TW_UNCHECKED_CALLS_MAX + 1] = {};

	/* "FILE:LINE:COLUMN:NAME\tBYTES\tKIND" */
	vec_for_each(line, &lines) {
		long size = strtol(strchrnul(line, '\t'), NULL, 10);

		if (!fnmatch("*:tw_f[0-9]*", line, 0))
			keep_if_large(functions, ARRAY_SIZE(functions), size);
		else if (!fnmatch("*:tw_piece[0-9]*", line, 0))
			keep_if_large(pieces, ARRAY_SIZE(pieces), size);
		else
			total = MAX(total, size);
	}
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		total += functions[i];
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		total += pieces[i];
	return total;
}

bool stack_use_record(const struct build *build, struct strbuf *module)
{
	const char *report = file_read_text(build->arena, build_path(build, SCRIPT_STEM ".su"));
	/* KASAN doubles the stack, and more than doubles frames. */
	long limit = TW_SCRIPT_STACK_MAX << kernel_has_option(build->kernel, "CONFIG_KASAN"), use;
	struct elf_section section;
	int64_t recorded;

	if (!report)
		return complain("cannot read the compiler's report on stack use: %s",
				strerror(errno));
	use = worst_use(build->arena, report);
	if (use > limit)
		return complain(
			"a handler could take %ld bytes of the kernel's stack, and the limit is %ld; split its longest expressions into several statements",
			use, limit);
	if (!elf_image_section(module->data, module->length, TW_STACK_USE_SECTION, &section) ||
	    section.size != sizeof(recorded))
		return complain("the module that was built has no section " TW_STACK_USE_SECTION);
	recorded = use;
	memcpy(section.data, &recorded, sizeof(recorded));
	return true;
}
