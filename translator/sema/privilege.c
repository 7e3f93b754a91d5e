// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --privilege=stapusr: refuses what could show a script more than its user's own processes.
 * expand.c has its process probes pass over those of other users.
 */
#include "lower/provider.h"
#include "sema/passes.h"

/* Of the standard tapsets. */
static const char functions_for_anyone[] =
	"{abort,assert,error,exit,log,warn,system,target,is_myproc,randint,module_name,remote_{id,uri},"
	"p{p,n,nlabel,pfunc,robe_type},{ns_,}{pid,tid,ppid,pgrp,sid,uid,euid,gid,egid},{p,}execname,"
	"cpu,HZ,jiffies,get_cycles,gettimeofday_*,{cpu,local}_clock_*,ktime_get_ns,{tz_,}ctime,tz_{name,gmtoff},"
	"str{len,pos,tol,ingat,_replace,ing_quoted},substr,is{digit,instr},text_str{,n},tokenize,matched{,_str},ngroups,"
	"{hton,ntoh}{s,l,ll},{big,little}_endian?,ip_ntop,AF_INET{,6},errno_{str,p},return_str,signal_str,"
	"{msecs,usecs,nsecs,cputime,bytes,pages}_to_string,cputime_to_?secs,mem_page_size,fp_*,*_to_fp,"
	"ansi_*,{thread_,}indent{,_depth},*_stopwatch{,_*},user_mode,registers_valid}";
static const char functions_for_own_process[] =
	"{user_*,u{addr,backtrace,callers,modname,stack,sym*},{s,}print_u{backtrace*,stack,syms}}";

struct inspector {
	struct program *program;
	bool in_own_process;
};

static void refuse(struct inspector *inspector, const struct token *at, const char *what)
{
	diag_error(inspector->program->diag, at, "with --privilege=stapusr, a script cannot %s",
		   what);
}

static void need_own_process(struct inspector *inspector, const struct token *at)
{
	if (!inspector->in_own_process)
		refuse(inspector, at,
		       "look into a process from a timer, since it may be another user's");
}

static void inspect(struct inspector *inspector, struct node *node);

static void inspect_call(struct inspector *inspector, const struct node *call,
			 struct function *function)
{
	struct program *program = inspector->program;

	if (function->unit->source->kind != SOURCE_STANDARD) {
		if (function->visited == program->walk)
			return;
		function->visited = program->walk;
		inspect(inspector, function->body.code);
	} else if (pattern_matches(functions_for_anyone, function->name)) {
		return;
	} else if (pattern_matches(functions_for_own_process, function->name)) {
		need_own_process(inspector, call->token);
	} else {
		refuse(inspector, call->token,
		       arena_printf(program->arena, "call %s()", function->name));
	}
}

static bool prints_memory(const struct node *print)
{
	for (const char *at = print->text; (at = strchr(at, '%')); at += !!*at) {
		at += 1 + strspn(at + 1, "-+ #0123456789.*l");
		if (*at == 'm' || *at == 'M')
			return true;
	}
	return false;
}

static bool reads_kernel_memory(const struct node *node)
{
	return (node_reads_memory(node) && streq(node->text, "tw_read_kernel")) ||
	       (streq(node->text, "tw_show_string") && !vec_last(&node->list)->number);
}

static void inspect(struct inspector *inspector, struct node *node)
{
	if (node->kind == NODE_CALL) {
		vec_for_each(function, node->overloads)
			inspect_call(inspector, node, function);
	} else if (node->flags & PRINT_FORMATTED && prints_memory(node)) {
		refuse(inspector, node->token, "print memory with %m or %M");
	} else if (node->kind == NODE_INTRINSIC && reads_kernel_memory(node)) {
		refuse(inspector, node->token, "read the kernel's memory");
	} else if (node->kind == NODE_INTRINSIC ||
		   (node->kind == NODE_EMBEDDED && embedded_has_tag(node, "myproc-unprivileged"))) {
		need_own_process(inspector, node->token);
	} else if (node->kind == NODE_EMBEDDED && !embedded_has_tag(node, "unprivileged")) {
		refuse(inspector, node->token, "use C that is not tagged /* unprivileged */");
	}
	node_for_each_slot(slot, node)
		inspect(inspector, *slot);
}

static void inspect_handler(struct program *program, const struct handler *handler)
{
	const struct site *site = handler->attachments.items[0].site;
	struct inspector inspector = {
		.program = program,
		.in_own_process = site->kind.in_process || handler_is_exclusive(handler),
	};

	if (!handler->family->is_unprivileged)
		return refuse(&inspector, handler->chain.items[0]->token,
			      arena_printf(program->arena, "probe %s", site->point));
	program->walk++;
	inspect(&inspector, handler->body.code);
	if (!handler->entry.code)
		return;
	/* This code runs in every process, so it may only save values. */
	if (handler->entry.effects.visible)
		refuse(&inspector, handler->entry.code->token,
		       "print or change a global in @entry");
	inspect(&inspector, handler->entry.code);
}

void check_privilege(struct program *program)
{
	vec_for_each(handler, &program->handlers)
		if (handler->probe->unit->source->kind != SOURCE_STANDARD)
			inspect_handler(program, handler);
}
