// SPDX-License-Identifier: GPL-2.0-or-later
/* What the script would have printed. */
#include "recording/convert/conversion.h"

bool convert_to_text(struct conversion *conversion)
{
	struct event event;
	STRBUF(text);

	while (conversion_next(conversion, &event))
		if (event_text(&event, &text))
			fwrite_unlocked(strbuf_text(&text), 1, text.length, conversion->out);
	return true;
}
