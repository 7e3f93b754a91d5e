// SPDX-License-Identifier: GPL-2.0-or-later
/* Jumps are relative, so the code of a finished part can be moved and copied. */
#include "sema/regex.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>

#define UNBOUNDED (-1)

struct compiler {
	struct arena *arena;
	struct regex *regex;
	const char *at;
	int depth;
	jmp_buf failed;
};

static _Noreturn void fail(struct compiler *compiler, const char *error)
{
	compiler->regex->error = error;
	longjmp(compiler->failed, 1);
}

static bool accept(struct compiler *compiler, char wanted)
{
	return *compiler->at == wanted && compiler->at++;
}

static int here(const struct compiler *compiler)
{
	return (int)compiler->regex->steps.count;
}

static void insert(struct compiler *compiler, int place, int op, int a, int b)
{
	struct regex *regex = compiler->regex;
	struct tw_regex_step step = { .op = (short)op, .a = (short)a, .b = (short)b };

	if (here(compiler) == REGEX_STEPS_MAX)
		fail(compiler,
		     arena_printf(compiler->arena, "it takes more than %d steps", REGEX_STEPS_MAX));
	vec_push(compiler->arena, &regex->steps, step);
	memmove(regex->steps.items + place + 1, regex->steps.items + place,
		(here(compiler) - 1 - place) * sizeof(step));
	regex->steps.items[place] = step;
}

static void add(struct compiler *compiler, int op, int a, int b)
{
	insert(compiler, here(compiler), op, a, b);
}

static void add_set(struct compiler *compiler, struct tw_byte_set set)
{
	if (compiler->regex->sets.count == REGEX_STEPS_MAX)
		fail(compiler, "it has too many sets of characters");
	add(compiler, TW_REGEX_SET, (int)compiler->regex->sets.count, 0);
	vec_push(compiler->arena, &compiler->regex->sets, set);
}

static int take_byte(struct compiler *compiler)
{
	static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
	const char *at = compiler->at + 1, *letter;

	if (!accept(compiler, '\\'))
		return (unsigned char)*compiler->at++;
	if (!*at)
		fail(compiler, "it ends with a backslash");
	if (strspn(at, "01234567") >= 3 ||
	    (*at == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))) {
		char digits[] = { *at == 'x' ? '0' : *at, at[1], at[2], 0 };

		compiler->at += 3;
		return (int)strtol(digits, NULL, *at == 'x' ? 16 : 8) & 0xff;
	}
	compiler->at++;
	letter = strchr(letters, *at);
	return letter ? controls[letter - letters] : (unsigned char)*at;
}

static void include(struct tw_byte_set *set, int byte)
{
	set->words[byte / 64] |= 1UL << (byte % 64);
}

static void take_class(struct compiler *compiler, struct tw_byte_set *set)
{
	static const struct {
		const char *name;
		int (*holds)(int);
	} classes[] = {
		{ .name = "[:alnum:]", .holds = isalnum },
		{ .name = "[:alpha:]", .holds = isalpha },
		{ .name = "[:blank:]", .holds = isblank },
		{ .name = "[:cntrl:]", .holds = iscntrl },
		{ .name = "[:digit:]", .holds = isdigit },
		{ .name = "[:graph:]", .holds = isgraph },
		{ .name = "[:lower:]", .holds = islower },
		{ .name = "[:print:]", .holds = isprint },
		{ .name = "[:punct:]", .holds = ispunct },
		{ .name = "[:space:]", .holds = isspace },
		{ .name = "[:upper:]", .holds = isupper },
		{ .name = "[:xdigit:]", .holds = isxdigit },
		{ .name = "[:d:]", .holds = isdigit },
		{ .name = "[:s:]", .holds = isspace },
	};

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (!starts_with(compiler->at, classes[i].name))
			continue;
		for (int byte = 1; byte < 128; byte++)
			if (classes[i].holds(byte))
				include(set, byte);
		compiler->at += strlen(classes[i].name);
		return;
	}
	fail(compiler, "'[:' starts no known class of characters");
}

static void take_brackets(struct compiler *compiler)
{
	bool inverted = accept(compiler, '^');
	struct tw_byte_set set = {};

	do {
		int first, last;

		if (!*compiler->at)
			fail(compiler, "a '[' has no ']'");
		if (starts_with(compiler->at, "[:")) {
			take_class(compiler, &set);
			continue;
		}
		first = last = take_byte(compiler);
		if (compiler->at[0] == '-' && compiler->at[1] && compiler->at[1] != ']') {
			compiler->at++;
			last = take_byte(compiler);
		}
		if (last < first)
			fail(compiler, "a range of characters runs backwards");
		while (first <= last)
			include(&set, first++);
	} while (!accept(compiler, ']'));
	for (size_t i = 0; inverted && i < ARRAY_SIZE(set.words); i++)
		set.words[i] = ~set.words[i];
	add_set(compiler, set);
}

static void take_group(struct compiler *compiler);

static void take_atom(struct compiler *compiler)
{
	if (strchr("*+?{", *compiler->at))
		fail(compiler,
		     arena_printf(compiler->arena, "'%c' has nothing to repeat", *compiler->at));
	if (accept(compiler, '(')) {
		take_group(compiler);
		if (!accept(compiler, ')'))
			fail(compiler, "a '(' has no ')'");
	} else if (accept(compiler, '[')) {
		take_brackets(compiler);
	} else if (accept(compiler, '.')) {
		add_set(compiler, (struct tw_byte_set){ { ~0UL, ~0UL, ~0UL, ~0UL } });
	} else if (accept(compiler, '^')) {
		add(compiler, TW_REGEX_START, 0, 0);
	} else if (accept(compiler, '$')) {
		add(compiler, TW_REGEX_END, 0, 0);
	} else {
		add(compiler, TW_REGEX_BYTE, take_byte(compiler), 0);
	}
}

/* Repeats the code from @start on. */
static void repeat(struct compiler *compiler, int start, int least, int most)
{
	int length = here(compiler) - start, copies = most == UNBOUNDED ? MAX(least, 1) : most;
	const struct tw_regex_step *part = arena_copy(
		compiler->arena, compiler->regex->steps.items + start, length * sizeof(*part));

	compiler->regex->steps.count = start;
	for (int copy = 0; copy < copies && length; copy++) {
		if (copy >= least)
			add(compiler, TW_REGEX_FORK, 1,
			    (copies - copy) * (length + 1) + (most == UNBOUNDED));
		for (int i = 0; i < length; i++)
			add(compiler, part[i].op, part[i].a, part[i].b);
	}
	if (most == UNBOUNDED && length)
		add(compiler, TW_REGEX_FORK, -length, 1);
}

static int take_count(struct compiler *compiler)
{
	int count = 0;

	if (!isdigit((unsigned char)*compiler->at))
		fail(compiler, "expected a count after '{'");
	for (; isdigit((unsigned char)*compiler->at); compiler->at++)
		count = MIN(count * 10 + *compiler->at - '0', REGEX_STEPS_MAX);
	return count;
}

static void take_bounds(struct compiler *compiler, int start)
{
	int least = take_count(compiler), most = least;

	if (accept(compiler, ','))
		most = *compiler->at == '}' ? UNBOUNDED : take_count(compiler);
	if (!accept(compiler, '}'))
		fail(compiler, "a '{' has no '}'");
	if (most != UNBOUNDED && most < least)
		fail(compiler, "the counts in '{}' run backwards");
	repeat(compiler, start, least, most);
}

static void take_piece(struct compiler *compiler)
{
	int start = here(compiler);

	if (strchr("^$", compiler->at[0]) && compiler->at[1] && strchr("*+?{", compiler->at[1]))
		fail(compiler, "'^' and '$' cannot be repeated");
	take_atom(compiler);
	for (;;) {
		if (accept(compiler, '*'))
			repeat(compiler, start, 0, UNBOUNDED);
		else if (accept(compiler, '+'))
			repeat(compiler, start, 1, UNBOUNDED);
		else if (accept(compiler, '?'))
			repeat(compiler, start, 0, 1);
		else if (accept(compiler, '{'))
			take_bounds(compiler, start);
		else
			return;
	}
}

static void take_alternatives(struct compiler *compiler)
{
	int start = here(compiler), jump;

	while (!strchr("|)", *compiler->at))
		take_piece(compiler);
	if (!accept(compiler, '|'))
		return;
	insert(compiler, start, TW_REGEX_FORK, 1, here(compiler) - start + 2);
	jump = here(compiler);
	add(compiler, TW_REGEX_JUMP, 0, 0);
	take_alternatives(compiler);
	compiler->regex->steps.items[jump].a = (short)(here(compiler) - jump);
}

static void take_group(struct compiler *compiler)
{
	int group = compiler->regex->group_count++;

	if (compiler->depth++ > REGEX_DEPTH_MAX || group == REGEX_STEPS_MAX)
		fail(compiler,
		     arena_printf(compiler->arena,
				  "it has more than %d groups, or they nest more than %d deep",
				  REGEX_STEPS_MAX, REGEX_DEPTH_MAX));
	add(compiler, TW_REGEX_OPEN, group, 0);
	take_alternatives(compiler);
	add(compiler, TW_REGEX_CLOSE, group, 0);
	compiler->depth--;
}

struct regex *regex_compile(struct arena *arena, const char *pattern)
{
	struct regex *const regex = arena_alloc(arena, sizeof(*regex));
	struct compiler compiler = { arena, regex, pattern };

	if (setjmp(compiler.failed))
		return regex;
	take_group(&compiler);
	if (*compiler.at)
		fail(&compiler, "a ')' has no '('");
	add(&compiler, TW_REGEX_ACCEPT, 0, 0);
	return regex;
}
