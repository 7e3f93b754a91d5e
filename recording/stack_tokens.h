/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tokens of runtime/shared/stack_abi.h, in text. */
#ifndef TW_RECORDING_STACK_TOKENS_H
#define TW_RECORDING_STACK_TOKENS_H

#include "common/util.h"
#include "runtime/shared/stack_abi.h"

/* The first word that has a token's form; or NULL. Only its session knows whether it is one. */
const char *stack_token_find(const char *text, size_t length, uint64_t *token);

#endif
