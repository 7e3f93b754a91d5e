// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/feature_table.h"

const struct feature feature_table[] = {
	{ "FILE_USER_PATH", .header = "linux/fs.h", .statements = "file_user_path(NULL);" },
	{ "FTRACE_FILTER_IPS", .export = "ftrace_set_filter_ips" },
	{ "HRTIMER_SETUP", .export = "hrtimer_setup" },
	{ "INODE_CTIME", .header = "linux/fs.h", .structure = "inode", .member = "i_ctime" },
	{ "INODE_MTIME", .header = "linux/fs.h", .structure = "inode", .member = "i_mtime" },
	{ "KRETPROBE_FRAME", .header = "linux/kprobes.h", .structure = "kretprobe_instance",
	  .member = "fp" },
	{ "KRETPROBE_POOL", .header = "linux/kprobes.h", .structure = "kretprobe_holder",
	  .member = "pool" },
	{ "MODULE_MEM", .header = "linux/module.h", .structure = "module", .member = "mem" },
	{ "RETHOOK_POOL", .header = "linux/kprobes.h",
	  .statements = "objpool_pop(&((struct rethook *)NULL)->pool);" },
	{ "STACK_TRACE_SAVE_TSK", .export = "stack_trace_save_tsk" },
	{ "THREAD_FPU", .header = "linux/sched.h", .structure = "thread_struct", .member = "fpu" },
	{ "TRACE_PUTS", .export = "__trace_puts" },
	{ "UPROBE_FILTER_CONTEXT", .header = "linux/uprobes.h",
	  .statements = "(void)UPROBE_FILTER_REGISTER;" },
	{ "UPROBE_REGISTER_REFCTR", .export = "uprobe_register_refctr" },
	{ "UPROBE_UNREGISTER_NOSYNC", .export = "uprobe_unregister_nosync" },
	{},
};
