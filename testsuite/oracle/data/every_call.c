// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes the x86 system calls that the file on its standard input lists, as a user with no rights and
 * no open files. A call that blocks or ends its process costs only that process. It needs no C
 * library, so it builds with -m32 anywhere. calls.py writes the file.
 */
#include <asm/unistd.h>

#define MEMORY ((char *)0x10000000)
#define MEMORY_SIZE 4096
#define SHARED ((volatile struct shared *)0x20000000)
#define PLAN ((struct plan *)0x30000000)
#define PLAN_SIZE (64 << 20)

enum { FORKS = 1, ENDS_PROCESS = 2 };

struct call {
	unsigned int number, flags;
	unsigned long long arguments[6];
};

struct plan {
	char memory[MEMORY_SIZE]; /* what the arguments point into */
	unsigned int count, unused;
	struct call calls[];
};

/* Scripts read the first two. @caller is 0 between calls. */
struct shared {
	unsigned int made, caller;
};

/* The new process of a call that @forks ends at once, before it can use a stack that it may share. */
long enter(long number, const long *arguments, long forks);

#ifdef __i386__
#define MMAP __NR_mmap2
__asm__("enter: push %ebx; push %esi; push %edi; push %ebp; mov 24(%esp), %eax;"
	"mov (%eax), %ebx; mov 4(%eax), %ecx; mov 8(%eax), %edx; mov 12(%eax), %esi;"
	"mov 16(%eax), %edi; mov 20(%eax), %ebp; mov 20(%esp), %eax; cmpl $0, 28(%esp); je 1f;"
	"int $0x80; test %eax, %eax; jnz 2f; mov $1, %eax;"
	"1: int $0x80; 2: pop %ebp; pop %edi; pop %esi; pop %ebx; ret");
#else
#define MMAP __NR_mmap
__asm__("enter: mov %rdi, %rax; test %rdx, %rdx; mov (%rsi), %rdi; mov 16(%rsi), %rdx;"
	"mov 24(%rsi), %r10; mov 32(%rsi), %r8; mov 40(%rsi), %r9; mov 8(%rsi), %rsi; je 1f;"
	"syscall; test %rax, %rax; jnz 2f; mov $60, %eax;"
	"1: syscall; 2: ret");
#endif

#define call(number, ...) enter(number, (long[6]){ __VA_ARGS__ }, 0)

static const unsigned long long child_ended = 1 << (17 - 1);

static void make_calls(void)
{
	long self = call(__NR_gettid);

	call(__NR_setuid, 65534);
	while (SHARED->made < PLAN->count) {
		const struct call *next = &PLAN->calls[SHARED->made];
		long arguments[6];

		for (int i = 0; i < 6; i++)
			arguments[i] = next->arguments[i];
		for (unsigned int i = 0; i < MEMORY_SIZE / sizeof(long); i++)
			((volatile long *)MEMORY)[i] = ((long *)PLAN->memory)[i];
		SHARED->made++;
		SHARED->caller = self;
		enter(next->number, arguments, next->flags & FORKS);
		SHARED->caller = 0;
		if (next->flags & ENDS_PROCESS)
			break;
	}
	call(__NR_exit_group);
}

static int is_blocked(long pid)
{
	char path[] = "/proc/0000000/stat", line[64] = "", *at = path + 13;
	long file;

	for (; pid; pid /= 10)
		*--at = '0' + pid % 10;
	for (char *slash = path + 5; slash < at; slash++)
		*slash = '/';
	file = call(__NR_open, (long)path);
	call(__NR_read, file, (long)line, sizeof(line));
	call(__NR_close, file);
	for (at = line + sizeof(line) - 3; at > line && *at != ')';)
		at--;
	return at[2] == 'S' || at[2] == 'T' || at[2] == 't';
}

/* The child can give us siblings of its own, so all are waited for. */
static void wait_for(long child)
{
	enum { ANY_KIND_WITHOUT_WAITING = 0x40000001 };
	long patience[2] = { 0, 4000000 };
	unsigned int seen = 0;

	do {
		if (call(__NR_rt_sigtimedwait, (long)&child_ended, 0, (long)patience, 8) > 0)
			continue;
		if (seen == SHARED->made && SHARED->caller && is_blocked(child))
			call(__NR_kill, child, 9);
		seen = SHARED->made;
	} while (call(__NR_wait4, -1, 0, ANY_KIND_WITHOUT_WAITING) != child);
	call(__NR_kill, child, 9);
	SHARED->caller = 0;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
	enum { READ_WRITE = 3, FIXED_SHARED = 0x11, FIXED_PRIVATE = 0x12, ANONYMOUS = 0x20 };

	call(MMAP, (long)MEMORY, MEMORY_SIZE, READ_WRITE, FIXED_PRIVATE | ANONYMOUS, -1);
	call(MMAP, (long)SHARED, 4096, READ_WRITE, FIXED_SHARED | ANONYMOUS, -1);
	call(MMAP, (long)PLAN, PLAN_SIZE, READ_WRITE, FIXED_SHARED | ANONYMOUS, -1);
	for (long at = 0, got = 1; got > 0; at += got)
		got = call(__NR_read, 0, (long)PLAN + at, PLAN_SIZE - at);
	for (int file = 0; file < 100; file++)
		call(__NR_close, file);
	call(__NR_rt_sigprocmask, 0, (long)&child_ended, 0, 8);
	while (SHARED->made < PLAN->count) {
		long child = call(__NR_fork);

		if (!child)
			make_calls();
		wait_for(child);
	}
	call(__NR_exit_group);
}
