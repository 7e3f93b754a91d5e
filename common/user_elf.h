/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program or library, with the separate debug file that goes with it. Addresses are as linked. */
#ifndef TW_COMMON_USER_ELF_H
#define TW_COMMON_USER_ELF_H

#include <elfutils/libdwfl.h>

#include "common/vec.h"

struct user_symbol {
	const char *name;
	uint64_t address, size;
	unsigned char type, binding; /* STT_ and STB_ */
};

struct user_symbols VEC_OF(struct user_symbol);

struct user_elf {
	struct arena *arena;
	const char *path;
	char *debug_path;
	Dwfl_Callbacks callbacks;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Ehdr header;
	GElf_Addr bias; /* of libdwfl's addresses */
	struct VEC_OF(GElf_Phdr) segments;
	struct user_symbols symbols;
	bool has_read_symbols;
};

/*
 * Takes over @fd. Debug files are looked for under @root ("" for our own) too. Returns NULL, or
 * why it cannot be read; user_elf_close() is needed in either case.
 */
const char *user_elf_open(struct user_elf *file, struct arena *arena, int fd, const char *path,
			  const char *root);
void user_elf_close(struct user_elf *file);

/* Defined functions and objects, by address; of those at one address, the best known name first. */
const struct user_symbols *user_elf_symbols(struct user_elf *file);

/* The first of the symbols at the last address at or before @address; or NULL. */
const struct user_symbol *user_elf_symbol_before(struct user_elf *file, uint64_t address);

/* The function that has @address; or NULL. */
const struct user_symbol *user_elf_function_at(struct user_elf *file, uint64_t address);

#define user_elf_for_each_symbol_at(symbol, file, wanted)                                    \
	for (const struct user_symbol *symbol = user_elf_symbol_before(file, wanted);        \
	     symbol && symbol <= &vec_last(&(file)->symbols) && symbol->address == (wanted); \
	     symbol++)

/* Finds where the only thread-local variable of that name is in its file's block of those. */
bool user_elf_thread_symbol(Dwfl_Module *module, const char *name, uint64_t *offset);

/* False if no byte of the file is loaded there. */
bool user_elf_offset(const struct user_elf *file, uint64_t address, uint64_t *offset);
bool user_elf_address(const struct user_elf *file, uint64_t offset, uint64_t *address);
bool user_elf_is_code(const struct user_elf *file, uint64_t address);

/* What the file has for @address, and in *room how much more of its segment; or NULL. */
const unsigned char *user_elf_bytes(const struct user_elf *file, uint64_t address, uint64_t *room);

/* "" if no section is loaded there. */
const char *user_elf_section_at(const struct user_elf *file, uint64_t address);

/* The first segment of @type, such as PT_TLS; or NULL. */
const GElf_Phdr *user_elf_segment(const struct user_elf *file, unsigned type);
Elf_Scn *user_elf_section(const struct user_elf *file, const char *name, GElf_Shdr *header);

/* The strings of the dynamic section's entries with @tag, such as DT_NEEDED. */
struct strings user_elf_dynamic_strings(const struct user_elf *file, int64_t tag);

/* Whether it is a program, as opposed to a library. */
bool user_elf_is_program(const struct user_elf *file);

/* In hexadecimal; "" if it has none. */
const char *user_elf_build_id(const struct user_elf *file);

/* The dynamic loader that it asks for, or NULL. */
const char *user_elf_interpreter(const struct user_elf *file);

#endif
