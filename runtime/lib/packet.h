/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a packet that a netfilter hook was given. Handler context. */
#ifndef TW_LIB_PACKET_H
#define TW_LIB_PACKET_H

/* A big-endian number of at most 8 bytes, at the address that it would have if all were linear; or 0. */
long tw_packet_field(long packet, long address, long size);

/* Past the IPv6 @header's extensions: the offset times 256, or 0 in a later fragment, plus the protocol. */
long tw_packet_ipv6_payload(long packet, long header);

#endif
