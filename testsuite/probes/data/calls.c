// SPDX-License-Identifier: GPL-2.0-or-later
/* Known x86 system calls. It needs no C library, so it builds with -m32 anywhere. */
#ifdef __i386__
enum {
	EXIT = 1,
	FORK = 2,
	WRITE = 4,
	LSEEK = 19,
	SOCKETCALL = 102,
	NANOSLEEP = 162,
	PREAD = 180,
	PIPE2 = 331,
	EXECVEAT = 358,
	CONNECT = 362
};
#define INSTRUCTION "int $0x80"
#define ARGUMENTS "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
#define WIDE(value) (long)(value), (long)((value) >> 32)
#else
enum {
	EXIT = 60,
	FORK = 57,
	WRITE = 1,
	LSEEK = 8,
	NANOSLEEP = 35,
	PREAD = 17,
	PIPE2 = 293,
	EXECVEAT = 322,

	CONNECT = 42
};
#define INSTRUCTION "mov %5, %%r10; mov %6, %%r8; syscall"
#define ARGUMENTS "D"(a), "S"(b), "d"(c), "m"(d), "m"(e)
#define WIDE(value) (value), 0
#endif

/* Not inlined: guru mode changes the argument registers, which inlined code would use again. */
__attribute__((noipa)) static long call(long number, long a, long b, long c, long d, long e)
{
	long result;

#ifdef __i386__
	__asm__ volatile(INSTRUCTION : "=a"(result) : "a"(number), ARGUMENTS : "memory");
#else
	__asm__ volatile(INSTRUCTION
			 : "=a"(result)
			 : "a"(number), ARGUMENTS
			 : "memory", "rcx", "r8", "r10", "r11");
#endif
	return result;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
	char text[] = "0123456789012345678901234567890123456789012345678\nxyz",
	     path[] = "/bin/true";
	char address[16] = { 2, 0, 0, 80, 127, 0, 0, 1 }, *arguments[] = { path, text + 50, 0 };
	long pause[2] = { 0, 1500 };
	int ends[2];

	call(LSEEK, 99, -5, 2, 0, 0);
	call(PREAD, 99, 0, 7, WIDE(0x100000002LL));
	call(WRITE, 99, (long)text, 53, 0, 0);
	call(WRITE, 99, 16, 1, 0, 0);
	call(CONNECT, 99, (long)address, 16, 0, 0);
#ifdef __i386__
	call(SOCKETCALL, 3, (long)(long[]){ 98, (long)address, 16 }, 0, 0, 0);
	call(SOCKETCALL, 9, (long)(long[]){ 98, (long)text, 2, 0x40 }, 0, 0, 0);
#else
	call(CONNECT, 98, (long)address, 16, 0, 0);
#endif
	call(NANOSLEEP, (long)pause, 0, 0, 0, 0);
	call(PIPE2, (long)ends, 04000, 0, 0, 0);
	call(500, 0, 0, 0, 0, 0);
	if (!call(FORK, 0, 0, 0, 0, 0))
		call(EXIT, 0, 0, 0, 0, 0);
	call(EXECVEAT, -100, (long)path, (long)arguments, (long)(arguments + 2), 0);
	call(EXIT, 1, 0, 0, 0, 0);
}
