// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The list of modules and their symbol tables are read as the kernel's own oops code reads them:
 * with preemption off and no lock.
 */
#include "module_symbol.h"

#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/rculist.h>

#include "compat/kernel.h"

#define TW_HINT_BITS 6
#define TW_BUILD_ID_MAX 32

/* Where a search for a string last ended. Any CPU may write one, so each is checked before use. */
static unsigned int tw_module_hints[2][1 << TW_HINT_BITS];

struct module *tw_module_find(const char *name)
{
	struct module *module;

	/* The list's head is not exported. It is the one entry that does not point to itself. */
	list_for_each_entry_rcu(module, &THIS_MODULE->list, list, true)
		if (READ_ONCE_NOCHECK(module->mkobj.mod) == module &&
		    module->state != MODULE_STATE_UNFORMED && !strcmp(module->name, name))
			return module;
	return NULL;
}

/* The search crosses the gaps between a module's constants, which KASAN guards. */
static __no_sanitize_address bool tw_constants_start_with(const u8 *constants, const u8 *wanted,
							  size_t length)
{
	while (length && *constants++ == *wanted++)
		length--;
	return !length;
}

/* The note is among the read-only data. */
bool tw_module_has_build_id(struct module *module, const char *build_id)
{
	unsigned int *hint = &tw_module_hints[0][hash_ptr(module, TW_HINT_BITS)];
	size_t size, length = min_t(size_t, strlen(build_id) / 2, TW_BUILD_ID_MAX),
		     at = READ_ONCE(*hint);
	const u8 *constants = tw_module_constants(module, &size);
	u8 note[sizeof("GNU") + TW_BUILD_ID_MAX] = "GNU";

	if (!length || hex2bin(note + sizeof("GNU"), build_id, length))
		return !length;
	length += sizeof("GNU");
	if (at + length <= size && tw_constants_start_with(constants + at, note, length))
		return true;
	for (at = 0; at + length <= size; at += 4) {
		if (tw_constants_start_with(constants + at, note, length)) {
			WRITE_ONCE(*hint, at);
			return true;
		}
	}
	return false;
}

/* Start-up code is not counted, since its symbols go with it. */
static unsigned long tw_module_namesake(struct module *module, const char *name, size_t length,
					unsigned long before)
{
	const struct mod_kallsyms *table = rcu_dereference_sched(module->kallsyms);

	for (unsigned int i = 0; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		const char *text = table->strtab + symbol->st_name;

		if (symbol->st_shndx != SHN_UNDEF && !strncmp(text, name, length) &&
		    !text[length] && !within_module_init(symbol->st_value, module) && !before--)
			return symbol->st_value;
	}
	return 0;
}

/* "f#1" is the second symbol that is named f. */
unsigned long tw_module_symbol(struct module *module, const char *name)
{
	const struct mod_kallsyms *table = rcu_dereference_sched(module->kallsyms);
	unsigned int *hint = &tw_module_hints[1][hash_ptr(name, TW_HINT_BITS)],
		     start = READ_ONCE(*hint);
	const char *mark = strchr(name, '#');

	if (mark)
		return tw_module_namesake(module, name, mark - name,
					  simple_strtoul(mark + 1, NULL, 10));
	for (unsigned int i = 0; i < table->num_symtab; i++) {
		unsigned int at = (start + i) % table->num_symtab;
		const Elf_Sym *symbol = &table->symtab[at];

		if (symbol->st_shndx != SHN_UNDEF &&
		    !strcmp(table->strtab + symbol->st_name, name)) {
			WRITE_ONCE(*hint, at);
			return symbol->st_value;
		}
	}
	return 0;
}

long tw_module_address(struct tw_context *c, const char *name, const char *build_id,
		       const char *symbol)
{
	unsigned long address = 0;
	struct module *module;

	rcu_read_lock_sched_notrace();
	module = tw_module_find(name);
	if (!module)
		tw_error(c, "module %s is not loaded", name);
	else if (!tw_module_has_build_id(module, build_id))
		tw_error(c, "the loaded module %s is not the build that this script was made for",
			 name);
	else if (!(address = tw_module_symbol(module, symbol)))
		tw_error(c, "the kernel does not keep the address of %s in module %s", symbol,
			 name);
	rcu_read_unlock_sched_notrace();
	return (long)address;
}
