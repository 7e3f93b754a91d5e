/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The part of ../abi.h, under the same rules, by which staprun tells a module about user files.
 * A module that has no use for a request answers ENOTTY.
 */
#ifndef TW_SHARED_USER_ABI_H
#define TW_SHARED_USER_ABI_H

#define TW_USER_PATH_SIZE 512
#define TW_USER_FILES_MAX 8192
#define TW_USER_TABLES_MB 512 /* in all, unless STP_MAXMEMORY is set */
#define TW_USER_ADDRESS_BITS 17 /* of the number of addresses that can be named later */

struct tw_user_status {
	unsigned long long wants_lines;
	unsigned long long early_stacks; /* cut short because a table had not yet come */
	unsigned long long locked_stacks; /* cut short because the memory map was being changed */
	unsigned long long forgotten_addresses;
	unsigned long long refused_files; /* times that TW_USER_FILES_MAX was in the way */
};

/* Has the module ask for the code that a process maps: all of it, or that at an address. */
struct tw_user_scan {
	long long pid;
	unsigned long long address;
};

/* A file whose tables the module lacks. */
struct tw_user_wanted {
	long long wait; /* in: until there is one, or TW_IOC_USER_FINISH; else ENOENT at once */
	long long number;
	long long fd; /* newly opened; or one of the two below */
	long long pid; /* of a process that mapped it */
	char path[TW_USER_PATH_SIZE]; /* as that process knows it */
};

enum { TW_WANTED_VDSO = -1, TW_WANTED_GENERATED = -2 /* the path is that of its perf map */ };

struct tw_user_load {
	long long number;
	unsigned long long tables,
		size; /* the address of a struct tw_user_tables; or 0, for none */
};

#define TW_IOC_USER_STATUS _IOR('t', 0xd0, struct tw_user_status)
#define TW_IOC_USER_SCAN _IOW('t', 0xd1, struct tw_user_scan)
#define TW_IOC_USER_NEXT _IOWR('t', 0xd3, struct tw_user_wanted)
#define TW_IOC_USER_LOAD _IOW('t', 0xd4, struct tw_user_load)
#define TW_IOC_USER_FINISH _IO('t', 0xd5) /* no more tables will come */
#define TW_IOC_USER_NAMESPACES _IO('t', 0xd6) /* takes the process whose namespaces ns_* use */
/* Requests from 0xd7 on are in shared/stack_abi.h. 0xd2 is not used again. */

/*
 * Rules, symbols and lines follow in that order, each sorted by its first member, an offset in the
 * file. Then come NUL-terminated names, of which the first is the file's path, and the
 * second its build id in hexadecimal, or empty.
 */
struct tw_user_tables {
	unsigned int rule_count, symbol_count, line_count, names_size;
};

enum {
	TW_RULE_KNOWN = 1,
	TW_RULE_OUTERMOST = 2,
	TW_RULE_SIGNAL = 4, /* the caller was interrupted, and did not call */
	TW_RULE_INDIRECT = 8, /* the frame's address is stored at base + offset */
	TW_RULE_PLT = 16, /* a word more in the last 5 bytes of each 16 */
	TW_RULE_FROM_BASE = 32, /* << a saved register's index: it is relative to the base */
};

/* The return address, the frame pointer, and one more register that may be a frame's base. */
enum { TW_SAVED_RETURN, TW_SAVED_FRAME, TW_SAVED_SPARE, TW_SAVED_COUNT };

/* How to find the caller, from here up to the next rule. */
struct tw_user_rule {
	unsigned int start;
	int offset; /* of the frame's address (DWARF's CFA) from the base */
	short saved[TW_SAVED_COUNT]; /* from the frame's address; 0: still in its register */
	unsigned char base; /* a register, by its DWARF number in 64-bit code */
	unsigned char flags;
};

struct tw_user_symbol {
	unsigned int start, size, name;
};

struct tw_user_line {
	unsigned int start, line, name; /* line 0: none, up to the next */
};

#endif
