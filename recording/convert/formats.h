/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers, one in each file of the format's name. They complain when they fail. */
#ifndef TW_RECORDING_CONVERT_FORMATS_H
#define TW_RECORDING_CONVERT_FORMATS_H

#include "recording/convert/conversion.h"

bool convert_to_jsonl(struct conversion *conversion);
bool convert_to_ctf(struct conversion *conversion);
bool convert_to_perfetto(struct conversion *conversion);
bool convert_to_sqlite(struct conversion *conversion);
bool convert_to_pprof(struct conversion *conversion);
bool convert_to_folded(struct conversion *conversion);
bool convert_to_flamegraph(struct conversion *conversion);
bool convert_to_html(struct conversion *conversion);

#endif
