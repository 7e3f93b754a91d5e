/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the feature tests, once for each kernel. */
#ifndef TW_BUILD_FEATURES_H
#define TW_BUILD_FEATURES_H

#include "build/build.h"

/* The text of tw_answers.h; NULL after a complaint. */
const char *feature_answers(struct build *build);

#endif
