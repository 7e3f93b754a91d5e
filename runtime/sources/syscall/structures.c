// SPDX-License-Identifier: GPL-2.0-or-later
#include "structures.h"

#include <linux/bitops.h>
#include <linux/signal.h>
#include <linux/stat.h>
#include <linux/time.h>

#include "constants.h"
#include "script/memory.h"
#include "text.h"

/* It lies @word longs of the process and @byte bytes in. The last row has only its text. */
struct tw_member {
	const char *before;
	u8 word, byte;
	u8 size; /* 0: a long's */
	u8 mask; /* of a bit-field */
	u8 shown_as; /* a kind of number, or of constants */
};

// clang-format off
static const struct tw_member *const tw_structures[TW_KIND_COUNT] = {
	[TW_KIND_timex] = (const struct tw_member[]){
		{ "{", .byte = 0, .size = 4, .shown_as = TW_KIND_timex_modes },
		{ ", constant=", .word = 6, .shown_as = TW_KIND_long },
		{ ", esterror=", .word = 4, .shown_as = TW_KIND_long },
		{ ", freq=", .word = 2, .shown_as = TW_KIND_long },
		{ ", maxerror=", .word = 3, .shown_as = TW_KIND_long },
		{ ", offset=", .word = 1, .shown_as = TW_KIND_long },
		{ ", precision=", .word = 7, .shown_as = TW_KIND_long },
		{ ", status=", .word = 5, .byte = 0, .size = 4, .shown_as = TW_KIND_int },
		{ ", tick=", .word = 11, .shown_as = TW_KIND_long },
		{ ", tolerance=", .word = 8, .shown_as = TW_KIND_long },
		{ "}" },
	},
	[TW_KIND_timex64] = (const struct tw_member[]){
		{ "{", .byte = 0, .size = 4, .shown_as = TW_KIND_timex_modes },
		{ ", constant=", .byte = 48, .size = 8, .shown_as = TW_KIND_long },
		{ ", esterror=", .byte = 32, .size = 8, .shown_as = TW_KIND_long },
		{ ", freq=", .byte = 16, .size = 8, .shown_as = TW_KIND_long },
		{ ", maxerror=", .byte = 24, .size = 8, .shown_as = TW_KIND_long },
		{ ", offset=", .byte = 8, .size = 8, .shown_as = TW_KIND_long },
		{ ", precision=", .byte = 56, .size = 8, .shown_as = TW_KIND_long },
		{ ", status=", .byte = 40, .size = 4, .shown_as = TW_KIND_int },
		{ ", tick=", .byte = 88, .size = 8, .shown_as = TW_KIND_long },
		{ ", tolerance=", .byte = 64, .size = 8, .shown_as = TW_KIND_long },
		{ "}" },
	},
	[TW_KIND_limits] = (const struct tw_member[]){
		{ "[", .word = 0, .shown_as = TW_KIND_long },
		{ ",", .word = 1, .shown_as = TW_KIND_long },
		{ "]" },
	},
	[TW_KIND_limits64] = (const struct tw_member[]){
		{ "[", .byte = 0, .size = 8, .shown_as = TW_KIND_long },
		{ ",", .byte = 8, .size = 8, .shown_as = TW_KIND_long },
		{ "]" },
	},
	[TW_KIND_pipe] = (const struct tw_member[]){
		{ "[", .byte = 0, .size = 4, .shown_as = TW_KIND_int },
		{ ", ", .byte = 4, .size = 4, .shown_as = TW_KIND_int },
		{ "]" },
	},
	[TW_KIND_timezone] = (const struct tw_member[]){
		{ "[", .byte = 0, .size = 4, .shown_as = TW_KIND_int },
		{ ", ", .byte = 4, .size = 4, .shown_as = TW_KIND_int },
		{ "]" },
	},
	[TW_KIND_user_desc] = (const struct tw_member[]){
		{ "{entry_number=", .byte = 0, .size = 4, .shown_as = TW_KIND_uint },
		{ ", base_addr=", .byte = 4, .size = 4, .shown_as = TW_KIND_uint },
		{ ", limit=", .byte = 8, .size = 4, .shown_as = TW_KIND_uint },
		{ ", seg_32bit=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x1 },
		{ ", contents=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x6 },
		{ ", read_exec_only=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x8 },
		{ ", limit_in_pages=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x10 },
		{ ", seg_not_present=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x20 },
		{ ", useable=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x40 },
		{ ", lm=", .byte = 12, .size = 4, .shown_as = TW_KIND_uint, .mask = 0x80 },
		{ "}" },
	},
	[TW_KIND_siginfo] = (const struct tw_member[]){
		{ "{si_signo=", .byte = 0, .size = 4, .shown_as = TW_KIND_signal },
		{ ", si_code=", .byte = 8, .size = 4, .shown_as = TW_KIND_signal_code },
		{ "" },
	},
	[TW_KIND_vector] = (const struct tw_member[]){
		{ "[{", .word = 0, .shown_as = TW_KIND_pointer },
		{ ", ", .word = 1, .shown_as = TW_KIND_ulong },
		{ "}]" },
	},
	[TW_KIND_sched_attr] = (const struct tw_member[]){
		{ "{size=", .byte = 0, .size = 4, .shown_as = TW_KIND_uint },
		{ ", sched_policy=", .byte = 4, .size = 4, .shown_as = TW_KIND_uint },
		{ ", sched_flags=", .byte = 8, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", sched_nice=", .byte = 16, .size = 4, .shown_as = TW_KIND_int },
		{ ", sched_priority=", .byte = 20, .size = 4, .shown_as = TW_KIND_uint },
		{ ", sched_runtime=", .byte = 24, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", sched_deadline=", .byte = 32, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", sched_period=", .byte = 40, .size = 8, .shown_as = TW_KIND_ulong },
		{ "}" },
	},
	[TW_KIND_stack] = (const struct tw_member[]){
		{ "{ss_sp=", .word = 0, .shown_as = TW_KIND_pointer },
		{ ", ss_flags=", .word = 1, .byte = 0, .size = 4, .shown_as = TW_KIND_stack_flags },
		{ ", ss_size=", .word = 2, .shown_as = TW_KIND_ulong },
		{ "}" },
	},
	[TW_KIND_sysinfo] = (const struct tw_member[]){
		{ "{uptime=", .word = 0, .shown_as = TW_KIND_long },
		{ ", loads=[", .word = 1, .shown_as = TW_KIND_ulong },
		{ ", ", .word = 2, .shown_as = TW_KIND_ulong },
		{ ", ", .word = 3, .shown_as = TW_KIND_ulong },
		{ "], totalram=", .word = 4, .shown_as = TW_KIND_ulong },
		{ ", freeram=", .word = 5, .shown_as = TW_KIND_ulong },
		{ ", sharedram=", .word = 6, .shown_as = TW_KIND_ulong },
		{ ", bufferram=", .word = 7, .shown_as = TW_KIND_ulong },
		{ ", totalswap=", .word = 8, .shown_as = TW_KIND_ulong },
		{ ", freeswap=", .word = 9, .shown_as = TW_KIND_ulong },
		{ ", procs=", .word = 10, .byte = 0, .size = 2, .shown_as = TW_KIND_uint },
		{ "}" },
	},
	[TW_KIND_tms] = (const struct tw_member[]){
		{ "{tms_utime=", .word = 0, .shown_as = TW_KIND_ulong },
		{ ", tms_stime=", .word = 1, .shown_as = TW_KIND_ulong },
		{ ", tms_cutime=", .word = 2, .shown_as = TW_KIND_ulong },
		{ ", tms_cstime=", .word = 3, .shown_as = TW_KIND_ulong },
		{ "}" },
	},
	[TW_KIND_sigset] = (const struct tw_member[]){
		{ "", .byte = 0, .size = 8, .shown_as = TW_KIND_signal_mask },
		{ "" },
	},
	[TW_KIND_sigaction] = (const struct tw_member[]){
		{ "", .word = 0, .shown_as = TW_KIND_pointer },
		{ ", ", .word = 1, .byte = 0, .size = 4, .shown_as = TW_KIND_sigaction_flags },
		{ ", ", .word = 2, .shown_as = TW_KIND_pointer },
		{ ", ", .word = 3, .byte = 0, .size = 8, .shown_as = TW_KIND_signal_mask },
		{ "" },
	},
	[TW_KIND_old_sigaction] = (const struct tw_member[]){
		{ "", .word = 0, .shown_as = TW_KIND_pointer },
		{ ", ", .word = 2, .byte = 0, .size = 4, .shown_as = TW_KIND_sigaction_flags },
		{ ", ", .word = 3, .shown_as = TW_KIND_pointer },
		{ ", ", .word = 1, .shown_as = TW_KIND_signal_mask },
		{ "" },
	},
	[TW_KIND_quota_info] = (const struct tw_member[]){
		{ "{dqi_bgrace=", .byte = 0, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqi_igrace=", .byte = 8, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqi_flags=", .byte = 16, .size = 4, .shown_as = TW_KIND_int },
		{ ", dqi_valid=", .byte = 20, .size = 4, .shown_as = TW_KIND_int },
		{ "}" },
	},
	[TW_KIND_quota_limits] = (const struct tw_member[]){
		{ "{dqb_bhardlimit=", .byte = 0, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqb_bsoftlimit=", .byte = 8, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqb_curspace=", .byte = 16, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqb_ihardlimit=", .byte = 24, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", dqb_isoftlimit=", .byte = 32, .size = 8, .shown_as = TW_KIND_ulong },
		{ ", ...}" },
	},
};

/* The rest of a siginfo depends on what sent the signal. */
static const struct tw_member tw_from_task[] = {
	{ ", si_pid=", .word = 1, .byte = 8, .size = 4, .shown_as = TW_KIND_int },
	{ ", si_uid=", .word = 1, .byte = 12, .size = 4, .shown_as = TW_KIND_uint },
	{ "}" },
}, tw_from_child[] = {
	{ ", si_pid=", .word = 1, .byte = 8, .size = 4, .shown_as = TW_KIND_int },
	{ ", si_uid=", .word = 1, .byte = 12, .size = 4, .shown_as = TW_KIND_uint },
	{ ", si_status=", .word = 1, .byte = 16, .size = 4, .shown_as = TW_KIND_int },
	{ "}" },
}, tw_from_timer[] = {
	{ ", si_tid=", .word = 1, .byte = 8, .size = 4, .shown_as = TW_KIND_bits },
	{ ", si_overrun=", .word = 1, .byte = 12, .size = 4, .shown_as = TW_KIND_int },
	{ "}" },
}, tw_from_fault[] = {
	{ ", si_addr=", .word = 1, .byte = 8, .shown_as = TW_KIND_pointer },
	{ "}" },
}, tw_from_file[] = {
	{ ", si_band=", .word = 1, .byte = 8, .shown_as = TW_KIND_long },
	{ "}" },
};
// clang-format on

/* One or two times, each of two numbers. */
static const struct tw_times {
	u8 count, size, digits;
	const char *between;
} tw_times[TW_KIND_COUNT] = {
	[TW_KIND_timespec] = { .count = 1, .digits = 9 },
	[TW_KIND_timespec64] = { .count = 1, .size = 8, .digits = 9 },
	[TW_KIND_timespecs] = { .count = 2, .digits = 9, .between = "][" },
	[TW_KIND_timespecs64] = { .count = 2, .size = 8, .digits = 9, .between = "][" },
	[TW_KIND_timeval] = { .count = 1, .digits = 6 },
	[TW_KIND_timevals] = { .count = 2, .digits = 6, .between = "][" },
	[TW_KIND_interval] = { .count = 2, .digits = 6, .between = "," },
	[TW_KIND_interval_ns] = { .count = 2, .digits = 9, .between = "," },
	[TW_KIND_interval_ns64] = { .count = 2, .size = 8, .digits = 9, .between = "," },
};

bool tw_user_words(long *words, ulong address, int count, int size)
{
	size = size ?: tw_user_word_size();
	for (int i = 0; i < count; i++) {
		words[i] = 0;
		if (!tw_copy_user(&words[i], address + i * size, size))
			return false;
		words[i] = sign_extend64(words[i], 8 * size - 1);
	}
	return true;
}

static bool tw_text_members(struct tw_text *text, const struct tw_member *member, ulong address)
{
	for (;; member++) {
		int size = member->size ?: tw_user_word_size();
		enum tw_syscall_storage storage = tw_kind_storage(member->shown_as);
		long value;

		tw_text_put(text, member->before);
		if (!member->shown_as)
			return true;
		if (!tw_user_words(&value,
				   address + member->word * tw_user_word_size() + member->byte, 1,
				   size))
			return false;
		if (member->shown_as != TW_KIND_int && member->shown_as != TW_KIND_long)
			value &= GENMASK(8 * size - 1, 0);
		if (member->mask)
			value = (value & member->mask) >> __ffs(member->mask);
		if (member->shown_as == TW_KIND_pointer || member->shown_as >= TW_KIND_bits)
			tw_text_constants(text, member->shown_as, value);
		else
			tw_text_add(text, storage == TW_AS_ULONG ? "%lu" : "%ld", value);
	}
}

static bool tw_text_times(struct tw_text *text, const struct tw_times *times, ulong address)
{
	bool is_interval = times->between && *times->between == ',';
	long words[4];

	if (!tw_user_words(words, address, 2 * times->count, times->size))
		return false;
	for (int i = 0; i < times->count; i++) {
		long fraction = words[2 * i + 1];

		tw_text_put(text, i ? times->between : "[");
		if (times->digits == 9 && !is_interval &&
		    (fraction == UTIME_NOW || fraction == UTIME_OMIT))
			tw_text_put(text, fraction == UTIME_NOW ? "UTIME_NOW" : "UTIME_OMIT");
		else
			tw_text_add(text, "%ld.%0*ld", words[2 * i],
				    is_interval && !fraction ? 6 : times->digits, fraction);
	}
	tw_text_put(text, "]");
	return true;
}

static bool tw_text_dates(struct tw_text *text, ulong address)
{
	long seconds[2];
	struct tm date;

	if (!tw_user_words(seconds, address, 2, 0))
		return false;
	for (int i = 0; i < 2; i++) {
		time64_to_tm(seconds[i], 0, &date);
		tw_text_add(text, "%s%.3s %.3s %2d %02d:%02d:%02d %ld", i ? ", " : "[",
			    &"SunMonTueWedThuFriSat"[3 * date.tm_wday],
			    &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * date.tm_mon], date.tm_mday,
			    date.tm_hour, date.tm_min, date.tm_sec, date.tm_year + 1900);
	}
	tw_text_put(text, "]");
	return true;
}

static const struct tw_member *tw_signal_details(ulong address)
{
	long head[3] = {}; /* number, errno, code */

	tw_user_words(head, address, ARRAY_SIZE(head), 4);
	if (head[2] <= 0 || head[2] == SI_KERNEL)
		return head[2] == SI_TIMER ? tw_from_timer : tw_from_task;
	switch (head[0]) {
	case SIGCHLD:
		return tw_from_child;
	case SIGIO:
		return tw_from_file;
	case SIGILL:
	case SIGFPE:
	case SIGSEGV:
	case SIGBUS:
	case SIGTRAP:
		return tw_from_fault;
	default:
		return tw_from_task;
	}
}

bool tw_text_structure(struct tw_text *text, enum tw_syscall_kind kind, ulong address)
{
	char *start = text->at;
	long handler;

	if (kind == TW_KIND_utimbuf)
		return tw_text_dates(text, address);
	if (tw_times[kind].count)
		return tw_text_times(text, &tw_times[kind], address);
	if ((kind == TW_KIND_sigaction || kind == TW_KIND_old_sigaction) &&
	    tw_user_words(&handler, address, 1, 0) && (ulong)handler <= 1) {
		tw_text_put(text, handler ? "SIG_IGN" : "SIG_DFL");
		return true;
	}
	if (tw_structures[kind] && tw_text_members(text, tw_structures[kind], address) &&
	    (kind != TW_KIND_siginfo || tw_text_members(text, tw_signal_details(address), address)))
		return true;
	text->at = start;
	*start = '\0';
	return false;
}
