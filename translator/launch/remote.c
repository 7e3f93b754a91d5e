// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/remote.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/install.h"
#include "common/remote_protocol.h"

/* A longer line is passed on in pieces. */
#define LINE_MAX_BYTES (1 << 20)
#define SSH_FAILED 255
#define COMMAND_NOT_FOUND 127
#define RELEASE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-.~"

static bool is_direct(const char *name)
{
	return streq(name, "direct:") || streq(name, "direct://");
}

bool remote_name_is_valid(const char *name)
{
	if (!*name || *name == '-')
		return complain("'%s' is not a host's name", name);
	if (is_direct(name) || starts_with(name, "ssh://") ||
	    !(strstr(name, "://") || starts_with(name, "unix:")))
		return true;
	return complain(
		"cannot reach %s: a host is [USER@]HOST, ssh://[USER@]HOST[:PORT] or direct://",
		name);
}

static struct strings command_line(const struct remote *remote, const char *ssh_config,
				   const struct strings *arguments)
{
	struct arena *arena = remote->arena;
	struct strings argv = {};
	STRBUF(command);

	if (is_direct(remote->name)) {
		strings_add(arena, &argv, install_program(arena, "staprun"), "--piped");
		vec_extend(arena, &argv, arguments);
		return argv;
	}
	strbuf_puts(&command, "exec staprun --piped");
	vec_for_each(argument, arguments)
		strbuf_printf(&command, " %s", shell_quoted(arena, argument));
	strings_add(arena, &argv, "ssh", "-T", "-o", "ConnectTimeout=60", "-o",
		    "ServerAliveInterval=10");
	if (ssh_config)
		strings_add(arena, &argv, "-F", ssh_config);
	strings_add(arena, &argv, "--", remote->name, strbuf_finish(&command, arena));
	return argv;
}

static void take_streams(void *data)
{
	const int *far = data;

	for (int fd = 0; fd < 3; fd++)
		dup2(far[fd], fd);
	/* ssh keeps the terminal for its questions, and outlives Ctrl-C to carry the last output. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
}

bool remote_connect(struct remote *remote, const char *ssh_config, const struct strings *arguments)
{
	int input[2] = { -1, -1 }, output[2] = { -1, -1 }, errors[2] = { -1, -1 };
	bool started = (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) &&
			!pipe2(output, O_CLOEXEC) && !pipe2(errors, O_CLOEXEC)) ||
		       complain("%s: cannot connect: %s", remote->name, strerror(errno));
	int far[] = { input[1], output[1], errors[1] };

	remote->child =
		(struct child){ command_line(remote, ssh_config, arguments).items,
				.death_signal = SIGTERM, .prepare = take_streams, .data = far };
	started = started && child_start(&remote->child);
	for (size_t i = 0; i < ARRAY_SIZE(far); i++)
		close_fd(&far[i]);
	remote->input = input[0];
	remote->output.from = output[0];
	remote->errors.from = errors[0];
	remote->abandoned = !started;
	return started;
}

static void fill(struct remote_stream *stream)
{
	char block[65536];
	ssize_t got = read(stream->from, block, sizeof(block));

	if (got > 0)
		strbuf_add(&stream->line, block, got);
	else
		close_fd(&stream->from);
}

/* The length of the line at @at, with its newline; 0 if more of it is to come. */
static size_t line_length(const struct remote_stream *stream, size_t at)
{
	size_t rest = stream->line.length - at;
	const char *end = rest ? memchr(stream->line.data + at, '\n', rest) : NULL;

	if (end)
		return end + 1 - (stream->line.data + at);
	return stream->from < 0 || rest >= LINE_MAX_BYTES ? rest : 0;
}

static void consume(struct remote_stream *stream, size_t length)
{
	if (!length)
		return;
	stream->line.length -= length;
	memmove(stream->line.data, stream->line.data + length, stream->line.length + 1);
}

static void take_lines(struct remote_stream *stream, const char *prefix, struct strbuf *lines)
{
	size_t at = 0;

	for (size_t length; (length = line_length(stream, at)); at += length) {
		strbuf_puts(lines, prefix);
		strbuf_add(lines, stream->line.data + at, length);
		if (*prefix && stream->line.data[at + length - 1] != '\n')
			strbuf_putc(lines, '\n');
	}
	consume(stream, at);
}

/* The release becomes part of paths here, so the host may not choose it freely. */
static void take_greeting(struct remote *remote, const char *line)
{
	struct strings words = strings_split(remote->arena, line, " \n");

	if (words.count != 3 || !streq(words.items[0], REMOTE_GREETING))
		return;
	if (!is_identifier(words.items[1]) || words.items[2][0] == '.' ||
	    words.items[2][strspn(words.items[2], RELEASE_CHARACTERS)]) {
		complain("%s: its kernel has a name that no kernel can have", remote->name);
		remote_end(remote);
		return;
	}
	remote->arch = words.items[1];
	remote->release = words.items[2];
	remote->state = REMOTE_WAITING;
}

void remote_read_output(struct remote *remote, struct strbuf *lines)
{
	struct remote_stream *stream = &remote->output;
	size_t length;

	fill(stream);
	/* A login script may print before staprun does. */
	while (!remote->release && (length = line_length(stream, 0))) {
		if (remote->state == REMOTE_CONNECTING)
			take_greeting(remote, arena_strndup(remote->arena, stream->line.data,
							    MIN(length, 256)));
		consume(stream, length);
	}
	if (remote->release)
		take_lines(stream, remote->prefix, lines);
}

void remote_read_errors(struct remote *remote)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	STRBUF(lines);

	fill(&remote->errors);
	take_lines(&remote->errors, arena_printf(&arena, "%s: ", remote->name), &lines);
	fd_write_all(STDERR_FILENO, lines.data, lines.length);
}

void remote_send(struct remote *remote)
{
	uint64_t header = htole64(remote->module->length);
	size_t total = sizeof(header) + remote->module->length, at = remote->sent;
	bool in_header = at < sizeof(header);
	ssize_t sent =
		send(remote->input,
		     in_header ? (char *)&header + at : remote->module->data + at - sizeof(header),
		     (in_header ? sizeof(header) : total) - at, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent < 0 && errno != EAGAIN)
		remote->state = REMOTE_ENDING;
	remote->sent += MAX(sent, 0);
	if (remote->sent == total)
		remote->state = REMOTE_RUNNING;
}

void remote_send_heartbeat(const struct remote *remote)
{
	if (remote->state == REMOTE_RUNNING)
		send(remote->input, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void remote_end(struct remote *remote)
{
	if (remote->state == REMOTE_ENDING)
		return;
	remote->abandoned |= remote->state != REMOTE_RUNNING;
	if (remote->state == REMOTE_CONNECTING && remote->child.pid)
		kill(remote->child.pid, SIGTERM);
	remote->state = REMOTE_ENDING;
	shutdown(remote->input, SHUT_WR);
}

bool remote_finish(struct remote *remote)
{
	int status = child_wait(&remote->child);

	remote->state = REMOTE_ENDING;
	close_fd(&remote->output.from);
	close_fd(&remote->errors.from);
	strbuf_deinit(&remote->output.line);
	strbuf_deinit(&remote->errors.line);
	if (remote->abandoned)
		return complain("%s: the script did not run", remote->name);
	if (status == SSH_FAILED || status > 128)
		return complain("%s: %s", remote->name,
				remote->release ? "the connection was lost" : "cannot connect");
	if (!remote->release)
		return complain("%s: %s", remote->name,
				status == COMMAND_NOT_FOUND ?
					"it has no staprun; install tapwright-runtime there" :
					"Tapwright's staprun did not start there");
	return !status || complain("%s: staprun ended with status %d", remote->name, status);
}
