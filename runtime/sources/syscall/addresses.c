// SPDX-License-Identifier: GPL-2.0-or-later
#include "addresses.h"

#include <linux/if_packet.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/netlink.h>
#include <linux/un.h>

#include "constants.h"
#include "lib/quoting.h"
#include "script/memory.h"

struct tw_socket_address {
	union {
		sa_family_t family;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		struct sockaddr_nl netlink;
		struct sockaddr_ll packet;
		struct sockaddr_storage whole;
	};
	u32 length;
};

static bool tw_socket_address_read(struct tw_socket_address *address, ulong pointer, u32 length)
{
	memset(address, 0, sizeof(*address));
	address->length = min_t(u32, length, sizeof(address->whole));
	return !address->length || tw_copy_user(address, pointer, address->length);
}

static void tw_text_path(struct tw_text *text, const struct tw_socket_address *address)
{
	const char *path = address->whole.__data;
	long length = address->length - sizeof(address->family);

	/* An abstract name starts with a NUL, which is spelt in full. */
	if (!*path)
		tw_text_put(text, "\"\\000");
	tw_quote_bytes(text->at, text->end - text->at, path + !*path,
		       *path ? strnlen(path, length) : length - 1);
	if (!*path && *text->at)
		memmove(text->at, text->at + 1, strlen(text->at));
	text->at += strlen(text->at);
}

/* Most families are known only at exactly their structure's length. */
static bool tw_socket_address_is_known(const struct tw_socket_address *address)
{
	switch (address->family) {
	case AF_INET:
		return address->length == sizeof(address->in);
	case AF_INET6:
		return address->length == sizeof(address->in6);
	case AF_NETLINK:
		return address->length == sizeof(address->netlink);
	case AF_PACKET:
		return address->length == sizeof(address->packet);
	default:
		return address->family == AF_UNIX && address->length > sizeof(address->family);
	}
}

static void tw_text_known_address(struct tw_text *text, const struct tw_socket_address *address)
{
	const struct sockaddr_ll *packet = &address->packet;
	u64 hardware;

	tw_text_put(text, "{");
	tw_text_constants(text, TW_KIND_family, address->family);
	tw_text_put(text, ", ");
	memcpy(&hardware, packet->sll_addr, sizeof(hardware));
	if (address->family == AF_INET)
		tw_text_add(text, "%pI4, %d", &address->in.sin_addr, ntohs(address->in.sin_port));
	else if (address->family == AF_INET6)
		tw_text_add(text, "%pI6, %d", &address->in6.sin6_addr,
			    ntohs(address->in6.sin6_port));
	else if (address->family == AF_UNIX)
		tw_text_path(text, address);
	else if (address->family == AF_NETLINK)
		tw_text_add(text, "pid=%d, groups=%08x", address->netlink.nl_pid,
			    address->netlink.nl_groups);
	else
		tw_text_add(text, "proto=%d, ind=%d, hatype=%d, pkttype=%d, halen=%d, addr=0x%llx",
			    (__force int)packet->sll_protocol, packet->sll_ifindex,
			    packet->sll_hatype, packet->sll_pkttype, packet->sll_halen, hardware);
	tw_text_put(text, "}");
}

void tw_text_address(struct tw_text *text, ulong pointer, u32 length)
{
	struct tw_socket_address address;

	if (!pointer)
		tw_text_put(text, "NULL");
	else if (!tw_socket_address_read(&address, pointer, length))
		tw_text_put(text, "{...}");
	else if (address.length < sizeof(address.family))
		tw_text_add(text, "{unknown sockaddr with salen=%u}", address.length);
	else if (tw_socket_address_is_known(&address))
		tw_text_known_address(text, &address);
	else
		tw_text_add(text, "{unknown sockaddr with sa=%d, salen=%u}", address.family,
			    address.length);
}

void tw_text_address_part(struct tw_text *text, ulong pointer, u32 length,
			  enum tw_address_part part)
{
	struct tw_socket_address address;
	bool is_4, is_6;

	if (!pointer || !tw_socket_address_read(&address, pointer, length) ||
	    !tw_socket_address_is_known(&address)) {
		if (part == TW_ADDRESS_FAMILY)
			tw_text_address(text, pointer, length);
		return;
	}
	is_4 = address.family == AF_INET;
	is_6 = address.family == AF_INET6;
	if (part == TW_ADDRESS_FAMILY)
		tw_text_constants(text, TW_KIND_family, address.family);
	else if (part == TW_ADDRESS_IP && is_4)
		tw_text_add(text, "%pI4", &address.in.sin_addr);
	else if (part == TW_ADDRESS_IP && is_6)
		tw_text_add(text, "%pI6", &address.in6.sin6_addr);
	else if (part == TW_ADDRESS_PORT && (is_4 || is_6))
		tw_text_add(text, "%d", ntohs(address.in.sin_port));
	else if (part == TW_ADDRESS_FLOW && is_6)
		tw_text_add(text, "%u", ntohl(address.in6.sin6_flowinfo));
	else if (part == TW_ADDRESS_SCOPE && is_6)
		tw_text_add(text, "%u", address.in6.sin6_scope_id);
}
