/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the translator knows about a processor architecture. Each has one file here, and nothing
 * outside this folder tests for one. doc/architecture.md has the checklist for a port.
 */
#ifndef TW_ARCH_ARCH_H
#define TW_ARCH_ARCH_H

#include "arch/instruction.h"
#include "common/user_elf.h"
#include "runtime/shared/registers.h"
#include "runtime/shared/stepping.h"

#define ARCH_ARGUMENT_REGISTERS_MAX 8

enum operand_kind { OPERAND_NUMBER, OPERAND_REGISTER, OPERAND_MEMORY };

/* A marker's operand: base + (index << shift) + sum, or what is at that address. */
struct marker_operand {
	enum operand_kind kind;
	const char *base, *index; /* registers' names, or NULL */
	const char *sum; /* numbers and symbols with + and - between them, or NULL */
	uint64_t sum_mask; /* 0: all of it counts */
	unsigned shift;
	bool index_is_32_bit, index_is_signed;
	bool from_thread_pointer;
};

/* A register, as an assembler names it. */
struct named_register {
	enum { REGISTER_NONE, REGISTER_GENERAL, REGISTER_FLOAT, REGISTER_ZERO } kind;
	unsigned
		position; /* the offset in struct pt_regs, or the floating-point register's index */
	bool is_second_byte;
};

struct plt_entry {
	const char *name;
	uint64_t address;
};

struct plt_entries VEC_OF(struct plt_entry);

/* The code of one ELF machine: the kernel's own, or that of the 32-bit programs which it runs. */
struct instruction_set {
	const struct arch *arch;
	unsigned machine; /* ELF's */
	unsigned word_size;

	/* The DWARF number of the first vector register that a probe can read, and how many there are. */
	unsigned first_float_register, float_register_count;

	/* Why uprobes cannot step the instruction, of which @code has TW_CODE_ROOM bytes; or NULL. */
	const char *(*instruction_refusal)(const unsigned char *code, uint64_t address);

	/* From @code, of as many bytes, into @found, which has its address and no register. False if it is none. */
	bool (*decode)(const unsigned char *code, struct instruction *found);

	/* Adds the entries of the procedure linkage table. NULL if their form is not known. */
	void (*read_plt)(const struct user_elf *file, struct plt_entries *entries);

	/* From the thread pointer to a program's own thread-local block. NULL if that is not known. */
	int64_t (*thread_block_offset)(uint64_t size, uint64_t alignment);

	/* The relocations by which a library finds its own block. */
	struct {
		unsigned distance, descriptor, module;
	} thread_relocations;

	unsigned pointer_relocation; /* in a kernel module */
	unsigned ifunc_relocation; /* it has the loader call a resolver */

	bool thread_variables_lack_locations; /* in DWARF */
};

/* Where a function's arguments and result are. Registers are offsets in struct pt_regs. */
struct convention {
	unsigned arguments[ARCH_ARGUMENT_REGISTERS_MAX];
	unsigned argument_count;
	unsigned results[2];
	unsigned stack;
	unsigned stack_arguments_offset; /* from the stack pointer, at the function's entry */
	bool large_result_is_argument; /* its address comes first, and is returned */
	bool copies_records_to_stack; /* those that do not fit in registers */
};

/* How QEMU runs a guest. */
struct emulation {
	const char *board;
	const char *cpu; /* without KVM */
	const char *
		quick_cpu; /* the same, less what is slow to emulate, where no instruction is counted */
	struct {
		const char *option, *cpu;
	} exception; /* a kernel with this option needs that CPU instead */
	const char *faulty_before_qemu_7; /* to add to the CPU there; or NULL */
	const char *kernel_arguments;
	const char *(*clock_arguments)(
		struct arena *arena); /* where its clock is the host's; or NULL */
	const char *kvm_flags
		[2]; /* /proc/cpuinfo has one of these if KVM works; none: it always does */
	bool counts_instructions; /* its PMU does, with -icount */
};

/* A column of runtime/shared/syscall_table.def. */
enum syscall_column {
	SYSCALLS_NONE,
	SYSCALLS_X86_64,
	SYSCALLS_ARM64,
	SYSCALLS_I386,
	SYSCALL_COLUMNS
};

struct arch {
	const char *name; /* as scripts test it */
	const char *machine; /* as uname and QEMU call it */
	const char *kbuild_name;
	const char *config_option;
	const char *built_image; /* in a kernel's build tree */
	const char *compiler_flags; /* for modules */
	/* The bytes at a kernel function's start that an old gcc leaves out of its DWARF. */
	int patch_area;

	const struct tw_register *registers; /* ends with an empty row */
	struct convention convention;
	const struct instruction_set *native, *compat; /* the second may be NULL */
	enum syscall_column syscalls, compat_syscalls;
	bool has_socketcall; /* and ipc(), in 32-bit programs */
	bool has_watchpoints; /* that a module can use */
	struct emulation emulation;

	/* Returns false if the operand's form is not known. */
	bool (*parse_operand)(struct arena *arena, const char *text,
			      struct marker_operand *operand);

	/* For the names in operands that are not in @registers. */
	struct named_register (*other_register)(struct arena *arena, const char *name);
};

/* Takes any of its names; NULL if it is not supported. */
const struct arch *arch_find(const char *name);
const struct arch *arch_at(size_t index);
const struct arch *arch_of_host(void);

/* NULL if no architecture has that ELF machine. */
const struct instruction_set *instruction_set_of(unsigned machine);

/* The offset in struct pt_regs of the register with this DWARF number; -1 if that does not hold it. */
int register_offset(const struct instruction_set *set, uint64_t number);

/* Looks only in arch->registers. */
struct named_register register_named(const struct arch *arch, const char *name);

#endif
