// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context. Text is put together in the context's scratch buffer, to spare the stack. */
#include "kernel_stack.h"

#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "compat/kernel.h"
#include "state/state.h"
#include "script/memory.h"
#include "system.h"

/* What a landing pad and a breakpoint can add to the address of a function's entry. */
#define TW_ENTRY_SLACK (IS_ENABLED(CONFIG_X86) ? 5 : 0)
#define TW_SYMBOL_AT 32

static_assert(TW_SYMBOL_AT + KSYM_SYMBOL_LEN + sizeof(" [kernel]\n") <= TW_FORMAT_MEMORY_MAX);

/* "name+0x1/0x2 [module]", or NULL if the address has no symbol. */
static char *tw_symbol_text(struct tw_context *c, ulong address)
{
	char *text = tw_cpu_of(c)->scratch + TW_SYMBOL_AT;

	sprint_symbol(text, address);
	if (!strchr(text, '+'))
		return NULL;
	return strchr(text, '[') ? text : strcat(text, " [kernel]");
}

static bool tw_is_function_entry(struct tw_context *c, ulong address)
{
	const char *text = tw_symbol_text(c, address);

	return text && simple_strtoul(strchr(text, '+') + 1, NULL, 16) <= TW_ENTRY_SLACK;
}

static bool tw_is_code_probe(const struct tw_context *c)
{
	const char *point = c->probe->point;

	return c->regs && !user_mode((struct pt_regs *)c->regs) &&
	       (str_has_prefix(point, "kernel.function(") ||
		str_has_prefix(point, "kernel.statement(") || str_has_prefix(point, "module(") ||
		str_has_prefix(point, "kprobe."));
}

/* A return probe also runs at the function's entry, for its @entry values. */
static bool tw_is_returning(struct tw_context *c)
{
	return tw_is_code_probe(c) &&
	       strstr(strrchr(c->probe->point, '"') ?: c->probe->point, ".return") &&
	       !tw_is_function_entry(c, instruction_pointer(c->regs));
}

bool tw_event_is_in_user_mode(struct tw_context *c)
{
	return c->regs ? user_mode((struct pt_regs *)c->regs) :
			 str_has_prefix(c->probe->point, "process");
}

long tw_kernel_pc(struct tw_context *c)
{
	if (!c->regs || user_mode((struct pt_regs *)c->regs))
		return 0;
	/* x86's kprobes report the byte after their breakpoint. */
	return instruction_pointer(c->regs) -
	       (IS_ENABLED(CONFIG_X86) && tw_is_code_probe(c) && !tw_is_returning(c));
}

struct tw_walk {
	struct tw_context *c;
	long depth, limit;
	ulong last;
	bool is_silent;
	char *to;
	enum tw_symbol_style style;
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

/* Returns whether to go on. */
static bool tw_walk_visit(struct tw_walk *walk, ulong address)
{
	/* A walk from here starts in this module's own frames. */
	if (!walk->depth && !walk->c->regs && within_module(address, THIS_MODULE))
		return true;
	if (!address || walk->depth >= walk->limit)
		return false;
	walk->last = address;
	walk->depth++;
	return (walk->is_silent || tw_add_symbol(walk->c, walk->to, address, walk->style)) &&
	       walk->depth < walk->limit;
}

#ifdef CONFIG_X86

/* The kernel's unwinder sees through the return addresses that return probes have replaced. */
static void tw_walk_stack(struct tw_walk *walk)
{
	struct pt_regs *given = walk->c->regs, regs;
	struct unwind_state state;

	if (given) {
		regs = *given;
		regs.ip = tw_kernel_pc(walk->c);
		if (!tw_walk_visit(walk, regs.ip))
			return;
	}
	for (unwind_start(&state, current, given ? &regs : NULL, NULL);
	     !unwind_done(&state) && tw_walk_visit(walk, unwind_get_return_address(&state));)
		unwind_next_frame(&state);
}

/* The kernel's unwinder gives nothing for a task that is running on another CPU. */
static void tw_walk_task(struct tw_walk *walk, struct task_struct *task)
{
	struct unwind_state state;

	for (unwind_start(&state, task, NULL, NULL);
	     !unwind_done(&state) && tw_walk_visit(walk, unwind_get_return_address(&state));)
		unwind_next_frame(&state);
}

#else

#define TW_FRAMES_AT_ONCE 24
#define TW_FRAMES_MAX 512

/* As it was before any return probe replaced it, and without its pointer authentication code. */
static ulong tw_link_register(struct pt_regs *regs)
{
	ulong address = procedure_link_pointer(regs);
#if defined(CONFIG_KRETPROBES) && !defined(CONFIG_KRETPROBE_ON_RETHOOK)
	struct kretprobe_instance *instance;

	llist_for_each_entry(instance, current->kretprobe_instances.first, llist)
	{
		if ((ulong)instance->fp != frame_pointer(regs))
			break;
		address = (ulong)instance->ret_addr;
	}
#endif
	return address | -(1UL << VA_BITS_MIN);
}

/* No exported unwinder starts from registers, so walk from here until their place comes by. */
static void tw_walk_stack(struct tw_walk *walk)
{
	struct tw_context *c = walk->c;
	struct pt_regs *regs = c->regs;
	ulong frames[TW_FRAMES_AT_ONCE], start = tw_kernel_pc(c);
	unsigned int count = TW_FRAMES_AT_ONCE;
	bool started = !regs;

	for (unsigned int skip = 0; count == TW_FRAMES_AT_ONCE && skip < TW_FRAMES_MAX;
	     skip += count) {
		count = stack_trace_save(frames, TW_FRAMES_AT_ONCE, skip);
		for (unsigned int i = 0; i < count; i++) {
			bool is_start = !started && frames[i] == start;

			started |= is_start;
			if (started && !tw_walk_visit(walk, frames[i]))
				return;
			/* At its entry, a function has not yet put its return address in a frame. */
			if (is_start && tw_is_function_entry(c, start) &&
			    !tw_walk_visit(walk, tw_link_register(regs)))
				return;
		}
	}
	if (!started)
		tw_walk_visit(walk, start);
}

static void tw_walk_task(struct tw_walk *walk, struct task_struct *task)
{
#ifdef TW_EXPORTED_stack_trace_save_tsk
	ulong frames[TW_FRAMES_AT_ONCE];
	unsigned int count = stack_trace_save_tsk(task, frames, TW_FRAMES_AT_ONCE, 0);

	for (unsigned int i = 0; i < count && tw_walk_visit(walk, frames[i]); i++)
		continue;
#else
	tw_error(walk->c, "this kernel does not let a module walk another task's stack");
#endif
}

#endif

static void tw_walk(struct tw_walk *walk)
{
	if (!tw_event_is_in_user_mode(walk->c))
		tw_walk_stack(walk);
}

long tw_kernel_frame_or_zero(struct tw_context *c, long depth)
{
	struct tw_walk walk = { c, .limit = clamp(depth, -1L, tw_limits.max_backtrace - 1) + 1,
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
	struct tw_walk walk = { c, .limit = min_t(ulong, count, tw_limits.max_backtrace), .to = to,
				.style = style };

	if (to)
		*to = '\0';
	tw_walk(&walk);
}

void tw_task_backtrace(struct tw_context *c, char *to, long address)
{
	struct tw_walk walk = { c, .limit = tw_limits.max_backtrace, .to = to,
				.style = TW_SYMBOL_ADDRESS };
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
