// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/kernel_notation.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <endian.h>
#include <inttypes.h>

#include "common/event_expression.h"

#define DUMP_BYTES_MAX 64 /* of %ph */

static void write_hex(struct strbuf *out, const unsigned char *bytes, size_t size,
		      const char *between)
{
	for (size_t i = 0; i < size; i++)
		strbuf_printf(out, "%s%02x", i ? between : "", bytes[i]);
}

static void write_array(struct strbuf *out, const unsigned char *bytes, size_t size, size_t element)
{
	strbuf_putc(out, '{');
	for (size_t at = 0; element - 1 < sizeof(uint64_t) && at + element <= size; at += element) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, element);
		strbuf_printf(out, "%s0x%" PRIx64, at ? "," : "", le64toh(word));
	}
	strbuf_putc(out, '}');
}

static bool has_bit(const unsigned char *bytes, size_t size, size_t bit)
{
	return bit / 8 < size && bytes[bit / 8] >> bit % 8 & 1;
}

static void write_bit_list(struct strbuf *out, const unsigned char *bytes, size_t size)
{
	const char *comma = "";

	for (size_t bit = 0; bit < 8 * size; bit++) {
		size_t first = bit;

		if (!has_bit(bytes, size, bit))
			continue;
		while (has_bit(bytes, size, bit + 1))
			bit++;
		strbuf_printf(out, "%s%zu", comma, first);
		if (bit > first)
			strbuf_printf(out, "-%zu", bit);
		comma = ",";
	}
}

static void write_bit_mask(struct strbuf *out, const unsigned char *bytes, size_t size)
{
	while (size--)
		strbuf_printf(out, "%02x%s", bytes[size], size && size % 4 == 0 ? "," : "");
}

static void write_ipv4(struct strbuf *out, const unsigned char *bytes, const char *notation)
{
	bool is_reversed = notation[1] == '4' && strpbrk(notation + 2, "hl");

	for (int i = 0; i < 4; i++)
		strbuf_printf(out, "%s%0*u", i ? "." : "", *notation == 'i' ? 3 : 0,
			      bytes[is_reversed ? 3 - i : i]);
}

/* Unlike inet_ntop(), it has dots in a mapped or an ISATAP address, and in no other. */
static void write_short_ipv6(struct strbuf *out, const unsigned char *bytes)
{
	bool ends_in_ipv4 = !memcmp(bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12) ||
			    ((bytes[8] | 2) == 2 && !memcmp(bytes + 9, "\0\x5e\xfe", 3));
	size_t groups = ends_in_ipv4 ? 6 : 8, gap = groups, gap_length = 1;
	const char *colon = "";

	for (size_t i = 0, run = 0; i < groups; i++) {
		run = bytes[2 * i] | bytes[2 * i + 1] ? 0 : run + 1;
		if (run > gap_length) {
			gap = i + 1 - run;
			gap_length = run;
		}
	}
	for (size_t i = 0; i < groups; i += i == gap ? gap_length : 1) {
		if (i == gap)
			strbuf_puts(out, "::");
		else
			strbuf_printf(out, "%s%x", colon, bytes[2 * i] << 8 | bytes[2 * i + 1]);
		colon = i == gap ? "" : ":";
	}
	if (ends_in_ipv4) {
		strbuf_puts(out, colon);
		write_ipv4(out, bytes + 12, "I4");
	}
}

static void write_ipv6(struct strbuf *out, const unsigned char *bytes, const char *notation)
{
	if (*notation == 'I' && strchr(notation, 'c')) {
		write_short_ipv6(out, bytes);
		return;
	}
	for (int i = 0; i < 16; i++)
		strbuf_printf(out, "%s%02x", i && i % 2 == 0 && *notation == 'I' ? ":" : "",
			      bytes[i]);
}

static void write_socket_address(struct strbuf *out, const unsigned char *bytes,
				 const char *notation)
{
	struct sockaddr_in6 address;
	bool has_brackets = strpbrk(notation + 2, "pfs");

	memcpy(&address, bytes, sizeof(address));
	if (address.sin6_family == AF_INET) {
		write_ipv4(out, bytes + offsetof(struct sockaddr_in, sin_addr), notation);
	} else if (address.sin6_family == AF_INET6) {
		strbuf_puts(out, has_brackets ? "[" : "");
		write_ipv6(out, address.sin6_addr.s6_addr, notation);
		strbuf_puts(out, has_brackets ? "]" : "");
	} else {
		strbuf_puts(out, "(einval)");
		return;
	}
	if (strchr(notation, 'p'))
		strbuf_printf(out, ":%u", ntohs(address.sin6_port));
	if (address.sin6_family == AF_INET6 && strchr(notation, 'f'))
		strbuf_printf(out, "/%u", ntohl(address.sin6_flowinfo) & 0x0fffffff);
	if (address.sin6_family == AF_INET6 && strchr(notation, 's'))
		strbuf_printf(out, "%%%u", address.sin6_scope_id);
}

static void write_mac(struct strbuf *out, const unsigned char *bytes, const char *notation)
{
	const char *between = *notation == 'm' ? "" : notation[1] == 'F' ? "-" : ":";

	for (int i = 0; i < 6; i++)
		strbuf_printf(out, "%s%02x", i ? between : "",
			      bytes[notation[1] == 'R' ? 5 - i : i]);
}

static void write_uuid(struct strbuf *out, const unsigned char *bytes, char form)
{
	static const unsigned char swapped[] = { 3, 2, 1, 0, 5, 4, 7, 6 };

	for (int i = 0; i < 16; i++)
		strbuf_printf(out, isupper(form) ? "%s%02X" : "%s%02x",
			      i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
			      bytes[i < 8 && tolower(form) == 'l' ? swapped[i] : i]);
}

void kernel_notation_write(struct strbuf *out, const char *notation, const void *bytes, size_t size)
{
	unsigned char fixed[sizeof(struct sockaddr_in6)] = {};
	int family = tolower((unsigned char)*notation);

	memcpy(fixed, bytes, MIN(size, sizeof(fixed)));
	if (starts_with(notation, NOTATION_ARRAY))
		write_array(out, bytes, size, notation[strlen(NOTATION_ARRAY)] - '0');
	else if (starts_with(notation, NOTATION_HEX))
		write_hex(out, bytes, size, streq(notation, NOTATION_HEX_RUN) ? "" : " ");
	else if (*notation == 'h')
		write_hex(out, bytes, MIN(size, DUMP_BYTES_MAX),
			  notation[1] == 'C' ? ":" :
			  notation[1] == 'D' ? "-" :
			  notation[1] == 'N' ? "" :
					       " ");
	else if (streq(notation, "bl"))
		write_bit_list(out, bytes, size);
	else if (streq(notation, "b"))
		write_bit_mask(out, bytes, size);
	else if (family == 'i' && notation[1] == '4')
		write_ipv4(out, fixed, notation);
	else if (family == 'i' && notation[1] == '6')
		write_ipv6(out, fixed, notation);
	else if (family == 'i' && notation[1] == 'S')
		write_socket_address(out, fixed, notation);
	else if (family == 'm')
		write_mac(out, fixed, notation);
	else if (*notation == 'U')
		write_uuid(out, fixed, notation[1]);
}
