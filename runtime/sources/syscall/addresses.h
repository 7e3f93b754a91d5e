/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Socket addresses in user memory, as text. */
#ifndef TW_SOURCES_SYSCALL_ADDRESSES_H
#define TW_SOURCES_SYSCALL_ADDRESSES_H

#include "writing.h"

enum tw_address_part {
	TW_ADDRESS_FAMILY,
	TW_ADDRESS_IP,
	TW_ADDRESS_PORT,
	TW_ADDRESS_FLOW,
	TW_ADDRESS_SCOPE
};

void tw_text_address(struct tw_text *text, ulong pointer, u32 length);

/* Nothing, if the address has no such part. In place of an unknown family comes the whole text. */
void tw_text_address_part(struct tw_text *text, ulong pointer, u32 length,
			  enum tw_address_part part);

#endif
