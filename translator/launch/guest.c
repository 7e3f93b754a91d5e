// SPDX-License-Identifier: GPL-2.0-or-later
/* Our side of the conversation with guest/run-job. */
#include "launch/guest.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/signals.h"
#include "launch/qemu.h"

#define SIGNALS_BEFORE_GIVING_UP 3
#define CONSOLE_BYTES_SHOWN 6000
/* The kernel oopsed, warned or locked up. */
#define TAINTS_OF_HARM (1 << 7 | 1 << 9 | 1 << 14)

enum { WATCH_SIGNALS = PORT_COUNT, WATCH_STDIN, WATCH_COUNT };
enum { REPORT_STATUS, REPORT_OUTPUT_BYTES, REPORT_ERROR_BYTES, REPORT_TAINT, REPORT_FIELDS };

struct relay {
	const struct guest *guest;
	struct machine machine;
	struct pollfd watched[WATCH_COUNT];
	struct strbuf report;
	long long numbers[REPORT_FIELDS];
	long long received[PORT_COUNT];
	bool reported, ended, output_failed;
	int signals;
};

static void send_signal(struct relay *relay, int number)
{
	dprintf(relay->machine.ports[PORT_CONTROL], "%d\n", number);
}

static void read_report(struct relay *relay, const char *data, size_t size)
{
	char *at;

	strbuf_add(&relay->report, data, size);
	at = relay->report.data;
	relay->reported = strchr(at, '\n');
	for (int i = 0; i < REPORT_FIELDS; i++)
		relay->numbers[i] = strtoll(at, &at, 10);
}

static void read_port(struct relay *relay, enum guest_port port)
{
	char block[65536];
	ssize_t got = read(relay->machine.ports[port], block, sizeof(block));

	if (got <= 0) {
		relay->watched[port].fd = -1;
		relay->ended = relay->watched[PORT_CONTROL].fd < 0 &&
			       relay->watched[PORT_OUTPUT].fd < 0 &&
			       relay->watched[PORT_ERRORS].fd < 0;
		return;
	}
	relay->received[port] += got;
	if (port == PORT_CONTROL) {
		read_report(relay, block, got);
	} else if (port == PORT_ERRORS) {
		fd_write_all(STDERR_FILENO, block, got);
	} else if (!relay->output_failed && !fd_write_all(relay->guest->output, block, got)) {
		if (errno != EPIPE)
			complain("cannot write the output: %s", strerror(errno));
		relay->output_failed = true;
		send_signal(relay, SIGTERM);
	}
}

static void read_signal(struct relay *relay)
{
	struct signalfd_siginfo info;

	if (read(relay->watched[WATCH_SIGNALS].fd, &info, sizeof(info)) != sizeof(info) ||
	    info.ssi_signo == SIGCHLD)
		return;
	send_signal(relay, (int)info.ssi_signo);
	relay->ended = ++relay->signals == SIGNALS_BEFORE_GIVING_UP;
}

static void read_input(struct relay *relay)
{
	char block[4096];
	ssize_t got = read(STDIN_FILENO, block, sizeof(block));

	/* One block at a time, and only when the port has room for it. */
	relay->watched[WATCH_STDIN].fd = -1;
	if (got > 0 && send(relay->machine.ports[PORT_INPUT], block, got, MSG_NOSIGNAL) == got)
		relay->watched[PORT_INPUT].fd = relay->machine.ports[PORT_INPUT];
	else
		shutdown(relay->machine.ports[PORT_INPUT], SHUT_WR);
}

static bool is_complete(const struct relay *relay)
{
	return relay->reported &&
	       relay->received[PORT_OUTPUT] >= relay->numbers[REPORT_OUTPUT_BYTES] &&
	       relay->received[PORT_ERRORS] >= relay->numbers[REPORT_ERROR_BYTES];
}

static void converse(struct relay *relay, int signals)
{
	struct pollfd *watched = relay->watched;

	for (int port = 0; port < PORT_COUNT; port++)
		watched[port] = (struct pollfd){ .fd = relay->machine.ports[port],
						 .events = port == PORT_INPUT ? POLLOUT : POLLIN };
	watched[WATCH_SIGNALS] = (struct pollfd){ .fd = signals, .events = POLLIN };
	watched[WATCH_STDIN] = (struct pollfd){ .fd = -1, .events = POLLIN };
	if (!relay->guest->relays_input) {
		shutdown(relay->machine.ports[PORT_INPUT], SHUT_WR);
		watched[PORT_INPUT].fd = -1;
	}
	while (!relay->ended && !is_complete(relay) &&
	       TEMP_FAILURE_RETRY(poll(watched, WATCH_COUNT, -1)) > 0) {
		for (int port = 0; port < PORT_INPUT; port++)
			if (watched[port].revents)
				read_port(relay, port);
		if (watched[WATCH_SIGNALS].revents)
			read_signal(relay);
		if (watched[PORT_INPUT].revents) {
			watched[PORT_INPUT].fd = -1;
			watched[WATCH_STDIN].fd = STDIN_FILENO;
		} else if (watched[WATCH_STDIN].revents) {
			read_input(relay);
		}
	}
}

static int report_harm(const struct relay *relay, const char *what)
{
	const char *console = file_read_text(relay->guest->arena, relay->machine.console) ?: "";

	fputs(console + strlen(console) - MIN(strlen(console), CONSOLE_BYTES_SHOWN), stderr);
	if (!relay->reported)
		fputs(file_read_text(relay->guest->arena, relay->machine.log) ?: "", stderr);
	complain("%s; its last messages are above", what);
	return GUEST_FAILED;
}

int guest_run(struct guest *guest)
{
	sigset_t ending = block_ending_signals();
	int signals CLEANUP(close_fd) = signalfd(-1, &ending, SFD_CLOEXEC);
	struct relay relay = { guest };
	bool started = machine_start(&relay.machine, guest);

	signal(SIGPIPE, SIG_IGN);
	if (started)
		converse(&relay, signals);
	machine_stop(&relay.machine);
	strbuf_deinit(&relay.report);
	if (!started)
		return 1;
	if (!is_complete(&relay))
		return report_harm(&relay, "the guest ended before its work did");
	if (relay.numbers[REPORT_TAINT] & TAINTS_OF_HARM)
		return report_harm(&relay, "the guest's kernel warned or oopsed");
	return (int)relay.numbers[REPORT_STATUS] ?: relay.output_failed;
}
