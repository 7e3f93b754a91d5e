/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The answers to the feature tests in translator/build/feature_table.c, each 0 or 1. stap writes
 * them for each kernel. Only this folder reads them, and nothing tests a version.
 */
#ifndef TW_COMPAT_FEATURES_H
#define TW_COMPAT_FEATURES_H

#include "tw_answers.h"

#endif
