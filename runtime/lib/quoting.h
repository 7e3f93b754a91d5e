/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory as quoted or wide text, cut where SystemTap cuts it. Inside a handler. */
#ifndef TW_LIB_QUOTING_H
#define TW_LIB_QUOTING_H

#include "script/context.h"

enum tw_quoting_flag {
	TW_QUOTE_USER = 1, /* the address is the current process's */
	TW_QUOTE_BUFFER = 2, /* a NUL does not end it */
	TW_QUOTE_EARLY = 4, /* it is cut unless two more bytes would fit too */
};

struct tw_quotation {
	long address, count; /* of bytes */
	long limit; /* of the result's length; 0: that of a string */
	unsigned int flags;
};

/* Keeps the first @room bytes of the result, and a NUL. Returns false on a fault. */
_Bool tw_quote(char *to, long room, const struct tw_quotation *what);

/* The same for bytes that have been read. */
void tw_quote_bytes(char *to, long room, const void *bytes, long count);

/* Units of 2 or 4 bytes, up to a zero: as UTF-8, or quoted. */
void tw_wide_string(struct tw_context *c, char *to, long address, long unit, _Bool is_users,
		    _Bool quote);

#endif
