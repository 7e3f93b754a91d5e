// SPDX-License-Identifier: GPL-2.0-or-later
/* Fires a few tracepoints with known fields. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(9),
				       .sin_addr.s_addr = htonl(0x7f000005) };
	int file = open("/run/fields.lock", O_CREAT | O_RDWR, 0600);

	prctl(PR_SET_NAME, "fresh name");
	syscall(SYS_getpid, 0x5eedL, -2L, 3L);
	if (!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof(address)) ||
	    flock(file, LOCK_EX))
		return 1;
	return usleep(20000);
}
