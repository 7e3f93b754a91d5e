// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/file.h"
#include "runtime/shared/abi.h"

#define LINE_MAX_BYTES 65536

/* One write is one hit. The runtime cuts what does not fit, and counts a hit that it skips. */
static void deliver(int file, const char *text, size_t length)
{
	if (file >= 0 && length && write(file, text, length) < 0 && errno != EAGAIN)
		complain("cannot pass input to the script: %s", strerror(errno));
}

static void *run_input(void *data)
{
	const struct input *input = data;
	struct pollfd watched[] = { { .fd = STDIN_FILENO, .events = POLLIN },
				    { .fd = input->stop, .events = POLLIN } };
	char bytes[256];
	ssize_t count;
	STRBUF(line);

	while (TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)) > 0 &&
	       !watched[1].revents && (count = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0) {
		for (const char *at = bytes; at < bytes + count; at++) {
			deliver(input->characters, at, 1);
			if (line.length < LINE_MAX_BYTES)
				strbuf_putc(&line, *at);
			if (*at == '\n') {
				deliver(input->lines, line.data, line.length);
				line.length = 0;
			}
		}
	}
	if (!watched[1].revents)
		deliver(input->lines, line.data, line.length);
	return NULL;
}

static bool open_file(const struct module *module, const char *name, int *file)
{
	struct strings wanted = metadata_get_all(module->arena, &module->metadata, "input");
	const char *path = arena_printf(module->arena, "/proc/systemtap/%s/%s", module->name, name);

	if (!strings_contain(&wanted, name))
		return true;
	*file = open(path, O_WRONLY | O_CLOEXEC);
	return *file >= 0 || complain("cannot open %s: %s", path, strerror(errno));
}

bool input_start(struct input *input, const struct module *module)
{
	*input = (struct input){ .characters = -1, .lines = -1, .stop = -1 };
	if (!open_file(module, TW_INPUT_CHARACTERS, &input->characters) ||
	    !open_file(module, TW_INPUT_LINES, &input->lines))
		return false;
	if (input->characters < 0 && input->lines < 0)
		return true;
	if (input->characters >= 0 && !tcgetattr(STDIN_FILENO, &input->terminal)) {
		struct termios unbuffered = input->terminal;

		unbuffered.c_lflag &= ~ICANON;
		unbuffered.c_cc[VMIN] = 1;
		input->terminal_changed = !tcsetattr(STDIN_FILENO, TCSANOW, &unbuffered);
	}
	input->stop = eventfd(0, EFD_CLOEXEC);
	if (input->stop >= 0)
		errno = pthread_create(&input->thread, NULL, run_input, input);
	input->running = input->stop >= 0 && !errno;
	return input->running || complain("cannot start a thread: %s", strerror(errno));
}

void input_stop(struct input *input)
{
	if (input->running) {
		eventfd_write(input->stop, 1);
		pthread_join(input->thread, NULL);
	}
	if (input->terminal_changed)
		tcsetattr(STDIN_FILENO, TCSANOW, &input->terminal);
	close_fd(&input->characters);
	close_fd(&input->lines);
	close_fd(&input->stop);
}
