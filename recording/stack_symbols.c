// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/stack_symbols.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/file.h"

#define PROCESSES_KEPT 16
/* Further than this from a symbol, an address is in code that has none. */
#define FUNCTION_SIZE_MAX (256 << 10)

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* "[NAME]", or NULL */
	bool is_code;
};

struct stack_symbols {
	struct arena arena;
	struct strbuf kallsyms;
	struct VEC_OF(struct symbol) kernel;
	struct process_symbols {
		unsigned id;
		Dwfl *files;
	} processes[PROCESSES_KEPT];
};

bool stack_next_address(const char **text, uint64_t *address)
{
	while (*(*text += strspn(*text, " \n;"))) {
		const char *word = *text;
		char *end;

		*text += strcspn(word, " \n;");
		*address = strtoull(word, &end, 16);
		if (starts_with(word, "0x") && end == *text)
			return true;
	}
	return false;
}

const char *stack_symbol_key(char key[STACK_KEY_SIZE], unsigned process, uint64_t address)
{
	snprintf(key, STACK_KEY_SIZE, "%u %" PRIx64, process, address);
	return key;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	/* Of several names for one place, the kernel takes the first that it lists. */
	if (a->address == b->address)
		return (a->name < b->name) - (a->name > b->name);
	return (a->address > b->address) - (a->address < b->address);
}

struct stack_symbols *stack_symbols_open(void)
{
	struct stack_symbols *symbols = xcalloc(1, sizeof(*symbols));
	char *rest, *line, *end;

	if (!file_read("/proc/kallsyms", &symbols->kallsyms))
		complain("cannot read /proc/kallsyms, so kernel stacks will have no names");
	for (rest = symbols->kallsyms.data; (line = strsep(&rest, "\n"));) {
		uint64_t address = strtoull(line, &end, 16);
		struct symbol symbol = { .address = address };

		if (!address || strlen(end) <= 3)
			continue;
		symbol.is_code = strchr("tTwW", end[1]);
		end += 3;
		symbol.name = strsep(&end, "\t");
		symbol.module = end;
		vec_push(&symbols->arena, &symbols->kernel, symbol);
	}
	if (symbols->kernel.count)
		qsort(symbols->kernel.items, symbols->kernel.count, sizeof(struct symbol),
		      compare_symbols);
	return symbols;
}

static const struct symbol *find_in_kernel(const struct stack_symbols *symbols, uint64_t address)
{
	const struct symbol *items = symbols->kernel.items;
	unsigned low = 0, high = symbols->kernel.count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - items[low - 1].address < FUNCTION_SIZE_MAX ? &items[low - 1] : NULL;
}

const char *stack_symbols_place(const struct stack_symbols *symbols, struct arena *arena,
				uint64_t address)
{
	const struct symbol *symbol = find_in_kernel(symbols, address);

	if (!symbol || symbol == &vec_last(&symbols->kernel))
		return NULL;
	return arena_printf(arena, "%s+0x%" PRIx64 "/0x%" PRIx64 "%s%s", symbol->name,
			    address - symbol->address, symbol[1].address - symbol->address,
			    symbol->module ? " " : "", symbol->module ?: "");
}

/* The files' own symbol tables are enough, and the relay must not wait for a server. */
static int find_no_debuginfo(Dwfl_Module *module UNUSED, void **data UNUSED,
			     const char *name UNUSED, Dwarf_Addr base UNUSED,
			     const char *file UNUSED, const char *link UNUSED, GElf_Word crc UNUSED,
			     char **found UNUSED)
{
	return -1;
}

static const char *find_in_process(struct process_symbols *process, unsigned id, uint64_t address)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
						  .find_debuginfo = find_no_debuginfo };
	Dwfl_Module *module = process->id == id && process->files ?
				      dwfl_addrmodule(process->files, address) :
				      NULL;

	/* It may have mapped more since it was last looked at. */
	if (!module) {
		Dwfl *files = dwfl_begin(&callbacks);

		if (!files || dwfl_linux_proc_report(files, (pid_t)id) ||
		    dwfl_report_end(files, NULL, NULL)) {
			dwfl_end(files);
			return NULL;
		}
		dwfl_end(process->files);
		*process = (struct process_symbols){ id, files };
		module = dwfl_addrmodule(files, address);
	}
	return module ? dwfl_module_addrname(module, address) : NULL;
}

const char *stack_symbols_find(struct stack_symbols *symbols, unsigned process, uint64_t address)
{
	const struct symbol *symbol = process ? NULL : find_in_kernel(symbols, address);

	if (!process)
		return symbol && symbol->is_code ? symbol->name : NULL;
	return find_in_process(&symbols->processes[process % PROCESSES_KEPT], process, address);
}

void stack_symbols_close(struct stack_symbols *symbols)
{
	if (!symbols)
		return;
	for (int i = 0; i < PROCESSES_KEPT; i++)
		dwfl_end(symbols->processes[i].files);
	strbuf_deinit(&symbols->kallsyms);
	arena_deinit(&symbols->arena);
	free(symbols);
}
