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

		if (address && strlen(end) > 3 && strchr("tTwW", end[1]))
			vec_push(&symbols->arena, &symbols->kernel,
				 (struct symbol){ address, strsep(&(char *){ end + 3 }, "\t") });
	}
	if (symbols->kernel.count)
		qsort(symbols->kernel.items, symbols->kernel.count, sizeof(struct symbol),
		      compare_symbols);
	return symbols;
}

static const char *find_in_kernel(const struct stack_symbols *symbols, uint64_t address)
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
	return low && address - items[low - 1].address < FUNCTION_SIZE_MAX ? items[low - 1].name :
									     NULL;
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
	if (!process)
		return find_in_kernel(symbols, address);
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
