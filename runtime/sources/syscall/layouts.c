// SPDX-License-Identifier: GPL-2.0-or-later
#include "layouts.h"

#include <linux/kernel.h>
#include <linux/prctl.h>
#include <linux/ptrace.h>
#include <linux/quota.h>
#include <uapi/linux/futex.h>
#include <uapi/linux/keyctl.h>

#define TW_OTHERWISE (~0U)

/* Only x86 has these. */
enum {
	TW_PTRACE_OLDSETOPTIONS = 21,
	TW_PTRACE_GET_THREAD_AREA = 25,
	TW_PTRACE_SET_THREAD_AREA,
	TW_PTRACE_SINGLEBLOCK = 33
};

static const struct tw_layout {
	enum tw_syscall_kind kind;
	unsigned int command;
	unsigned char following[TW_SYSCALL_ARGS - 1];
} tw_layouts[] = {
	{ TW_KIND_futex, FUTEX_WAIT, { TW_KIND_int, TW_KIND_timespec } },
	{ TW_KIND_futex, FUTEX_REQUEUE, { TW_KIND_int, TW_KIND_uint, TW_KIND_pointer } },
	{ TW_KIND_futex,
	  FUTEX_CMP_REQUEUE,
	  { TW_KIND_int, TW_KIND_uint, TW_KIND_pointer, TW_KIND_int } },
	{ TW_KIND_futex,
	  FUTEX_CMP_REQUEUE_PI,
	  { TW_KIND_int, TW_KIND_uint, TW_KIND_pointer, TW_KIND_int } },
	{ TW_KIND_futex,
	  FUTEX_WAKE_OP,
	  { TW_KIND_int, TW_KIND_uint, TW_KIND_pointer, TW_KIND_futex_wake_op } },
	{ TW_KIND_futex,
	  FUTEX_WAIT_BITSET,
	  { TW_KIND_int, TW_KIND_timespec, TW_KIND_hidden, TW_KIND_hex } },
	{ TW_KIND_futex,
	  FUTEX_WAKE_BITSET,
	  { TW_KIND_int, TW_KIND_hidden, TW_KIND_hidden, TW_KIND_hex } },
	{ TW_KIND_futex,
	  FUTEX_WAIT_REQUEUE_PI,
	  { TW_KIND_int, TW_KIND_timespec, TW_KIND_pointer } },
	{ TW_KIND_futex, TW_OTHERWISE, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_GET_KEYRING_ID, { TW_KIND_keyring, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_LINK, { TW_KIND_int, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_UNLINK, { TW_KIND_int, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_GET_PERSISTENT, { TW_KIND_int, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_JOIN_SESSION_KEYRING, { TW_KIND_pointer } },
	{ TW_KIND_keyctl, KEYCTL_UPDATE, { TW_KIND_int, TW_KIND_name, TW_KIND_long } },
	{ TW_KIND_keyctl, KEYCTL_REVOKE, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_CLEAR, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_SET_REQKEY_KEYRING, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_ASSUME_AUTHORITY, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_INVALIDATE, { TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_CHOWN, { TW_KIND_int, TW_KIND_int, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_SETPERM, { TW_KIND_int, TW_KIND_key_permissions } },
	{ TW_KIND_keyctl, KEYCTL_DESCRIBE, { TW_KIND_keyring, TW_KIND_pointer, TW_KIND_long } },
	{ TW_KIND_keyctl, KEYCTL_READ, { TW_KIND_keyring, TW_KIND_pointer, TW_KIND_long } },
	{ TW_KIND_keyctl, KEYCTL_GET_SECURITY, { TW_KIND_keyring, TW_KIND_pointer, TW_KIND_long } },
	{ TW_KIND_keyctl,
	  KEYCTL_SEARCH,
	  { TW_KIND_int, TW_KIND_string, TW_KIND_string, TW_KIND_int } },
	{ TW_KIND_keyctl,
	  KEYCTL_INSTANTIATE,
	  { TW_KIND_int, TW_KIND_name, TW_KIND_long, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_NEGATE, { TW_KIND_int, TW_KIND_uint, TW_KIND_int } },
	{ TW_KIND_keyctl, KEYCTL_SET_TIMEOUT, { TW_KIND_int, TW_KIND_uint } },
	{ TW_KIND_keyctl, KEYCTL_REJECT, { TW_KIND_int, TW_KIND_uint, TW_KIND_uint, TW_KIND_int } },
	{ TW_KIND_keyctl,
	  KEYCTL_INSTANTIATE_IOV,
	  { TW_KIND_int, TW_KIND_pointer, TW_KIND_int, TW_KIND_int } },
	{ TW_KIND_keyctl,
	  TW_OTHERWISE,
	  { TW_KIND_long, TW_KIND_long, TW_KIND_long, TW_KIND_long } },
	{ TW_KIND_prctl, PR_GET_DUMPABLE, { TW_KIND_NONE } },
	{ TW_KIND_prctl, PR_GET_KEEPCAPS, { TW_KIND_NONE } },
	{ TW_KIND_prctl, PR_GET_TIMING, { TW_KIND_NONE } },
	{ TW_KIND_prctl, PR_SET_DUMPABLE, { TW_KIND_long } },
	{ TW_KIND_prctl, PR_SET_KEEPCAPS, { TW_KIND_long } },
	{ TW_KIND_prctl, PR_SET_PDEATHSIG, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_GET_PDEATHSIG, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_GET_UNALIGN, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_SET_UNALIGN, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_GET_FPEMU, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_SET_FPEMU, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_GET_FPEXC, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_SET_FPEXC, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_SET_TIMING, { TW_KIND_pointer } },
	{ TW_KIND_prctl, PR_SET_NAME, { TW_KIND_pointer } },
	{ TW_KIND_ptrace, PTRACE_PEEKTEXT, { TW_KIND_int, TW_KIND_pointer, TW_KIND_result } },
	{ TW_KIND_ptrace, PTRACE_PEEKDATA, { TW_KIND_int, TW_KIND_pointer, TW_KIND_result } },
	{ TW_KIND_ptrace, PTRACE_PEEKUSR, { TW_KIND_int, TW_KIND_pointer, TW_KIND_result } },
	{ TW_KIND_ptrace, PTRACE_CONT, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace, PTRACE_SINGLESTEP, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace, PTRACE_DETACH, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace, PTRACE_SYSCALL, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace, PTRACE_SYSEMU, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace,
	  PTRACE_SYSEMU_SINGLESTEP,
	  { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace, TW_PTRACE_SINGLEBLOCK, { TW_KIND_int, TW_KIND_pointer, TW_KIND_signal } },
	{ TW_KIND_ptrace,
	  PTRACE_SETOPTIONS,
	  { TW_KIND_int, TW_KIND_pointer, TW_KIND_ptrace_options } },
	{ TW_KIND_ptrace,
	  TW_PTRACE_OLDSETOPTIONS,
	  { TW_KIND_int, TW_KIND_pointer, TW_KIND_ptrace_options } },
	{ TW_KIND_ptrace,
	  TW_PTRACE_GET_THREAD_AREA,
	  { TW_KIND_int, TW_KIND_long, TW_KIND_pointer } },
	{ TW_KIND_ptrace,
	  TW_PTRACE_SET_THREAD_AREA,
	  { TW_KIND_int, TW_KIND_long, TW_KIND_pointer } },
	{ TW_KIND_ptrace, PTRACE_GETREGSET, { TW_KIND_int, TW_KIND_register_set, TW_KIND_vector } },
	{ TW_KIND_ptrace, PTRACE_SETREGSET, { TW_KIND_int, TW_KIND_register_set, TW_KIND_vector } },
	{ TW_KIND_quota, Q_SYNC, { TW_KIND_string, TW_KIND_int, TW_KIND_pointer } },
	{ TW_KIND_quota, Q_QUOTAOFF, { TW_KIND_string, TW_KIND_int, TW_KIND_pointer } },
	{ TW_KIND_quota, Q_QUOTAON, { TW_KIND_string, TW_KIND_quota_format, TW_KIND_string } },
	{ TW_KIND_quota, Q_GETFMT, { TW_KIND_string, TW_KIND_int, TW_KIND_bare_hex } },
	{ TW_KIND_quota, Q_GETINFO, { TW_KIND_string, TW_KIND_int, TW_KIND_quota_info } },
	{ TW_KIND_quota, Q_SETINFO, { TW_KIND_string, TW_KIND_int, TW_KIND_quota_info } },
	{ TW_KIND_quota, Q_GETQUOTA, { TW_KIND_string, TW_KIND_int, TW_KIND_quota_limits } },
	{ TW_KIND_quota, Q_SETQUOTA, { TW_KIND_string, TW_KIND_int, TW_KIND_quota_limits } },
	{ TW_KIND_quota, TW_OTHERWISE, { TW_KIND_pointer, TW_KIND_int, TW_KIND_pointer } },
	{ TW_KIND_sysfs, 1, { TW_KIND_string } },
	{ TW_KIND_sysfs, 2, { TW_KIND_long, TW_KIND_pointer } },
	{ TW_KIND_sysfs, 3, { TW_KIND_NONE } },
};

const unsigned char *tw_syscall_layout(enum tw_syscall_kind kind, unsigned int command)
{
	if (kind == TW_KIND_quota)
		command >>= SUBCMDSHIFT;
	for (const struct tw_layout *layout = tw_layouts;
	     layout < tw_layouts + ARRAY_SIZE(tw_layouts); layout++)
		if (layout->kind == kind &&
		    (layout->command == command || layout->command == TW_OTHERWISE))
			return layout->following;
	return NULL;
}
