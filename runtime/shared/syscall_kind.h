/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a system call's argument can be. The translator and the runtime share this. */
#ifndef TW_SHARED_SYSCALL_KIND_H
#define TW_SHARED_SYSCALL_KIND_H

/*
 * Each kind, with how its value is read unless the table says otherwise. Those from `buffer` on have
 * a text of their own: up to `bits` they point to it, and from there they are named constants. In a
 * 32-bit process, the `wide` kinds take two registers and `padding` none.
 */
// clang-format off
#define TW_SYSCALL_KINDS(X) \
	X(int, INT) X(uint, UINT) X(long, LONG) X(ulong, ULONG) X(pointer, POINTER) \
	X(hex, UINT) X(octal, UINT) X(new_mode, UINT) X(id16, SHORT) X(child_tid, POINTER) \
	X(wide, LONG) X(wide_hex, LONG) X(wide_unsigned, ULONG) X(padding, ULONG) \
	X(bare_hex, ULONG) X(pages, ULONG) X(hidden, ULONG) X(zero, INT) \
	X(sysfs, INT) X(buffer, POINTER) \
	X(string, POINTER) X(value, POINTER) X(name, POINTER) X(argv, POINTER) \
	X(envp, POINTER) X(sockaddr, POINTER) X(sigset, POINTER) X(sigaction, POINTER) \
	X(old_sigaction, POINTER) X(timespec, POINTER) X(timespec64, POINTER) \
	X(timespecs, POINTER) X(timespecs64, POINTER) X(timeval, POINTER) X(timevals, POINTER) \
	X(interval, POINTER) X(interval_ns, POINTER) X(interval_ns64, POINTER) \
	X(limits, POINTER) X(limits64, POINTER) X(timex, POINTER) X(timex64, POINTER) \
	X(user_desc, POINTER) X(siginfo, POINTER) X(sched_attr, POINTER) X(stack, POINTER) \
	X(sysinfo, POINTER) X(tms, POINTER) X(timezone, POINTER) X(utimbuf, POINTER) \
	X(pipe, POINTER) X(vector, POINTER) \
	X(result, POINTER) X(quota_info, POINTER) X(quota_limits, POINTER) \
	X(record, POINTER) X(bits, UINT) X(access, INT) X(access_at, INT) X(arch_prctl, INT) \
	X(at, INT) X(bpf, INT) X(clock, INT) X(clone, ULONG) X(close_range, UINT) \
	X(delete_module, UINT) X(dirfd, INT) X(domain, UINT) X(epoll, INT) \
	X(epoll_create, UINT) X(eventfd, INT) X(fadvise, INT) X(fallocate, INT) X(family, INT) \
	X(fanotify_init, UINT) X(fanotify_mark, UINT) X(fanotify_mask, LONG) X(fcntl, INT) \
	X(fd_flags, INT) X(file_mode, UINT) X(finit_module, UINT) X(flock, INT) X(futex, INT) \
	X(futex_wake_op, UINT) X(get_mempolicy, UINT) X(handler, ULONG) X(inotify, UINT) \
	X(inotify_init, UINT) X(ioprio, UINT) X(ioprio_who, INT) \
	X(ipc_flags, INT) X(ipc_key, INT) X(ipc_message, INT) X(itimer, INT) X(kcmp, INT) \
	X(kexec, UINT) X(kexec_file, UINT) X(key_permissions, UINT) X(keyctl, INT) \
	X(madvise, INT) X(mbind, UINT) X(membarrier, UINT) X(memfd, UINT) X(mempolicy, INT) \
	X(message, UINT) X(mlock, INT) X(mlockall, INT) X(mmap, INT) X(mount, ULONG) \
	X(mremap, INT) X(msg_command, UINT) X(msync, INT) X(open, INT) X(open_bits, UINT) \
	X(perf, ULONG) X(pkey, UINT) X(policy, INT) X(prctl, INT) X(priority, INT) \
	X(prot, INT) X(protocol, INT) X(ptrace, LONG) X(ptrace_options, ULONG) X(quota, UINT) \
	X(quota_format, UINT) X(random, UINT) X(reboot, UINT) X(reboot_magic, UINT) \
	X(register_set, ULONG) X(rename, UINT) X(resource, INT) X(rusage, INT) X(rwf, INT) \
	X(seccomp, UINT) X(seccomp_flags, UINT) X(sem_command, INT) X(shm_command, INT) \
	X(shmat, INT) X(shmget, UINT) X(shutdown, INT) X(sigaction_flags, UINT) \
	X(sigmask_how, INT) X(signal, INT) X(signal_code, INT) X(signal_mask, ULONG) \
	X(signalfd, UINT) X(socket_flags, INT) X(socket_level, INT) X(socket_option, INT) \
	X(socket_type, INT) X(splice, UINT) X(stack_flags, INT) X(statx, UINT) X(swap, INT) \
	X(sync_range, UINT) X(timer, INT) X(timerfd, INT) X(timex_modes, UINT) X(umount, INT) \
	X(userfaultfd, INT) X(keyring, INT) X(wait, INT) X(wait_id, INT) X(whence, INT) X(xattr, INT)
// clang-format on

enum tw_syscall_storage {
	TW_AS_INT,
	TW_AS_UINT,
	TW_AS_SHORT,
	TW_AS_LONG,
	TW_AS_ULONG,
	TW_AS_POINTER
};

#define TW_KIND_CONSTANT(kind, storage) TW_KIND_##kind,
#define TW_KIND_STORAGE(kind, storage) TW_AS_##storage,

enum tw_syscall_kind { TW_KIND_NONE, TW_SYSCALL_KINDS(TW_KIND_CONSTANT) TW_KIND_COUNT };

static inline enum tw_syscall_storage tw_kind_storage(enum tw_syscall_kind kind)
{
	static const unsigned char storage[] = { TW_AS_ULONG, TW_SYSCALL_KINDS(TW_KIND_STORAGE) };

	return storage[kind];
}

static inline _Bool tw_kind_is_wide(enum tw_syscall_kind kind)
{
	return (kind >= TW_KIND_wide && kind <= TW_KIND_wide_unsigned) ||
	       kind == TW_KIND_fanotify_mask;
}

#define TW_SYSCALL_ARGS 6

/* A handler's c->args: the call's arguments, and then these. */
enum { TW_SYSCALL_NUMBER = TW_SYSCALL_ARGS, TW_SYSCALL_SITE, TW_SYSCALL_RESULT, TW_SYSCALL_WORDS };

/* The name of the site for every number that the table lacks. */
#define TW_SYSCALL_UNKNOWN "unknown"

#endif
