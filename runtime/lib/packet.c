// SPDX-License-Identifier: GPL-2.0-or-later
#include "packet.h"

#include <linux/in.h>
#include <linux/in6.h>
#include <linux/skbuff.h>

#define TW_IPV6_HEADER_SIZE 40
#define TW_IPV6_NEXT_HEADER_AT 6
#define TW_FRAGMENT_OFFSET_MASK 0xfff8

long tw_packet_field(long packet, long address, long size)
{
	const struct sk_buff *skb = (const void *)packet;
	long offset = address - (long)skb->data;
	__be64 value = 0;

	if (offset < -(long)skb_headroom(skb) || offset + size > (long)skb->len ||
	    skb_copy_bits(skb, (int)offset, (char *)(&value + 1) - size, (int)size))
		return 0;
	return (long)be64_to_cpu(value);
}

/* 0 if @protocol is no extension. */
static long tw_extension_size(long packet, long address, long protocol)
{
	switch (protocol) {
	case IPPROTO_HOPOPTS:
	case IPPROTO_ROUTING:
	case IPPROTO_DSTOPTS:
		return 8 * (tw_packet_field(packet, address + 1, 1) + 1);
	case IPPROTO_AH:
		return 4 * (tw_packet_field(packet, address + 1, 1) + 2);
	default:
		return protocol == IPPROTO_FRAGMENT ? 8 : 0;
	}
}

/* The kernel's own walk is declared beside a macro that is named tw_state. */
long tw_packet_ipv6_payload(long packet, long header)
{
	const struct sk_buff *skb = (const void *)packet;
	long protocol = tw_packet_field(packet, header + TW_IPV6_NEXT_HEADER_AT, 1);
	long at = header + TW_IPV6_HEADER_SIZE, size;

	for (; (size = tw_extension_size(packet, at, protocol)); at += size) {
		bool is_later_fragment =
			protocol == IPPROTO_FRAGMENT &&
			(tw_packet_field(packet, at + 2, 2) & TW_FRAGMENT_OFFSET_MASK);

		if (at + size - (long)skb->data > skb->len)
			return protocol;
		protocol = tw_packet_field(packet, at, 1);
		if (is_later_fragment)
			return protocol;
	}
	return (at - header) << 8 | protocol;
}
