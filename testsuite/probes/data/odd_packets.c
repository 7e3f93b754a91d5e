// SPDX-License-Identifier: GPL-2.0-or-later
/* In a network namespace of its own, sends UDP to ports from 6001 up, with the header in odd places. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void send_with_options(int port, int kinds, size_t size)
{
	static const char data[2000];
	struct sockaddr_in6 to = { AF_INET6, htons(port), 0, IN6ADDR_LOOPBACK_INIT };
	const int options[] = { IPV6_DSTOPTS, IPV6_HOPOPTS };
	const char padding[8] = { 0, 0, 1, 4 };
	int fd = socket(AF_INET6, SOCK_DGRAM, 0);

	for (int i = 0; i < kinds; i++)
		setsockopt(fd, IPPROTO_IPV6, options[i], padding, sizeof(padding));
	sendto(fd, data, size, 0, (struct sockaddr *)&to, sizeof(to));
}

/* Of a frame that is larger than a page, a packet socket puts only the link's header in the linear part. */
static void send_in_pages(int port)
{
	static struct __attribute__((packed)) {
		struct ethhdr link;
		struct ip6_hdr ip;
		struct udphdr udp;
		char data[9000];
	} frame;
	struct sockaddr_ll to = { AF_PACKET, htons(ETH_P_IPV6), (int)if_nametoindex("lo") };

	frame.link.h_proto = htons(ETH_P_IPV6);
	frame.ip = (struct ip6_hdr){ .ip6_src = IN6ADDR_LOOPBACK_INIT,
				     .ip6_dst = IN6ADDR_LOOPBACK_INIT };
	frame.ip.ip6_vfc = 0x60;
	frame.ip.ip6_nxt = IPPROTO_UDP;
	frame.ip.ip6_plen = frame.udp.len = htons(sizeof(frame.udp) + sizeof(frame.data));
	frame.udp.dest = htons(port);
	sendto(socket(AF_PACKET, SOCK_RAW, 0), &frame, sizeof(frame), 0, (struct sockaddr *)&to,
	       sizeof(to));
}

int main(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	if (unshare(CLONE_NEWNET) || ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &loopback))
		return 1;
	send_with_options(6001, 0, 1);
	send_with_options(6002, 2, 1);
	send_in_pages(6003);
	loopback.ifr_mtu = 1280;
	ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFMTU, &loopback);
	send_with_options(6004, 0, 2000);
	return 0;
}
