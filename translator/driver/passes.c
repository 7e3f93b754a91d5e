// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "build/build.h"
#include "common/file.h"
#include "common/install.h"
#include "common/module_file.h"
#include "common/signals.h"
#include "driver/compilation.h"
#include "syntax/printer.h"

static struct tapset_path tapset_path(struct compilation *compilation)
{
	struct arena *arena = compilation->arena;
	struct strings directories = strings_split(arena, getenv("SYSTEMTAP_TAPSET") ?: "", ":");
	struct tapset_path path = {};

	vec_push(arena, &path,
		 (struct tapset_directory){
			 path_join(arena, install_data_directory(arena), "tapsets"),
			 SOURCE_STANDARD });
	vec_extend(arena, &directories, &compilation->options->tapset_directories);
	vec_for_each(directory, &directories) {
		if (!is_directory(directory))
			diag_warning(&compilation->diag, NULL, "there is no tapset folder %s",
				     directory);
		vec_push(arena, &path, (struct tapset_directory){ directory, SOURCE_TAPSET });
	}
	return path;
}

static bool parse(struct compilation *compilation)
{
	struct options *options = compilation->options;
	const struct kernel *kernel = &compilation->kernel;
	const struct source *source =
		options->script_text ?
			source_of_text(compilation->arena, "<input>", options->script_text,
				       SOURCE_USER) :
			source_of_file(&compilation->diag, options->script_path, SOURCE_USER);
	struct tapset_path path = tapset_path(compilation);
	const struct unit *unit;
	STRBUF(text);

	if (!source)
		return false;
	options->emit.script_name = source->name;
	compilation->parse_settings =
		(struct parse_settings){ { kernel->release, kernel->arch->name, LANGUAGE_VERSION,
					   "stapdev", options->guru, &kernel->config },
					 options->arguments };
	compilation->library = (struct library){ &compilation->diag, &compilation->parse_settings };
	library_load(&compilation->library, &path);
	unit = library_add(&compilation->library, source);
	if (compilation->diag.errors)
		return false;
	if (!unit->probes.count && !unit->aliases.count && !unit->functions.count &&
	    !unit->globals.count && !unit->embedded.count)
		return diag_error(&compilation->diag, NULL, "%s is empty", source->name);
	if (options->last_pass == PASS_PARSE) {
		print_unit(&text, unit);
		printf("# parse tree dump\n# file %s\n%s", source->name, text.data);
	}
	return true;
}

static bool analyse_script(struct compilation *compilation)
{
	struct options *options = compilation->options;
	bool listing = options->list_point || options->list_variables_point;

	compilation->probe_context =
		(struct probe_context){ compilation->arena,   &compilation->diag,
					&compilation->kernel, &compilation->debuginfo,
					options->guru,	      listing,
					options->command,     options->target_pid };
	compilation->program =
		(struct program){ compilation->arena,	 &compilation->diag,
				  &compilation->library, &compilation->probe_context,
				  options->unoptimised,	 options->skip_bad_variables };
	if (listing) {
		options->last_pass = PASS_ANALYSE;
		return list_probe_points(compilation);
	}
	if (!analyse(&compilation->program))
		return false;
	if (options->last_pass == PASS_ANALYSE)
		print_program(&compilation->program);
	return true;
}

static bool translate(struct compilation *compilation)
{
	compilation->code = emit_module(&compilation->program, &compilation->options->emit);
	if (compilation->code && compilation->options->last_pass == PASS_TRANSLATE)
		fputs(compilation->code, stdout);
	return compilation->code;
}

static bool save_module(struct compilation *compilation, struct strbuf *module, const char *key)
{
	const struct options *options = compilation->options;
	const char *name = options->module_name ?: arena_printf(compilation->arena, "stap_%s", key);
	const char *path = arena_printf(compilation->arena, "%s.ko", name);

	if (!module_file_rename(module, name))
		return complain("cannot name the module that was built");
	compilation->module_path = path_join(compilation->arena, compilation->directory, path);
	if (!file_write(compilation->module_path, module->data, module->length) ||
	    (options->module_name && !file_write(path, module->data, module->length)))
		return complain("cannot write %s: %s", path, strerror(errno));
	if (options->last_pass != PASS_BUILD)
		return true;
	/* With no name given, the module is left in the cache, or failing that here. */
	if (!options->module_name) {
		const char *cached =
			path_join(compilation->arena, compilation->cache.directory, path);

		cache_put(&compilation->cache, path, module->data, module->length);
		if (file_exists(cached))
			path = cached;
		else if (!file_write(path, module->data, module->length))
			return complain("cannot write %s: %s", path, strerror(errno));
	}
	puts(path);
	return true;
}

static bool build(struct compilation *compilation)
{
	const struct options *options = compilation->options;
	struct arena *arena = compilation->arena;
	struct build settings = { arena,
				  &compilation->kernel,
				  &compilation->cache,
				  NULL,
				  path_join(arena, install_data_directory(arena), "runtime"),
				  options->make_arguments,
				  options->plain_kbuild,
				  options->verbosity };
	const char *key;
	STRBUF(module);

	/* From here on there is a folder to remove. */
	block_ending_signals();
	settings.directory = compilation->directory = make_temporary_directory(arena);
	if (!settings.directory)
		return complain("cannot make a temporary folder: %s", strerror(errno));
	return build_module(&settings, compilation->code, &module, &key) &&
	       !ending_signal_is_pending() && save_module(compilation, &module, key);
}

static const struct {
	const char *done;
	bool (*run)(struct compilation *compilation);
} passes[] = {
	[PASS_PARSE] = { "parsed the script and the tapsets", parse },
	[PASS_ANALYSE] = { "analysed the script", analyse_script },
	[PASS_TRANSLATE] = { "translated to C", translate },
	[PASS_BUILD] = { "built the module", build },
	[PASS_RUN] = { "run completed", run_module },
};

static bool run_passes(struct compilation *compilation)
{
	for (int pass = PASS_PARSE; pass <= compilation->options->last_pass; pass++) {
		double start = monotonic_seconds();
		bool done = passes[pass].run(compilation);

		if (!diag_flush(&compilation->diag) || !done)
			return false;
		if (compilation->options->verbosity)
			fprintf(stderr, "Pass %d: %s in %.0f ms.\n", pass, passes[pass].done,
				1000 * (monotonic_seconds() - start));
	}
	return true;
}

int compile_and_run(struct options *options)
{
	struct compilation compilation = { options->arena, options };
	bool done;

	compilation.diag =
		(struct diagnostics){ options->arena, .hide_warnings = options->hide_warnings,
				      .warnings_are_errors = options->warnings_are_errors };
	compilation.debuginfo.kernel = &compilation.kernel;
	cache_open(&compilation.cache, options->arena);
	done = kernel_open(&compilation.kernel, options->arena, &compilation.cache,
			   &options->kernel) &&
	       run_passes(&compilation);
	debuginfo_deinit(&compilation.debuginfo);
	cache_close(&compilation.cache);
	if (compilation.directory && options->keep_directory)
		fprintf(stderr, "Keeping temporary directory \"%s\"\n", compilation.directory);
	else if (compilation.directory)
		remove_tree(compilation.directory);
	return done ? compilation.status : 1;
}
