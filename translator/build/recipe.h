/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commands that kbuild ran for one kernel. Running them again skips make's own second, and
 * the steps whose results are the same for every script.
 */
#ifndef TW_BUILD_RECIPE_H
#define TW_BUILD_RECIPE_H

#include "build/units.h"

enum recipe_step {
	STEP_COMPILE,
	STEP_LINK,
	STEP_MODPOST,
	STEP_COMPILE_GLUE,
	STEP_FINISH,
	STEP_COUNT
};

struct recipe {
	const char *commands[STEP_COUNT];
	const char *order; /* modules.order */
	const char *key; /* of the kernel, the commands and the compiler */
};

/* Returns false if the cache has none. */
bool recipe_load(struct build *build, struct recipe *recipe);

/* After kbuild has run: caches its commands and its objects. False if they are not understood. */
bool recipe_learn(struct build *build, const struct build_units *units, struct recipe *recipe);

enum replay_result { REPLAY_DONE, REPLAY_BAD_SOURCE, REPLAY_FAILED };

enum replay_result recipe_replay(struct build *build, const struct recipe *recipe,
				 const struct build_units *units);

#endif
