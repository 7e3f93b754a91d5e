// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's headers take far longer to compile than any test, so all the compile tests share one
 * file. Each is given a file name of its own, by which the compiler says which of them failed.
 */
#include "build/features.h"

#include "build/feature_table.h"
#include "build/kbuild.h"
#include "common/digest.h"
#include "common/file.h"

#define PLACE "feature-"
/* It comes last and always fails, which shows that the compiler saw every test. */
#define LAST_TEST "LAST"

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_BY_COMPILING };

static enum answer look_up(struct build *build, const struct feature *feature)
{
	struct cmember member;
	struct ctype *type;

	if (feature->export)
		return kernel_exports(build->kernel, feature->export) ? ANSWER_YES : ANSWER_NO;
	if (!feature->structure || !debuginfo_has_btf(build->debuginfo, NULL))
		return ANSWER_BY_COMPILING;
	type = debuginfo_type(build->debuginfo,
			      arena_printf(build->arena, "struct %s", feature->structure));
	if (!type || !type->size)
		return ANSWER_BY_COMPILING;
	return ctype_find_member(type, feature->member, &member) ? ANSWER_YES : ANSWER_NO;
}

static void write_test(struct strbuf *text, const char *name, const char *statements)
{
	strbuf_printf(text, "#line 1 \"" PLACE "%s\"\nstatic void __used test_%s(void) { %s }\n",
		      name, name, statements);
}

static const char *statements_of(struct arena *arena, const struct feature *feature)
{
	if (feature->statements)
		return feature->statements;
	return arena_printf(arena, "(void)&((struct %s *)NULL)->%s;", feature->structure,
			    feature->member);
}

static const char *test_file(struct build *build)
{
	STRBUF(text);
	STRBUF(tests);

	strbuf_puts(&text, "#include <linux/module.h>\n");
	for (const struct feature *feature = feature_table; feature->name; feature++) {
		if (look_up(build, feature) != ANSWER_BY_COMPILING)
			continue;
		strbuf_printf(&text, "#if __has_include(<%s>)\n#include <%s>\n#endif\n",
			      feature->header, feature->header);
		write_test(&tests, feature->name, statements_of(build->arena, feature));
	}
	write_test(&tests, LAST_TEST, "(void)never_declared;");
	strbuf_puts(&text, tests.data);
	return strbuf_finish(&text, build->arena);
}

/* An error inside a macro is in a header, and one of its notes has the test's place. */
static bool read_failures(struct arena *arena, const char *log, struct strings *failed)
{
	struct strings lines = strings_split(arena, log, "\n");
	bool is_unplaced = false;

	vec_for_each(line, &lines) {
		bool is_error = strstr(line, " error: ");

		if (is_unplaced && (is_error || strstr(line, " warning: ")))
			return false;
		is_unplaced |= is_error;
		if (is_unplaced && starts_with(line, PLACE) &&
		    (is_error || strstr(line, " note: "))) {
			line += strlen(PLACE);
			vec_push(arena, failed, arena_strndup(arena, line, strcspn(line, ":")));
			is_unplaced = false;
		}
	}
	return !is_unplaced && strings_contain(failed, LAST_TEST);
}

static const char *run_tests(struct build *build)
{
	struct build trial = *build;
	struct strings failed = {};
	STRBUF(answers);

	trial.directory = build_path(build, "features");
	if (!kbuild_try(&trial, test_file(build)))
		return NULL;
	if (!read_failures(build->arena, kbuild_log(&trial), &failed)) {
		kbuild_report_failure(&trial);
		return NULL;
	}
	for (const struct feature *feature = feature_table; feature->name; feature++)
		strbuf_printf(&answers, "#define TW_HAVE_%s %d\n", feature->name,
			      look_up(build, feature) != ANSWER_NO &&
				      !strings_contain(&failed, feature->name));
	return strbuf_finish(&answers, build->arena);
}

static const char *cache_key(const struct build *build)
{
	STRBUF(text);

	strbuf_printf(&text, "%s %s %s", build->kernel->identity, kbuild_settings(),
		      strings_join(build->arena, &build->kernel->make_arguments, "\n"));
	for (const struct feature *feature = feature_table; feature->name; feature++)
		strbuf_printf(&text, "\n%s %s %s", feature->name, feature->header ?: "",
			      feature->export ?: statements_of(build->arena, feature));
	return arena_printf(build->arena, "features-%s", digest_text(build->arena, text.data));
}

const char *feature_answers(struct build *build)
{
	const char *key = cache_key(build), *answers;
	size_t size;

	answers = cache_get(build->cache, key, &size);
	if (answers)
		return arena_strndup(build->arena, answers, size);
	answers = run_tests(build);
	if (answers)
		cache_put(build->cache, key, answers, strlen(answers));
	return answers;
}
