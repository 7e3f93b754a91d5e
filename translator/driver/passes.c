// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "build/build.h"
#include "build/identity.h"
#include "common/draft.h"
#include "common/file.h"
#include "common/install.h"
#include "common/progress.h"
#include "common/signals.h"
#include "driver/compilation.h"
#include "probes/registry.h"
#include "sema/passes.h"
#include "syntax/lexer.h"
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
			diag_remark(&compilation->diag, NULL, "there is no tapset folder %s",
				    directory);
		vec_push(arena, &path, (struct tapset_directory){ directory, SOURCE_TAPSET });
	}
	return path;
}

static void warn_of_version_tests(struct compilation *compilation, const struct source *source)
{
	struct token_list tokens =
		lex(compilation->arena, source, &compilation->options->arguments);

	vec_for_each(token, &tokens)
		if (token->kind == TOKEN_NAME && streq(token->text, "systemtap_v"))
			diag_warning(&compilation->diag, token,
				     "this depends on the language's version; see --compatible");
}

static void add_extra_scripts(struct compilation *compilation)
{
	struct arena *arena = compilation->arena;

	vec_for_each(text, &compilation->options->extra_scripts)
		library_add(&compilation->library,
			    source_of_text(arena, arena_printf(arena, "<-E %u>", text_at + 1), text,
					   SOURCE_USER));
}

static unsigned files_read(const struct library *library)
{
	unsigned count = 0;

	vec_for_each(file, &library->files)
		count += file.loaded && ends_with(file.path, ".stp");
	return count;
}

void compilation_load_library(struct compilation *compilation)
{
	const struct options *options = compilation->options;
	const struct kernel *kernel = &compilation->kernel;
	struct tapset_path path = tapset_path(compilation);

	compilation->parse_settings =
		(struct parse_settings){ { .kernel_release = kernel->release,
					   .arch = kernel->arch->name,
					   .language_version = options->language_version,
					   .privilege = options->privilege,
					   .guru = options->guru,
					   .config = &kernel->config },
					 options->arguments };
	compilation->library = (struct library){ &compilation->diag, &compilation->parse_settings };
	library_load(&compilation->library, &path, &compilation->kernel);
}

static bool parse(struct compilation *compilation)
{
	struct options *options = compilation->options;
	const char *given = options->interactive_script ?: options->script_text;
	const struct source *source =
		given ? source_of_text(compilation->arena, options->script_name ?: "<input>", given,
				       SOURCE_USER) :
			source_of_file(&compilation->diag, options->script_path, SOURCE_USER);
	const struct unit *unit;
	STRBUF(text);

	if (!source)
		return false;
	options->emit.script_name = source->name;
	compilation_load_library(compilation);
	if (compilation->verbosity > 1)
		fprintf(stderr, "Pass 1: parsed %u of %u tapset files so far\n",
			files_read(&compilation->library), compilation->library.files.count);
	unit = compilation->script = library_add(&compilation->library, source);
	add_extra_scripts(compilation);
	if (options->check_version)
		warn_of_version_tests(compilation, source);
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

void compilation_prepare_analysis(struct compilation *compilation, bool listing)
{
	const struct options *options = compilation->options;

	compilation->probe_context = (struct probe_context){
		.arena = compilation->arena,
		.diag = &compilation->diag,
		.kernel = &compilation->kernel,
		.debuginfo = &compilation->debuginfo,
		.families = &family_services,
		.guru = options->guru,
		.listing = listing,
		.command = options->command,
		.target_pid = options->target_pid,
		.pmu_model = options->pmu_model,
		.prologue_searching = options->prologue_searching ?: "auto",
		.target_environment = options->target_environment,
	};
	vec_for_each(define, &options->emit.defines)
		if (starts_with(define, "STAP_CALLEE_MATCHALL"))
			compilation->probe_context.matches_any_caller = true;
	compilation->program = (struct program){
		.arena = compilation->arena,
		.diag = &compilation->diag,
		.library = &compilation->library,
		.context = &compilation->probe_context,
		.unoptimised = options->unoptimised,
		.skip_bad_variables = options->skip_bad_variables,
		.hides_unread_globals = options->no_global_display,
		.exports_globals = options->deploy.export_globals,
		.unprivileged = streq(options->privilege, "stapusr"),
		.keeps_going = options->keeps_going,
		.may_be_idle = options->emit.timing || options->timeout_ms,
	};
}

static bool report_with_catalogue(struct diagnostics *diag)
{
	const char *catalogue = diag_catalogue(diag);

	diag_flush(diag);
	fputs(catalogue, stderr);
	return false;
}

static bool analyse_script(struct compilation *compilation)
{
	struct options *options = compilation->options;
	bool listing = options->list_point || options->list_variables_point;

	compilation_prepare_analysis(compilation, listing);
	if (options->dump_probe_types || options->dump_aliases || options->dump_functions) {
		options->last_pass = PASS_ANALYSE;
		dump_library(compilation);
		return true;
	}
	if (options->output.bulk)
		probe_add_metadata(&compilation->probe_context, "bulk", "1");
	if (listing) {
		options->last_pass = PASS_ANALYSE;
		return list_probe_points(compilation);
	}
	if (options->emit.timing)
		add_timing_probes(compilation);
	if (!analyse(&compilation->program))
		return options->keeps_going && report_with_catalogue(&compilation->diag);
	if (options->coverage && !record_coverage(compilation))
		return false;
	if (options->last_pass == PASS_ANALYSE)
		print_program(&compilation->program);
	return true;
}

static bool translate(struct compilation *compilation)
{
	if (!check_translatable(&compilation->program))
		return false;
	compilation->code = emit_module(&compilation->program, &compilation->options->emit);
	if (compilation->code && compilation->options->last_pass == PASS_TRANSLATE)
		fputs(compilation->code, stdout);
	return compilation->code;
}

static bool leave_products(struct compilation *compilation, const char *name,
			   const struct strbuf *module)
{
	const char *directory = compilation->options->build_directory;

	return make_directories(directory, 0777) &&
	       file_write_text(arena_printf(compilation->arena, "%s/%s_src.c", directory, name),
			       compilation->code) &&
	       file_write(arena_printf(compilation->arena, "%s/%s.ko", directory, name),
			  module->data, module->length);
}

static bool save_module(struct compilation *compilation, struct strbuf *module, const char *key)
{
	const struct options *options = compilation->options;
	struct identity identity = {
		.name = options->module_name,
		.signing_database = options->deploy.signing_database,
		.runs_now = options->last_pass == PASS_RUN,
	};
	const char *path;

	if (!module_identify(compilation->arena, module, key, &identity))
		return false;
	path = arena_printf(compilation->arena, "%s.ko", identity.name);
	if (options->deploy.module_sink)
		return fd_write_all(options->deploy.module_sink, module->data, module->length);
	compilation->module_path = path_join(compilation->arena, compilation->directory, path);
	if (!file_write(compilation->module_path, module->data, module->length) ||
	    (options->module_name && !file_replace(path, module->data, module->length)))
		return complain("cannot write %s: %s", path, strerror(errno));
	if (options->build_directory && !leave_products(compilation, identity.name, module))
		return complain("cannot write in %s: %s", options->build_directory,
				strerror(errno));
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

static bool make_directory(struct compilation *compilation)
{
	/* From here on there is a folder to remove. */
	block_ending_signals();
	compilation->directory = make_temporary_directory(compilation->arena);
	return compilation->directory ||
	       complain("cannot make a temporary folder: %s", strerror(errno));
}

static bool build(struct compilation *compilation)
{
	const struct options *options = compilation->options;
	struct arena *arena = compilation->arena;
	struct build settings = {
		.arena = arena,
		.kernel = &compilation->kernel,
		.debuginfo = &compilation->debuginfo,
		.cache = &compilation->cache,
		.runtime = path_join(arena, install_data_directory(arena), "runtime"),
		.plain_kbuild = options->plain_kbuild || options->debugs_build,
		.debugs = options->debugs_build,
		.verbosity = compilation->verbosity,
	};
	const char *key;
	STRBUF(module);

	if (options->runtime_directory)
		settings.runtime = path_resolve(arena, options->runtime_directory);
	if (!settings.runtime || !file_exists(path_join(arena, settings.runtime, "base.c")))
		return complain("%s is not Tapwright's runtime",
				options->runtime_directory ?: settings.runtime);
	if (!make_directory(compilation))
		return false;
	settings.directory = compilation->directory;
	return build_module(&settings, compilation->code, &module, &key) &&
	       !ending_signal_is_pending() &&
	       (options->builder_sink ? builder_hand_over(compilation, &module, key) :
					save_module(compilation, &module, key));
}

static bool run_passes_with_builder(struct compilation *compilation)
{
	const char *key;
	STRBUF(module);

	return builder_run(compilation, &module, &key) &&
	       (!module.length ||
		(make_directory(compilation) && save_module(compilation, &module, key) &&
		 (compilation->options->last_pass < PASS_RUN || run_module(compilation))));
}

static const struct {
	const char *doing, *done;
	bool (*run)(struct compilation *compilation);
} passes[] = {
	[PASS_PARSE] = { .done = "parsed the script and the tapsets", .run = parse },
	[PASS_ANALYSE] = { .doing = "finding the probes and their types",
			   .done = "analysed the script",
			   .run = analyse_script },
	[PASS_TRANSLATE] = { .doing = "translating to C",
			     .done = "translated to C",
			     .run = translate },
	[PASS_BUILD] = { .doing = "compiling the module",
			 .done = "built the module",
			 .run = build },
	[PASS_RUN] = { .done = "run completed", .run = run_module },
};

/* A pass that prints into a pipe may only be waiting for a pager. */
static bool shows_progress(const struct options *options, int pass)
{
	bool prints = (pass == options->last_pass && pass < PASS_BUILD) || options->list_point ||
		      options->list_variables_point;

	return passes[pass].doing && (!prints || isatty(STDOUT_FILENO));
}

static bool run_passes(struct compilation *compilation)
{
	for (int pass = PASS_PARSE; pass <= compilation->options->last_pass; pass++) {
		double start = monotonic_seconds();
		struct child progress = {};
		bool done;

		compilation->verbosity = compilation->options->verbosity +
					 compilation->options->pass_verbosity[pass];
		if (shows_progress(compilation->options, pass))
			progress = progress_start(passes[pass].doing);
		done = passes[pass].run(compilation);
		child_kill(&progress);
		if (!diag_flush(&compilation->diag) || !done)
			return false;
		if (compilation->verbosity)
			fprintf(stderr, "Pass %d: %s in %.0f ms.\n", pass, passes[pass].done,
				1000 * (monotonic_seconds() - start));
	}
	return true;
}

static void open_cache(struct compilation *compilation, const struct options *options)
{
	compilation->cache = (struct cache){ options->arena, "/nonexistent" };
	if (!options->disable_cache)
		cache_open(&compilation->cache, options->arena);
	compilation->cache.ignore_contents = options->poison_cache;
}

bool compilation_open(struct compilation *compilation, struct options *options)
{
	*compilation = (struct compilation){
		.arena = options->arena,
		.options = options,
		.diag = { .arena = options->arena,
			  .hide_warnings = options->hide_warnings,
			  .warnings_are_errors = options->warnings_are_errors },
		.debuginfo = { .kernel = &compilation->kernel, .format = options->debuginfo },
	};
	if (wants_colour(options->colour))
		compilation->diag.palette =
			palette_read(options->arena, getenv("SYSTEMTAP_COLORS"));
	open_cache(compilation, options);
	return kernel_open(&compilation->kernel, options->arena, &compilation->cache,
			   &options->kernel);
}

void compilation_close(struct compilation *compilation)
{
	debuginfo_deinit(&compilation->debuginfo);
	cache_close(&compilation->cache);
}

int compile_and_run(struct options *options)
{
	struct compilation compilation = {};
	bool done;

	if (options->clean_cache) {
		open_cache(&compilation, options);
		cache_trim(&compilation.cache);
		cache_close(&compilation.cache);
		return 0;
	}
	done = compilation_open(&compilation, options) &&
	       (options->builder ? run_passes_with_builder(&compilation) :
				   run_passes(&compilation));
	compilation_close(&compilation);
	if (compilation.directory && options->keep_directory)
		fprintf(stderr, "Keeping temporary directory \"%s\"\n", compilation.directory);
	else if (compilation.directory)
		remove_tree(compilation.directory);
	return done ? compilation.status : 1;
}
