// SPDX-License-Identifier: GPL-2.0-or-later
#include "constants.h"

#include <linux/bitops.h>
#include <linux/signal.h>

#include "constant_names.h"

enum tw_rest { TW_REST_HEX, TW_REST_DECIMAL, TW_REST_UNSIGNED, TW_REST_OCTAL };

/* Some bits of a value that holds several things. The parts' texts are joined by "|". */
struct tw_part {
	unsigned long mask;
	unsigned long shown_by; /* it is left out unless one of these bits is set; 0: never */
	bool is_shifted; /* down, where it is shown as a number */
	enum tw_rest rest;
	enum tw_syscall_kind names; /* if they are not the whole's own */
};

#define ALWAYS(bits, ...)                   \
	{                                   \
		.mask = (bits), __VA_ARGS__ \
	}
#define IF_SET(bits, ...)                                       \
	{                                                       \
		.mask = (bits), .shown_by = (bits), __VA_ARGS__ \
	}
#define PARTS(...) ((const struct tw_part[]){ __VA_ARGS__, {} })
#define IPC_COMMAND PARTS(IF_SET(0x100), ALWAYS(~0x100UL))
#define MODE IF_SET(0777, .rest = TW_REST_OCTAL)
#define NUMBER PARTS(ALWAYS(~0UL, .rest = TW_REST_DECIMAL))
#define HUGE_SIZE 0xfc000000UL

static const struct tw_part *const tw_parts[TW_KIND_COUNT] = {
	[TW_KIND_arch_prctl] = NUMBER,
	[TW_KIND_clone] = PARTS(ALWAYS(~0xffUL), IF_SET(0xff, .names = TW_KIND_signal)),
	[TW_KIND_dirfd] = NUMBER,
	[TW_KIND_fanotify_init] = PARTS(ALWAYS(0xc), IF_SET(~0xcUL)),
	[TW_KIND_ioprio] =
		PARTS(ALWAYS(0xe000, .is_shifted = true), ALWAYS(0x1fff, .rest = TW_REST_DECIMAL)),
	[TW_KIND_ioprio_who] = NUMBER,
	[TW_KIND_ipc_flags] = PARTS(IF_SET(~0777UL), MODE),
	[TW_KIND_ipc_key] = NUMBER,
	[TW_KIND_key_permissions] = PARTS(ALWAYS(~0UL, .rest = TW_REST_UNSIGNED)),
	[TW_KIND_keyctl] = NUMBER,
	[TW_KIND_keyring] = NUMBER,
	[TW_KIND_mempolicy] = PARTS(IF_SET(0xe000), ALWAYS(~0xe000UL)),
	[TW_KIND_message] = PARTS(ALWAYS(0x7fffffff)),
	[TW_KIND_mmap] = PARTS(ALWAYS(~HUGE_SIZE)),
	[TW_KIND_msg_command] = IPC_COMMAND,
	[TW_KIND_open] = PARTS(ALWAYS(3), IF_SET(~3UL, .names = TW_KIND_open_bits)),
	[TW_KIND_policy] = PARTS(IF_SET(0x40000000), ALWAYS(~0x40000000UL)),
	[TW_KIND_protocol] = NUMBER,
	[TW_KIND_quota] = PARTS(ALWAYS(0xffffff00, .is_shifted = true), ALWAYS(0xff)),
	[TW_KIND_sem_command] = IPC_COMMAND,
	[TW_KIND_shm_command] = IPC_COMMAND,
	[TW_KIND_shmget] = PARTS(ALWAYS(~0777UL), MODE),
	[TW_KIND_swap] = PARTS(ALWAYS(~0x7fffUL),
			       { .mask = 0x7fff, .shown_by = 0x8000, .rest = TW_REST_DECIMAL }),
};

/* A name for the whole value serves a part too, unless the bits that it asks for lie outside that. */
static bool tw_constant_fits(const struct tw_constant *constant, const struct tw_part *part,
			     unsigned long bits)
{
	if (constant->mask == ~0U)
		return bits == constant->value;
	return !(constant->mask & ~part->mask) && (bits & constant->mask) == constant->value;
}

static void tw_text_part(struct tw_text *text, enum tw_syscall_kind kind,
			 const struct tw_part *part, unsigned long value)
{
	const struct tw_constant *constant = tw_syscall_constants[part->names ?: kind];
	unsigned long bits = value & part->mask, rest = bits, used = 0;
	const char *separator = "";

	for (; constant && constant->name; constant++) {
		if (used & constant->mask || !tw_constant_fits(constant, part, bits))
			continue;
		tw_text_put(text, separator);
		tw_text_put(text, constant->name);
		used |= constant->mask == ~0U ? ~0UL : constant->mask;
		separator = "|";
	}
	rest = (rest & ~used) >> (part->is_shifted ? __ffs(part->mask) : 0);
	if (kind == TW_KIND_file_mode)
		tw_text_add(text, "%s0%lo", separator, rest);
	else if (!rest && *separator)
		return;
	else if (part->rest == TW_REST_DECIMAL || part->rest == TW_REST_UNSIGNED)
		tw_text_add(text, part->rest == TW_REST_DECIMAL ? "%s%d" : "%s%u", separator,
			    (int)rest);
	else
		tw_text_add(text, part->rest == TW_REST_OCTAL ? "%s0%lo" : "%s0x%lx", separator,
			    rest);
}

static void tw_text_huge_size(struct tw_text *text, unsigned int order)
{
	static const char *const units[] = { "", "KB", "MB", "GB", "TB", "PB", "EB" };

	if (order)
		tw_text_add(text, "MAP_HUGE_%u%s|", 1U << order % 10, units[order / 10]);
}

static void tw_text_wake_operation(struct tw_text *text, u32 word)
{
	tw_text_put(text, word >> 31 ? "{FUTEX_OP_OPARG_SHIFT|" : "{");
	tw_text_part(text, TW_KIND_futex_wake_op,
		     &(struct tw_part)ALWAYS(0x70000000, .is_shifted = true), word);
	tw_text_add(text, ", %u, ", word >> 12 & 0xfff);
	tw_text_part(text, TW_KIND_futex_wake_op,
		     &(struct tw_part)ALWAYS(0x0f000000, .is_shifted = true), word);
	tw_text_add(text, ", %u}", word & 0xfff);
}

/* Signals that have no name follow as numbers, unless the set has every signal that can be caught. */
static void tw_text_signals(struct tw_text *text, u64 set)
{
	bool is_full =
		(set | BIT(SIGKILL - 1) | BIT(SIGSTOP - 1) | ~GENMASK(SIGSYS - 1, 0)) == ~0ULL;
	const char *separator = "";

	tw_text_put(text, set ? "[" : "[EMPTY");
	for (const struct tw_constant *signal = tw_syscall_constants[TW_KIND_signal]; signal->name;
	     signal++) {
		if (!signal->value || !(set & BIT(signal->value - 1)))
			continue;
		tw_text_add(text, "%s%s", separator, signal->name);
		set &= ~BIT(signal->value - 1);
		separator = "|";
	}
	for (; set && !is_full; set &= set - 1, separator = "|")
		tw_text_add(text, "%s0x%x", separator, (int)__ffs64(set) + 1);
	tw_text_put(text, "]");
}

void tw_text_constants(struct tw_text *text, enum tw_syscall_kind kind, long value)
{
	static const struct tw_part whole[] = { ALWAYS(~0UL), {} };
	const char *separator = "";

	if (kind == TW_KIND_futex_wake_op)
		return tw_text_wake_operation(text, value);
	if (kind == TW_KIND_signal_mask)
		return tw_text_signals(text, value);
	if (kind == TW_KIND_mmap)
		tw_text_huge_size(text, (value & HUGE_SIZE) >> __ffs(HUGE_SIZE));
	for (const struct tw_part *part = tw_parts[kind] ?: whole; part->mask; part++) {
		if (part->shown_by && !(value & part->shown_by))
			continue;
		tw_text_put(text, separator);
		tw_text_part(text, kind, part, value);
		separator = "|";
	}
}
