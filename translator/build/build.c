// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/build.h"

#include <errno.h>
#include <stdio.h>

#include "build/features.h"
#include "build/kbuild.h"
#include "build/recipe.h"
#include "build/stack_use.h"
#include "common/child.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/module_file.h"
#include "common/signals.h"
#include "target/toolchain.h"

static const char *module_key(const struct build *build, const struct recipe *recipe,
			      const struct build_units *units)
{
	STRBUF(parts);

	strbuf_puts(&parts, recipe->key ?: build->kernel->identity);
	vec_for_each(unit, units)
		strbuf_puts(&parts, unit.digest);
	return digest(build->arena, parts.data, parts.length);
}

static const char *module_entry(const struct build *build, const char *key)
{
	return arena_printf(build->arena, "module-%s", key);
}

static bool compile(struct build *build, struct recipe *recipe, const struct build_units *units)
{
	enum replay_result result =
		recipe->key ? recipe_replay(build, recipe, units) : REPLAY_FAILED;

	if (result != REPLAY_FAILED || ending_signal_is_pending())
		return result == REPLAY_DONE;
	kbuild_show_progress(build, "compiling the runtime");
	if (!kbuild_run(build))
		return false;
	if (!build->plain_kbuild)
		recipe_learn(build, units, recipe);
	return true;
}

static void describe_structures(const struct build *build)
{
	struct strings argv = {};
	struct child child;

	if (!toolchain_find(build->kernel, "pahole"))
		return;
	strings_add(build->arena, &argv, "pahole", build_path(build, MODULE_PLACEHOLDER ".ko"));
	child = toolchain_child(build->kernel, build->directory, &argv);
	child.log = build_path(build, MODULE_PLACEHOLDER ".pahole");
	child_run(&child);
}

bool build_module(struct build *build, const char *code, struct strbuf *module, const char **key)
{
	struct build_units units;
	struct recipe recipe = {};
	const void *cached = NULL;
	size_t size;

	if (!build->kernel->build_directory)
		return complain("%s", kernel_missing_headers(build->kernel));
	build->answers = feature_answers(build);
	if (!build->answers)
		return false;
	units = find_units(build, code);
	if (!kbuild_prepare(build, &units))
		return false;
	if (!build->plain_kbuild && recipe_load(build, &recipe)) {
		*key = module_key(build, &recipe, &units);
		cached = cache_get(build->cache, module_entry(build, *key), &size);
	}
	if (cached) {
		if (build->verbosity)
			fprintf(stderr, "Pass 4: using cached %s/%s\n", build->cache->directory,
				module_entry(build, *key));
		strbuf_add(module, cached, size);
		return true;
	}
	if (!compile(build, &recipe, &units))
		return kbuild_report_failure(build);
	if (build->verbosity)
		fputs(kbuild_log(build), stderr);
	if (!file_read(build_path(build, MODULE_PLACEHOLDER ".ko"), module))
		return complain("cannot read the module that was built: %s", strerror(errno));
	if (build->debugs)
		describe_structures(build);
	if (!stack_use_record(build, module))
		return false;
	*key = module_key(build, &recipe, &units);
	if (recipe.key)
		cache_put(build->cache, module_entry(build, *key), module->data, module->length);
	return true;
}
