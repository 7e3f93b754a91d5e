// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/recipe.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build/kbuild.h"
#include "common/child.h"
#include "common/digest.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "common/module_file.h"
#include "target/toolchain.h"

#define WORK "@WORK@"
#define OBJECTS "@OBJECTS@"
#define COMMON_OBJECT ".module-common.o"

static const char *const products[STEP_COUNT] = {
	SCRIPT_STEM ".o",	  MODULE_PLACEHOLDER ".o",
	"Module.symvers",	  MODULE_PLACEHOLDER ".mod.o",
	MODULE_PLACEHOLDER ".ko",
};

static const char *cache_key(const struct build *build, const char *kind, const char *first,
			     const char *second)
{
	return arena_printf(
		build->arena, "%s-%s", kind,
		digest_text(build->arena, arena_printf(build->arena, "%s %s", first, second)));
}

static const char *recipe_key(const struct build *build)
{
	const char *settings =
		arena_printf(build->arena, "%s %s", kbuild_settings(),
			     strings_join(build->arena, &build->kernel->make_arguments, "\n"));

	return cache_key(build, "recipe", build->kernel->identity, settings);
}

static bool parse_recipe(struct build *build, const char *text, struct recipe *recipe)
{
	struct strings lines = strings_split(
		build->arena, replace_all(build->arena, text, WORK, build->directory), "\n");
	const char *compiler;
	struct stat status;

	if (lines.count != STEP_COUNT + 1)
		return false;
	memcpy(recipe->commands, lines.items, sizeof(recipe->commands));
	recipe->order = vec_last(&lines);
	compiler = lines.items[STEP_COMPILE] + strspn(lines.items[STEP_COMPILE], " ");
	compiler = toolchain_find(build->kernel,
				  arena_strndup(build->arena, compiler, strcspn(compiler, " ")));
	if (!compiler || stat(compiler, &status))
		return false;
	recipe->key = cache_key(
		build, "tools", recipe_key(build),
		arena_printf(build->arena, "%s %ld %ld", text, status.st_size, status.st_mtime));
	return true;
}

bool recipe_load(struct build *build, struct recipe *recipe)
{
	size_t size;
	const char *text = cache_get(build->cache, recipe_key(build), &size);

	return text && parse_recipe(build, arena_strndup(build->arena, text, size), recipe);
}

/* The glue that modpost writes depends only on which symbols the module imports, and their order. */
static const char *glue_key(struct build *build, const struct recipe *recipe)
{
	struct strings imports;
	STRBUF(object);

	file_read(build_path(build, "%s", products[STEP_LINK]), &object);
	imports = elf_image_imports(build->arena, object.data, object.length);
	return cache_key(build, "glue", recipe->key, strings_join(build->arena, &imports, " "));
}

static const char *object_key(const struct build *build, const struct recipe *recipe,
			      const struct build_unit *unit)
{
	return cache_key(build, "object", recipe->key, unit->digest);
}

/* As a link command has them, where it does not read them from a list. */
static const char *object_paths(const struct build *build, const struct build_units *units)
{
	struct strings paths = {};

	vec_for_each(unit, units)
		vec_push(build->arena, &paths, build_path(build, "%s.o", unit.stem));
	return strings_join(build->arena, &paths, " ");
}

static struct child shell(struct build *build, const struct recipe *recipe, const char *command)
{
	/* Where kbuild names the module's files in full, it runs in the kernel's tree. */
	bool in_kernel_tree = strstr(recipe->commands[STEP_FINISH], build->directory);
	struct strings argv = {};
	struct child child;

	if (build->verbosity > 2)
		fprintf(stderr, "Running %s\n", command);
	/* kbuild exports this, and Debian's objtool chooses its back end by it. */
	command = arena_printf(build->arena, "export SRCARCH=%s; %s",
			       build->kernel->arch->kbuild_name, command);
	strings_add(build->arena, &argv, "/bin/sh", "-ec", command);
	child = toolchain_child(build->kernel, build->directory, &argv);
	child.directory = in_kernel_tree ? build->kernel->build_directory : build->directory;
	return child;
}

static const char *later_step(struct build *build)
{
	const char *text = file_read_text(build->arena, build_path(build, LATER_STEP_FILE)) ?: "";

	text += strspn(text, " \t\n");
	text = arena_strndup(build->arena, text, strcspn(text, "\n"));
	text = replace_all(build->arena, text, LATER_STEP_FILE, products[STEP_COMPILE]);
	return *text ? arena_printf(build->arena, "; %s", text) : "";
}

/* A kbuild that we do not know may have a step that the recipe lacks. */
static bool compiles_as_kbuild_did(struct build *build, const struct recipe *recipe)
{
	const char *path = build_path(build, "%s", products[STEP_COMPILE]);
	struct child child = shell(build, recipe, recipe->commands[STEP_COMPILE]);
	STRBUF(theirs);
	STRBUF(ours);

	child.log = build_path(build, "second.log");
	return file_read(path, &theirs) && child_run(&child) == 0 && file_read(path, &ours) &&
	       ours.length == theirs.length && !memcmp(ours.data, theirs.data, ours.length);
}

bool recipe_learn(struct build *build, const struct build_units *units, struct recipe *recipe)
{
	struct arena *arena = build->arena;
	const char *text;
	STRBUF(lines);

	for (int step = 0; step < STEP_COUNT; step++) {
		const char *command = strstr(
			file_read_text(arena, build_path(build, ".%s.cmd", products[step])) ?: "",
			" := ");

		if (!command)
			return false;
		command = arena_strndup(arena, command + 4, strcspn(command + 4, "\n"));
		strbuf_printf(
			&lines, "%s%s\n",
			replace_all(arena, replace_all(arena, command, "$$", "$"), "$(pound)", "#"),
			step == STEP_COMPILE ? later_step(build) : "");
	}
	strbuf_puts(&lines, file_read_text(arena, build_path(build, "modules.order")) ?: "");
	text = replace_all(arena, lines.data, object_paths(build, units), OBJECTS);
	text = replace_all(arena, text, build->directory, WORK);
	if (!parse_recipe(build, text, recipe) || !compiles_as_kbuild_did(build, recipe)) {
		recipe->key = NULL;
		return false;
	}
	vec_for_each(unit, units)
		if (unit_at)
			cache_put_file(build->cache, object_key(build, recipe, &unit),
				       build_path(build, "%s.o", unit.stem));
	cache_put_file(build->cache, glue_key(build, recipe),
		       build_path(build, "%s", products[STEP_COMPILE_GLUE]));
	cache_put_file(build->cache, cache_key(build, "common", recipe->key, ""),
		       build_path(build, COMMON_OBJECT));
	cache_put(build->cache, recipe_key(build), text, strlen(text));
	return true;
}

static bool run_step(struct build *build, const struct recipe *recipe, enum recipe_step step)
{
	struct child child = shell(build, recipe, recipe->commands[step]);

	return child_run(&child) == 0;
}

static bool compile_units(struct build *build, const struct recipe *recipe,
			  const struct build_units *units)
{
	struct child *children = arena_alloc(build->arena, units->count * sizeof(*children));
	bool fine = true, announced = false;

	vec_for_each(unit, units) {
		if (unit_at && cache_get_file(build->cache, object_key(build, recipe, &unit),
					      build_path(build, "%s.o", unit.stem)))
			continue;
		if (unit_at && !announced)
			kbuild_show_progress(build, "compiling more of the runtime");
		announced |= unit_at;
		children[unit_at] = shell(build, recipe,
					  replace_all(build->arena, recipe->commands[STEP_COMPILE],
						      SCRIPT_STEM, unit.stem));
		fine &= child_start(&children[unit_at]);
	}
	vec_for_each(unit, units) {
		if (!children[unit_at].pid)
			continue;
		if (child_wait(&children[unit_at]))
			fine = false;
		else if (unit_at)
			cache_put_file(build->cache, object_key(build, recipe, &unit),
				       build_path(build, "%s.o", unit.stem));
	}
	return fine;
}

/* The lists that kbuild's commands read. */
static bool write_lists(struct build *build, const struct recipe *recipe,
			const struct build_units *units)
{
	bool fine = true;
	STRBUF(objects);

	vec_for_each(unit, units) {
		strbuf_printf(&objects, "%s\n", build_path(build, "%s.o", unit.stem));
		fine &= file_write_text(build_path(build, ".%s.o.cmd", unit.stem), "\n");
	}
	return fine &&
	       file_write_text(build_path(build, MODULE_PLACEHOLDER ".mod"),
			       strbuf_text(&objects)) &&
	       file_write_text(build_path(build, "modules.order"),
			       arena_printf(build->arena, "%s\n", recipe->order));
}

static bool link_units(struct build *build, const struct recipe *recipe,
		       const struct build_units *units)
{
	struct child child = shell(build, recipe,
				   replace_all(build->arena, recipe->commands[STEP_LINK], OBJECTS,
					       object_paths(build, units)));

	return write_lists(build, recipe, units) && child_run(&child) == 0;
}

static bool make_glue(struct build *build, const struct recipe *recipe)
{
	const char *key = glue_key(build, recipe),
		   *path = build_path(build, "%s", products[STEP_COMPILE_GLUE]);

	if (cache_get_file(build->cache, key, path))
		return true;
	if (!run_step(build, recipe, STEP_MODPOST) || !run_step(build, recipe, STEP_COMPILE_GLUE))
		return false;
	cache_put_file(build->cache, key, path);
	return true;
}

enum replay_result recipe_replay(struct build *build, const struct recipe *recipe,
				 const struct build_units *units)
{
	if (strstr(recipe->commands[STEP_FINISH], COMMON_OBJECT) &&
	    !cache_get_file(build->cache, cache_key(build, "common", recipe->key, ""),
			    build_path(build, COMMON_OBJECT)))
		return REPLAY_FAILED;
	if (!compile_units(build, recipe, units))
		return strstr(kbuild_log(build), "error: ") ? REPLAY_BAD_SOURCE : REPLAY_FAILED;
	if (link_units(build, recipe, units) && make_glue(build, recipe) &&
	    run_step(build, recipe, STEP_FINISH))
		return REPLAY_DONE;
	return REPLAY_FAILED;
}
