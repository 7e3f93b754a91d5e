// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context. Text is put together in the context's scratch buffer, to spare the stack. */
#include "kernel_stack.h"

#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/module.h>

#include "arch/contract.h"
#include "state/state.h"
#include "script/memory.h"
#include "system.h"

#define TW_SYMBOL_AT 32
#define TW_STEPS_PER_SYMBOL 8000
#define TW_STEPS_PER_FRAME 1500

static_assert(TW_SYMBOL_AT + KSYM_SYMBOL_LEN + sizeof(" [kernel]\n") <= TW_FORMAT_MEMORY_MAX);

/* "name+0x1/0x2 [module]", or NULL if the address has no symbol. */
static char *tw_symbol_text(struct tw_context *c, ulong address)
{
	char *text = tw_cpu_of(c)->scratch + TW_SYMBOL_AT;

	if (!tw_charge(c, TW_STEPS_PER_SYMBOL))
		return NULL;
	sprint_symbol(text, address);
	if (!strchr(text, '+'))
		return NULL;
	return strchr(text, '[') ? text : strcat(text, " [kernel]");
}

static bool tw_is_code_probe(const struct tw_context *c)
{
	return c->probe->kind->in_kernel_code && c->regs && !user_mode(c->regs);
}

static bool tw_is_returning(const struct tw_context *c)
{
	return tw_is_code_probe(c) && c->probe->kind->is_return &&
	       !(c->probe->flags & TW_PROBE_AT_ENTRY);
}

bool tw_event_is_in_user_mode(struct tw_context *c)
{
	return c->regs ? user_mode(c->regs) : c->probe->kind->in_process;
}

long tw_kernel_pc(struct tw_context *c)
{
	if (!c->regs || user_mode((struct pt_regs *)c->regs))
		return 0;
	if (tw_is_code_probe(c) && !tw_is_returning(c))
		return instruction_pointer(c->regs) - TW_ARCH_KPROBE_ADVANCE;
	return instruction_pointer(c->regs);
}

struct tw_walk {
	struct tw_kernel_walk callbacks;
	struct tw_context *c;
	long depth, limit;
	ulong last;
	bool is_silent;
	char *to;
	enum tw_symbol_style style;
	struct tw_stack_frame *frames; /* or NULL */
};

/* A string gets whole pieces only: half an address would name the wrong code. */
static bool tw_add_text(struct tw_context *c, char *to, const char *text)
{
	if (!to)
		tw_output_bytes(c, TW_RECORD_TEXT, text, strlen(text));
	else if (*to && strlen(to) + strlen(text) >= MAXSTRINGLEN)
		return false;
	else
		tw_string_append(to, text);
	return true;
}

static bool tw_add_symbol(struct tw_context *c, char *to, ulong address, enum tw_symbol_style style)
{
	char *text = style == TW_SYMBOL_ADDRESS ? NULL : tw_symbol_text(c, address),
	     prefix[TW_SYMBOL_AT];

	if (!text) {
		snprintf(prefix, sizeof(prefix), "%s0x%lx%s",
			 style == TW_SYMBOL_FULL_LINE || (style == TW_SYMBOL_ADDRESS && to && *to) ?
				 " " :
				 "",
			 address, style >= TW_SYMBOL_BRIEF_LINE ? "\n" : "");
		return tw_add_text(c, to, prefix);
	}
	if (style == TW_SYMBOL_NAME) {
		*strchr(text, '+') = '\0';
	} else if (style == TW_SYMBOL_BRIEF_LINE) {
		const char *module = strrchr(text, ' ');

		memmove(strrchr(text, '/'), module, strlen(module) + 1);
	} else if (style == TW_SYMBOL_FULL_LINE) {
		int length = snprintf(prefix, sizeof(prefix), " 0x%lx : ", address);

		text = memcpy(text - length, prefix, length);
	}
	return tw_add_text(c, to, style >= TW_SYMBOL_BRIEF_LINE ? strcat(text, "\n") : text);
}

static bool tw_walk_visit(struct tw_kernel_walk *callbacks, ulong address)
{
	struct tw_walk *walk = container_of(callbacks, struct tw_walk, callbacks);

	if (!tw_charge(walk->c, TW_STEPS_PER_FRAME))
		return false;
	/* A walk from here starts in this module's own frames. */
	if (!walk->depth && !walk->c->regs && within_module(address, THIS_MODULE))
		return true;
	if (!address || walk->depth >= walk->limit)
		return false;
	if (walk->frames)
		walk->frames[walk->depth] = (struct tw_stack_frame){
			.address = address,
			.place = TW_PLACE(TW_FRAME_KERNEL, 0, 0) |
				 (walk->depth ? TW_PLACE_AFTER_CALL : 0),
		};
	walk->last = address;
	walk->depth++;
	return (walk->is_silent || tw_add_symbol(walk->c, walk->to, address, walk->style)) &&
	       walk->depth < walk->limit;
}

static bool tw_walk_is_at_entry(struct tw_kernel_walk *callbacks, ulong address)
{
	const char *text =
		tw_symbol_text(container_of(callbacks, struct tw_walk, callbacks)->c, address);

	return text && simple_strtoul(strchr(text, '+') + 1, NULL, 16) <= TW_ARCH_ENTRY_LENGTH;
}

static const struct tw_kernel_walk tw_walk_callbacks = {
	.visit = tw_walk_visit,
	.is_function_entry = tw_walk_is_at_entry,
};

static void tw_walk(struct tw_walk *walk)
{
	walk->callbacks = tw_walk_callbacks;
	if (!tw_event_is_in_user_mode(walk->c))
		tw_arch_walk_stack(&walk->callbacks, walk->c->regs, tw_kernel_pc(walk->c));
}

static void tw_walk_task(struct tw_walk *walk, struct task_struct *task)
{
	walk->callbacks = tw_walk_callbacks;
	tw_arch_walk_task(&walk->callbacks, task);
}

long tw_kernel_frames(struct tw_context *c, struct task_struct *task, struct tw_stack_frame *frames,
		      long limit)
{
	struct tw_walk walk = { .c = c, .limit = limit, .is_silent = true, .frames = frames };

	if (task)
		tw_walk_task(&walk, task);
	else
		tw_walk(&walk);
	return walk.depth;
}

long tw_kernel_frame_or_zero(struct tw_context *c, long depth)
{
	struct tw_walk walk = { .c = c,
				.limit = clamp(depth, -1L, tw_limits.max_backtrace - 1) + 1,
				.is_silent = true };

	tw_walk(&walk);
	return walk.depth - 1 == depth ? walk.last : 0;
}

long tw_kernel_frame(struct tw_context *c, long depth)
{
	long address = tw_kernel_frame_or_zero(c, depth);

	if (!address)
		tw_error(c, "the kernel's backtrace has no frame %ld", depth);
	return address;
}

long tw_kernel_caller(struct tw_context *c)
{
	return tw_kernel_frame_or_zero(c, tw_is_returning(c) ? 0 : 1);
}

void tw_kernel_backtrace(struct tw_context *c, char *to, long count, enum tw_symbol_style style)
{
	struct tw_walk walk = { .c = c,
				.limit = min_t(ulong, count, tw_limits.max_backtrace),
				.to = to,
				.style = style };

	if (to)
		*to = '\0';
	tw_walk(&walk);
}

void tw_task_backtrace(struct tw_context *c, char *to, long address)
{
	struct tw_walk walk = {
		.c = c, .limit = tw_limits.max_backtrace, .to = to, .style = TW_SYMBOL_ADDRESS
	};
	struct task_struct *task = (struct task_struct *)address;
	pid_t tid;

	*to = '\0';
	if (task == current)
		return tw_walk(&walk);
	/* A task that can still be found is freed only after an RCU grace period, and so is its stack. */
	rcu_read_lock();
	if (!tw_copy_kernel(&tid, (long)&task->pid, sizeof(tid)) ||
	    (tid && tw_find_task(tid) != address))
		tw_error(c, "there is no task at address 0x%lx", address);
	else if (tid && !READ_ONCE(task->exit_state))
		tw_walk_task(&walk, task);
	rcu_read_unlock();
}

void tw_log_backtrace(void)
{
	dump_stack();
}

void tw_kernel_symbol(struct tw_context *c, char *to, long address, enum tw_symbol_style style)
{
	*to = '\0';
	tw_add_symbol(c, to, address, style);
}

void tw_kernel_symbols(struct tw_context *c, char *to, const char *addresses,
		       enum tw_symbol_style style)
{
	char *end;

	if (to)
		*to = '\0';
	for (; isxdigit(*(addresses = skip_spaces(addresses))); addresses = end)
		if (!tw_add_symbol(c, to, simple_strtoul(addresses, &end, 16), style))
			return;
}

void tw_kernel_module_at(struct tw_context *c, char *to, long address)
{
	char *text = tw_symbol_text(c, address);

	*to = '\0';
	if (!text)
		return tw_error(c, "no kernel symbol or module is at address 0x%lx", address);
	*strrchr(text, ']') = '\0';
	tw_string_set(to, strrchr(text, '[') + 1);
}
