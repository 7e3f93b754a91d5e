// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/broker.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/file.h"
#include "staprun/load/kernel_calls.h"
#include "staprun/load/trust.h"

#define LOCK_FILE "/run/tapwright.lock"
#define BROKER_CHANNEL 3

enum operation { OPERATION_LOAD, OPERATION_OPEN, OPERATION_UNLOAD };

/* The module, or its name, follows. The answer is a bool, with any descriptor. */
struct request {
	uint32_t operation, size;
};

union descriptor_message {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static int channel = -1;
/* The broker's standard error: root never writes to a file that the caller chose. */
static int complaints = -1;

static bool receive_all(void *data, size_t size)
{
	for (ssize_t got; size; size -= got, data = (char *)data + got) {
		got = TEMP_FAILURE_RETRY(read(channel, data, size));
		if (got <= 0)
			return false;
	}
	return true;
}

static void answer(bool done, int descriptor)
{
	union descriptor_message extra = { { .cmsg_len = CMSG_LEN(sizeof(int)),
					     .cmsg_level = SOL_SOCKET,
					     .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ &done, sizeof(done) },
				  .msg_iovlen = 1,
				  .msg_control = descriptor < 0 ? NULL : &extra,
				  .msg_controllen = descriptor < 0 ? 0 : sizeof(extra) };

	memcpy(CMSG_DATA(&extra.header), &descriptor, sizeof(descriptor));
	sendmsg(channel, &message, MSG_NOSIGNAL);
}

static bool perform(enum operation operation, struct strbuf *data, uid_t caller, int *control)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	/* No other caller's module takes the name between the check and the act. */
	int lock CLEANUP(close_fd) =
		open(LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (lock < 0 || flock(lock, LOCK_EX))
		return complain("cannot lock " LOCK_FILE ": %s", strerror(errno));
	if (operation == OPERATION_LOAD)
		return trust_load(&arena, data, caller);
	if (!trust_owns(&arena, data->data, caller))
		return false;
	if (operation == OPERATION_UNLOAD)
		return kernel_unload(data->data);
	*control = kernel_open_control(&arena, data->data);
	return *control >= 0;
}

static bool serve_one(uid_t caller, bool admitted)
{
	int control CLEANUP(close_fd) = -1;
	struct request request;
	bool done;
	STRBUF(data);

	if (!receive_all(&request, sizeof(request)) || request.size > MODULE_SIZE_MAX)
		return false;
	data = (struct strbuf){ .data = xcalloc(request.size + 1, 1),
				.length = request.size,
				.room = request.size + 1 };
	if (!receive_all(data.data, data.length))
		return false;
	done = admitted && perform(request.operation, &data, caller, &control);
	answer(done, control);
	return true;
}

/* Sheds what it got from the caller: files, environment, folder, terminal and ids. */
static _Noreturn void become_broker(int end)
{
	int null = open("/dev/null", O_RDWR);
	uid_t caller = getuid();
	bool admitted;

	if (dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
	    dup2(complaints, STDERR_FILENO) < 0 || dup2(end, BROKER_CHANNEL) < 0 ||
	    fcntl(BROKER_CHANNEL, F_SETFD, FD_CLOEXEC))
		_exit(1);
	channel = BROKER_CHANNEL;
	if (syscall(__NR_close_range, channel + 1, ~0U, 0))
		_exit(1);
	clearenv();
	umask(077);
	program_invocation_short_name = "staprun";
	admitted = trust_admits_caller();
	if (setsid() < 0 || chdir("/") || setgroups(0, NULL) || setresgid(0, 0, 0) ||
	    setresuid(0, 0, 0))
		_exit(1);
	signal(SIGCHLD, SIG_DFL);
	while (serve_one(caller, admitted))
		;
	_exit(0);
}

bool broker_start(void)
{
	uid_t user = getuid();
	gid_t group = getgid();
	int ends[2] = { -1, -1 };
	pid_t pid;

	if (!user || geteuid())
		return true;
	complaints = memfd_create("complaints", MFD_CLOEXEC);
	pid = complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 :
											   fork();
	if (!pid)
		become_broker(ends[1]);
	if (setresgid(group, group, group) || setresuid(user, user, user))
		_exit(1);
	if (pid < 0)
		return complain("cannot start: %s", strerror(errno));
	close(ends[1]);
	channel = ends[0];
	return true;
}

static void pass_on_complaints(void)
{
	static off_t shown;
	char block[4096];

	for (ssize_t got; (got = pread(complaints, block, sizeof(block), shown)) > 0; shown += got)
		fd_write_all(STDERR_FILENO, block, got);
}

static bool ask(enum operation operation, const char *data, size_t size, int *descriptor)
{
	struct request request = { .operation = operation, .size = size };
	union descriptor_message extra = {};
	bool done = false, answered;
	struct msghdr message = { .msg_iov = &(struct iovec){ &done, sizeof(done) },
				  .msg_iovlen = 1,
				  .msg_control = &extra,
				  .msg_controllen = sizeof(extra) };

	if (size > MODULE_SIZE_MAX)
		return complain("a module can be at most %u MiB", MODULE_SIZE_MAX >> 20);
	answered = fd_write_all(channel, &request, sizeof(request)) &&
		   fd_write_all(channel, data, size) &&
		   TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) > 0;
	pass_on_complaints();
	if (!answered)
		return complain("the privileged part of staprun has ended");
	if (descriptor && CMSG_FIRSTHDR(&message))
		memcpy(descriptor, CMSG_DATA(&extra.header), sizeof(*descriptor));
	return done;
}

bool broker_load(struct arena *arena, struct strbuf *image, const char *path)
{
	return channel < 0 ? kernel_load(arena, image, path) :
			     ask(OPERATION_LOAD, image->data, image->length, NULL);
}

int broker_open_control(struct arena *arena, const char *name)
{
	int control = -1;

	if (channel < 0)
		return kernel_open_control(arena, name);
	ask(OPERATION_OPEN, name, strlen(name), &control);
	return control;
}

bool broker_unload(const char *name)
{
	return channel < 0 ? kernel_unload(name) : ask(OPERATION_UNLOAD, name, strlen(name), NULL);
}

bool broker_try_unload(const char *name)
{
	return channel < 0 ? !syscall(SYS_delete_module, name, O_NONBLOCK) : broker_unload(name);
}

bool is_another_users(struct arena *arena, const char *name)
{
	struct stat status;

	return getuid() && (stat(control_path(arena, name), &status) || status.st_uid != getuid());
}
