/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instructions that uprobes cannot step. The kernel looks at one only when a process maps it,
 * and then leaves the probe out without a word.
 */
#ifndef TW_PROBES_PROCESS_INSTRUCTION_H
#define TW_PROBES_PROCESS_INSTRUCTION_H

#include "common/user_elf.h"

/* Why the instruction that was linked at @address cannot be probed; or NULL. */
const char *instruction_refusal(const struct user_elf *file, uint64_t address);

#endif
