// SPDX-License-Identifier: GPL-2.0-or-later
/* In a network namespace of its own, sends UDP from port 5000 to 5001 and 5002, and says what arrives. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int bound(struct sockaddr_in *address, int port)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	*address = (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	if (bind(fd, (struct sockaddr *)address, sizeof(*address)))
		_exit(2);
	return fd;
}

int main(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	struct sockaddr_in6 closed = { AF_INET6, htons(5003), 0, IN6ADDR_LOOPBACK_INIT };
	struct sockaddr_in address;
	int sender;

	if (unshare(CLONE_NEWNET) || ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &loopback))
		return 1;
	sender = bound(&address, 5000);
	for (int port = 5001; port <= 5002; port++) {
		int receiver = bound(&address, port);
		char text[8];

		sendto(sender, "hi\n", 3, 0, (struct sockaddr *)&address, sizeof(address));
		fprintf(stderr, "%d got %zd\n", port,
			recv(receiver, text, sizeof(text), MSG_DONTWAIT));
	}
	return !connect(socket(AF_INET6, SOCK_STREAM, 0), (struct sockaddr *)&closed,
			sizeof(closed));
}
