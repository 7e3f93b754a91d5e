/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a module's stack tokens stand for, and the names of frames. The relay's thread uses it. */
#ifndef TW_STAPRUN_USER_STACK_NAMES_H
#define TW_STAPRUN_USER_STACK_NAMES_H

#include <stdatomic.h>

#include "common/table.h"
#include "runtime/shared/user_abi.h"
#include "staprun/user/inlines.h"
#include "staprun/user/perf_map.h"

/* What is kept of a file that has DWARF, or of a process's generated code. */
struct code_source {
	struct arena arena;
	struct user_elf file;
	struct inlines inlines;
	struct perf_map *map; /* or NULL */
};

struct stack_names {
	int control;
	uint64_t token_prefix;
	struct arena arena;
	struct table frames; /* their names */
	double followed_at;
	void *answer;
	size_t answer_size;

	/* The table loader sets each once, and then leaves it alone. */
	struct code_source *_Atomic sources[TW_USER_FILES_MAX];
	atomic_uint map_count;
};

enum token_answer { TOKEN_IS_KNOWN, TOKEN_IS_LATE, TOKEN_IS_NONE };

/* NULL if the module stores no stacks. */
struct stack_names *stack_names_open(int control);
void stack_names_close(struct stack_names *names);

/* Any thread. It takes over @source, which is from xcalloc(). */
void stack_names_add_source(struct stack_names *names, unsigned number, struct code_source *source);
void code_source_free(struct code_source *source);

/* Now and then: reads what processes have added to their perf maps. */
void stack_names_follow(struct stack_names *names);

/* These add to @out. The first gives what @token stands for, and the second all its stack, folded. */
enum token_answer stack_names_text(struct stack_names *names, uint64_t token, bool wait,
				   struct strbuf *out);
enum token_answer stack_names_folded(struct stack_names *names, uint64_t token, bool wait,
				     struct strbuf *out);

/* Adds @text to @out with its tokens replaced, up to one that is late. Returns how much it took. */
size_t stack_names_expand(struct stack_names *names, const char *text, size_t length, bool wait,
			  struct strbuf *out);

/* The names, folded, at a user address that a stack has given; or NULL. */
const char *stack_names_at(struct stack_names *names, uint64_t address);

#endif
