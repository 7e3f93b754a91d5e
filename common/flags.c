// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/flags.h"

#include <getopt.h>
#include <stdlib.h>

#include "common/strbuf.h"

#define FIRST_LONG_CODE 256
#define HELP_COLUMN 28

static bool parse_milliseconds(const char *seconds, int64_t *milliseconds)
{
	char *end;
	double number = strtod(seconds, &end);

	if (*end || !(number >= 0.001 && number <= INT32_MAX))
		return false;
	*milliseconds = (int64_t)(number * 1e6) / 1000;
	return true;
}

static bool apply(struct arena *arena, const struct flag *flag, void *settings,
		  const char *argument)
{
	const char *spelling = flag->letter ? arena_printf(arena, "-%c", flag->letter) :
					      arena_printf(arena, "--%s", flag->name);
	void *field = (char *)settings + flag->offset;

	switch (flag->kind) {
	case FLAG_SWITCH:
		*(bool *)field = true;
		break;
	case FLAG_COUNTER:
		++*(int *)field;
		break;
	case FLAG_TEXT:
		*(const char **)field = argument ?: "";
		break;
	case FLAG_NUMBER:
		if (!argument || !parse_number(argument, field) || *(int64_t *)field < 0 ||
		    *(int64_t *)field > INT32_MAX)
			return complain("%s needs a number from 0 to %d, not '%s'", spelling,
					INT32_MAX, argument ?: "");
		break;
	case FLAG_SECONDS:
		if (!parse_milliseconds(argument ?: "", field))
			return complain("%s needs a number of seconds from 0.001 to %d, not '%s'",
					spelling, INT32_MAX, argument ?: "");
		break;
	case FLAG_LIST:
		vec_push(arena, (struct strings *)field, argument);
		break;
	case FLAG_CALL:
		break;
	case FLAG_REFUSED:
		return complain("%s is not supported: %s", spelling, flag->help);
	}
	return !flag->handler || flag->handler(settings, argument);
}

static int argument_kind(const struct flag *flag)
{
	return !flag->argument						  ? no_argument :
	       flag->argument[0] == '[' && ends_with(flag->argument, "]") ? optional_argument :
									    required_argument;
}

static const char *as_one_word(struct arena *arena, const struct flag *flag, const char *argument)
{
	if (flag->letter)
		return arena_printf(arena, "-%c%s", flag->letter, argument ?: "");
	return arena_printf(arena, "--%s%s%s", flag->name, argument ? "=" : "", argument ?: "");
}

/* With @spelled, the options go there instead of into @settings. */
static bool scan(struct arena *arena, const struct flag *flags, void *settings, int argc,
		 char **argv, struct strings *rest, struct strings *spelled)
{
	struct VEC_OF(struct option) long_options = {};
	STRBUF(letters);
	int code;

	strbuf_putc(&letters, '-');
	for (const struct flag *flag = flags; flag->help; flag++) {
		if (flag->letter)
			strbuf_printf(&letters, "%c%s", flag->letter,
				      argument_kind(flag) == required_argument ? ":" : "");
		if (flag->name)
			vec_push(arena, &long_options,
				 (struct option){ .name = flag->name,
						  .has_arg = argument_kind(flag),
						  .flag = NULL,
						  .val = FIRST_LONG_CODE + (int)(flag - flags) });
	}
	optind = 0;
	while ((code = getopt_long(argc, argv, letters.data, long_options.items, NULL)) != -1) {
		const struct flag *flag = flags + MAX(code - FIRST_LONG_CODE, 0);

		if (code == 1) {
			vec_push(arena, rest, optarg);
			continue;
		}
		while (code < FIRST_LONG_CODE && flag->help && flag->letter != code)
			flag++;
		if (!flag->help)
			return complain("--help lists the options");
		if (spelled)
			vec_push(arena, spelled, as_one_word(arena, flag, optarg));
		else if (!apply(arena, flag, settings, optarg))
			return false;
	}
	strings_add_all(arena, rest, (const char *const *)argv + optind);
	return true;
}

bool flags_parse(struct arena *arena, const struct flag *flags, void *settings, int argc,
		 char **argv, struct strings *rest)
{
	return scan(arena, flags, settings, argc, argv, rest, NULL);
}

struct strings flags_spell(struct arena *arena, const struct flag *flags, int argc, char **argv)
{
	struct strings spelled = {}, rest = {};

	scan(arena, flags, NULL, argc, argv, &rest, &spelled);
	return spelled;
}

void flags_print_help(FILE *out, const struct flag *flags)
{
	for (const struct flag *flag = flags; flag->help; flag++) {
		int width = 0;

		if (flag->kind == FLAG_REFUSED)
			continue;
		if (flag->letter)
			width += fprintf(out, "  -%c%s", flag->letter, flag->name ? "," : "");
		if (flag->name)
			width += fprintf(out, "%s--%s", flag->letter ? " " : "  ", flag->name);
		if (argument_kind(flag) == optional_argument)
			width += fprintf(out, "[=%s", flag->argument + 1);
		else if (flag->argument)
			width += fprintf(out, " %s", flag->argument);
		fprintf(out, "%*s%s\n", MAX(HELP_COLUMN - width, 2), "", flag->help);
	}
}
