/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Symbols of loaded modules. */
#ifndef TW_LIB_MODULE_SYMBOL_H
#define TW_LIB_MODULE_SYMBOL_H

#include "script/context.h"

struct module;

/* Preemption off, which keeps the module from being freed. NULL if it is not loaded. */
struct module *tw_module_find(const char *name);

/* The module must be held. @build_id is in hexadecimal; every module has an empty one. */
_Bool tw_module_has_build_id(struct module *module, const char *build_id);

/* Preemption off. 0 if the module has no such symbol, or has freed it after starting. */
unsigned long tw_module_symbol(struct module *module, const char *name);

/* In a handler. Raises an error unless that build of the module is loaded. */
long tw_module_address(struct tw_context *c, const char *module, const char *build_id,
		       const char *symbol);

#endif
