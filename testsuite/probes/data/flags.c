// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes flags to x86-64's system calls, each with a descriptor, a path or an address that does nothing. */
#include <sys/syscall.h>
#include <unistd.h>

#define CLOSE_RANGE 436 /* on every architecture; glibc 2.31 does not name it */

#define NONE ((long)"/no/such/file")
#define NOBODY 99999999
#define HERE (-100)

static const long action[] = { 0x1000, 0x10000004, 0, 2 };

static const long calls[][7] = {
	{ SYS_close, 12345 },
	{ SYS_accept4, -1, 0, 0, 02004000 },
	{ SYS_access, NONE, 6 },
	{ SYS_arch_prctl, 0x1004, 0 },
	{ SYS_bpf, 5, 0, 0 },
	{ SYS_clock_getres, 7, 0 },
	{ SYS_clock_nanosleep, 1, 1, 0, 0 },
	{ SYS_clone, 0x10011 },
	{ CLOSE_RANGE, 900, 901, 4 },
	{ SYS_delete_module, NONE, 04000 },
	{ SYS_dup3, -1, 900, 02000000 },
	{ SYS_epoll_ctl, -1, 3, -1, 0 },
	{ SYS_eventfd2, 0, 04001 },
	{ SYS_execveat, HERE, NONE, 0, 0, 0x1100 },
	{ SYS_faccessat2, HERE, NONE, 1, 0x300 },
	{ SYS_fadvise64, -1, 0, 0, 4 },
	{ SYS_fallocate, -1, 3, 0, 1 },
	{ SYS_fanotify_init, 7, 2 },
	{ SYS_fanotify_mark, -1, 0x11, 0, HERE, NONE },
	{ SYS_fchownat, HERE, NONE, 0, 0, 0x100 },
	{ SYS_fcntl, -1, 1030, 0 },
	{ SYS_finit_module, -1, NONE, 3 },
	{ SYS_flock, -1, 6 },
	{ SYS_fsetxattr, -1, NONE, 0, 0, 2 },
	{ SYS_futex, 1, 129, 0 },
	{ SYS_futex, 1, 0 },
	{ SYS_get_mempolicy, 0, 0, 0, 0, 3 },
	{ SYS_getitimer, 2, 0 },
	{ SYS_getpriority, 1, NOBODY },
	{ SYS_getrandom, 0, 0, 3 },
	{ SYS_getrlimit, 7, 0 },
	{ SYS_getrusage, -1, 0 },
	{ SYS_getsockopt, -1, 1, 20, 0, 0 },
	{ SYS_inotify_add_watch, -1, NONE, 0x1000302 },
	{ SYS_ioprio_get, 2, NOBODY },
	{ SYS_kcmp, NOBODY, NOBODY, 2, 0, 0 },
	{ SYS_kexec_file_load, -1, -1, 0, 0, 6 },
	{ SYS_keyctl, 3, 0 },
	{ SYS_kill, NOBODY, 10 },
	{ SYS_linkat, HERE, NONE, HERE, NONE, 0x400 },
	{ SYS_lseek, -1, 0, 4 },
	{ SYS_madvise, 1, 0, 14 },
	{ SYS_mbind, 1, 0, 2, 0, 0, 3 },
	{ SYS_membarrier, 8, 0 },
	{ SYS_memfd_create, 0, 3 },
	{ SYS_mknodat, HERE, NONE, 010644, 0 },
	{ SYS_mlock2, 1, 0, 1 },
	{ SYS_mmap, 0, 0, 3, 0x24022, -1, 0 },
	{ SYS_mount, NONE, NONE, 0, 0x5003, 0 },
	{ SYS_mprotect, 1, 0, 0 },
	{ SYS_mremap, 1, 0, 0, 3, 0 },
	{ SYS_msgctl, -1, 2, 0 },
	{ SYS_msgrcv, -1, 0, 0, 0, 014000 },
	{ SYS_msync, 1, 0, 6 },
	{ SYS_newfstatat, HERE, NONE, 0, 0x900 },
	{ SYS_openat, HERE, NONE, 02423301, 0644 },
	{ SYS_openat, HERE, NONE, 020200002, 0600 },
	{ SYS_openat, HERE, NONE, 04210000 },
	{ SYS_perf_event_open, 0, 0, 0, -1, 9 },
	{ SYS_pipe2, 0, 040000 },
	{ SYS_pkey_alloc, 1, 3 },
	{ SYS_prctl, 16, 0 },
	{ SYS_preadv2, -1, 0, 0, 0, 0, 9 },
	{ SYS_prlimit64, NOBODY, 3, 0, 0 },
	{ SYS_process_madvise, -1, 0, 0, 20, 0 },
	{ SYS_ptrace, 7, NOBODY, 0, 0 },
	{ SYS_quotactl_fd, -1, 0x80000101, 0, 0 },
	{ SYS_recvfrom, -1, 0, 0, 0x142, 0, 0 },
	{ SYS_renameat2, HERE, NONE, HERE, NONE, 2 },
	{ SYS_rt_sigaction, 9, (long)action, 0, 8 },
	{ SYS_rt_sigprocmask, 1, 0, 0, 8 },
	{ SYS_sched_setscheduler, NOBODY, 2, 0 },
	{ SYS_seccomp, 1, 3, 0 },
	{ SYS_semctl, -1, 0, 12, 0 },
	{ SYS_semget, 0, -1, 03600 },
	{ SYS_shmat, -1, 0, 030000 },
	{ SYS_shmctl, -1, 11, 0 },
	{ SYS_shutdown, -1, 2 },
	{ SYS_socket, 10, 02000002, 17 },
	{ SYS_splice, -1, 0, -1, 0, 1, 5 },
	{ SYS_statx, HERE, NONE, 0x100, 0x803, 0 },
	{ SYS_swapon, NONE, 0x10000 },
	{ SYS_sync_file_range, -1, 0, 0, 3 },
	{ SYS_timer_settime, -1, 1, 0, 0 },
	{ SYS_timerfd_settime, -1, 3, 0, 0 },
	{ SYS_umount2, NONE, 10 },
	{ SYS_unlinkat, HERE, NONE, 0x200 },
	{ SYS_unshare, 0x600 },
	{ SYS_wait4, NOBODY, 0, 0x40000003, 0 },
	{ SYS_waitid, 2, NOBODY, 0, 0x1000004, 0 },
	{ SYS_close, 12345 },
};

int main(void)
{
	for (unsigned i = 0; i < sizeof(calls) / sizeof(calls[0]); i++)
		syscall(calls[i][0], calls[i][1], calls[i][2], calls[i][3], calls[i][4],
			calls[i][5], calls[i][6]);
	return 0;
}
