// SPDX-License-Identifier: GPL-2.0-or-later
/* stap -i: builds a script up from typed commands. Each run is a new stap with the same options. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/child.h"
#include "common/draft.h"
#include "common/file.h"
#include "driver/compilation.h"

struct console {
	struct arena *arena;
	const struct options *options;
	struct strings items;
	struct strings settings; /* from `set` */
	bool quit;
};

static const char *script_of(const struct console *console)
{
	return arena_printf(console->arena, "%s\n",
			    strings_join(console->arena, &console->items, "\n"));
}

static void add(struct console *console, const char *text)
{
	vec_push(console->arena, &console->items, text);
}

static void delete_item(struct console *console, const char *text)
{
	struct strings *items = &console->items;
	int64_t number;

	if (!*text) {
		*items = (struct strings){};
	} else if (parse_number(text, &number) && number >= 1 && number <= items->count) {
		memmove(&items->items[number - 1], &items->items[number],
			(items->count - number + 1) * sizeof(*items->items));
		items->count--;
	} else {
		complain("there is no item '%s'", text);
	}
}

static void list(struct console *console, const char *text UNUSED)
{
	vec_for_each(item, &console->items)
		printf("%u: %s\n", item_at + 1, item);
}

static void load(struct console *console, const char *path)
{
	const char *text = file_read_text(console->arena, path);

	if (text)
		add(console, text);
	else
		complain("cannot read %s: %s", path, strerror(errno));
}

static void save(struct console *console, const char *path)
{
	if (!file_replace(path, script_of(console), strlen(script_of(console))))
		complain("cannot write %s: %s", path, strerror(errno));
}

static void set(struct console *console, const char *text)
{
	console->settings = strings_split(console->arena, text, " \t");
}

static void restore_interrupt(void *data UNUSED)
{
	signal(SIGINT, SIG_DFL);
}

static void run(struct console *console, const char *text UNUSED)
{
	struct strings argv = {};

	strings_add(console->arena, &argv, path_resolve(console->arena, "/proc/self/exe"),
		    "--interactive-run", script_of(console));
	vec_extend(console->arena, &argv, &console->settings);
	strings_add_all(console->arena, &argv, (const char *const *)console->options->argv + 1);
	/* Ctrl-C ends the script, and not us. */
	signal(SIGINT, SIG_IGN);
	child_run(&(struct child){ argv.items, .prepare = restore_interrupt,
				   .death_signal = SIGTERM });
	signal(SIGINT, SIG_DFL);
}

static void quit(struct console *console, const char *text UNUSED)
{
	console->quit = true;
}

static void help(struct console *console, const char *text);

static const struct {
	const char *name, *help;
	void (*run)(struct console *console, const char *text);
} commands[] = {
	{ .name = "add", .help = "TEXT: add a probe, a function or a global", .run = add },
	{ .name = "delete",
	  .help = "[NUMBER]: remove an item, or all of them",
	  .run = delete_item },
	{ .name = "list", .help = "show the script", .run = list },
	{ .name = "load", .help = "FILE: add a file's text", .run = load },
	{ .name = "save", .help = "FILE: write the script", .run = save },
	{ .name = "set", .help = "OPTION...: use these options too, in later runs", .run = set },
	{ .name = "run", .help = "run the script", .run = run },
	{ .name = "help", .help = "show this", .run = help },
	{ .name = "quit", .help = "leave", .run = quit },
};

static void help(struct console *console UNUSED, const char *text UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("%-7s %s\n", commands[i].name, commands[i].help);
}

static void obey(struct console *console, const char *line)
{
	size_t length = strcspn(line, " \t");

	for (size_t i = 0; length && i < ARRAY_SIZE(commands); i++) {
		if (!strncmp(commands[i].name, line, length)) {
			commands[i].run(console, line + length + strspn(line + length, " \t"));
			return;
		}
	}
	if (length)
		complain("'%.*s' is not a command; try help", (int)length, line);
}

int run_interactively(const struct options *options)
{
	struct console console = { options->arena, options };
	char *line = NULL;
	size_t room = 0;

	if (options->script_text)
		add(&console, options->script_text);
	else if (options->script_path)
		load(&console, options->script_path);
	while (!console.quit) {
		fputs(isatty(STDIN_FILENO) ? "stap> " : "", stdout);
		fflush(stdout);
		if (getline(&line, &room, stdin) < 0)
			break;
		obey(&console, arena_strndup(console.arena, line + strspn(line, " \t"),
					     strcspn(line + strspn(line, " \t"), "\r\n")));
	}
	free(line);
	return 0;
}
