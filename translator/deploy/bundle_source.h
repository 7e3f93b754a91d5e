/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The script, tapsets and options that a bundle keeps, so that it can be built again the same way. */
#ifndef TW_DEPLOY_BUNDLE_SOURCE_H
#define TW_DEPLOY_BUNDLE_SOURCE_H

#include "common/bundle.h"
#include "driver/options.h"

/* Those that return false have complained. */
bool bundle_source_collect(const struct options *options, struct bundle_parts *parts);

/* Makes the options that build it, with its tapsets written under @folder. */
bool bundle_source_restore(struct options *options, struct arena *arena,
			   const struct bundle_parts *parts, const char *folder);

/* NULL if it has no part of that kind. */
const char *bundle_source_text(const struct bundle_parts *parts, const char *kind);

/* Its options that change what the script does, in a fixed order. */
const char *bundle_source_options(struct arena *arena, const struct bundle_parts *parts);

/* Whether an option, as options_spell() gives it, is one that a bundle keeps. */
bool bundle_source_keeps(const char *option);

#endif
