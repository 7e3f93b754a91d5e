// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/command_line.h"
#include "common/file.h"

/* A simple command is run with no shell, so that target() is the program itself. */
static _Noreturn void become_command(const char *text, int gate)
{
	struct arena arena = {};
	struct strings argv = command_words(&arena, text);
	const char *program = argv.count ? find_program(&arena, argv.items[0]) : NULL;
	sigset_t none;
	char go;

	if (!program) {
		program = "/bin/sh";
		argv = (struct strings){};
		strings_add(&arena, &argv, "sh", "-c", text);
	}
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	if (read(gate, &go, 1) != 1)
		_exit(0);
	execvp(program, (char *const *)argv.items);
	complain("cannot run %s: %s", program, strerror(errno));
	_exit(127);
}

bool command_prepare(struct command *command, const char *text)
{
	int gate[2];

	*command = (struct command){ text, .gate = -1 };
	if (!text)
		return true;
	if (pipe2(gate, O_CLOEXEC) || (command->pid = fork()) < 0) {
		command->pid = 0;
		return complain("cannot start the command: %s", strerror(errno));
	}
	if (!command->pid) {
		close(gate[1]);
		become_command(text, gate[0]);
	}
	close(gate[0]);
	command->gate = gate[1];
	return true;
}

void command_release(struct command *command)
{
	if (command->gate >= 0)
		fd_write_all(command->gate, "", 1);
	close_fd(&command->gate);
}

bool command_has_ended(struct command *command)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) <= 0)
		return false;
	command->pid = 0;
	/* Ctrl-C reaches the command as well as us. */
	command->failed = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status) != SIGINT;
	if (command->failed && WIFEXITED(status))
		fprintf(stderr, "WARNING: the command exited with status %d\n",
			WEXITSTATUS(status));
	else if (command->failed)
		fprintf(stderr, "WARNING: the command was ended by signal %d (%s)\n",
			WTERMSIG(status), strsignal(WTERMSIG(status)));
	return true;
}

void command_stop(struct command *command)
{
	close_fd(&command->gate);
	if (!command->pid)
		return;
	kill(command->pid, SIGKILL);
	waitpid(command->pid, NULL, 0);
	command->pid = 0;
}
