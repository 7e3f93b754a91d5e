/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One process with one mapped file, and the module that it talks to. */
#ifndef TW_TESTSUITE_FUZZ_SHIM_PROCESS_H
#define TW_TESTSUITE_FUZZ_SHIM_PROCESS_H

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "memory.h"
#include "shared/registers.h"

#define SHIM_PID 7
#define SHIM_DESCRIPTOR 3
#define SHIM_CODE_START 0x400000UL

struct inode {
	struct super_block {
		u32 s_dev;
	} * i_sb;
	u64 i_ino, i_generation, i_mode, i_ctime;
};

struct file {
	struct inode inode;
	long references;
};

enum { VM_EXEC = 1, VM_SHARED = 2, VM_WRITE = 4, VM_IO = 8, VM_PFNMAP = 16 };

struct vm_area_struct {
	unsigned long vm_start, vm_end, vm_pgoff, vm_flags;
	struct file *vm_file;
	struct mm_struct *vm_mm;
};

struct mm_struct {
	struct {
		void *vdso;
	} context;
	unsigned long exec_vm;
	int map_count, mmap_lock;
};

struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip, cs, flags, sp, ss;
};

struct return_instance {
	struct return_instance *next;
	unsigned long stack, orig_ret_vaddr;
};

enum { PF_IDLE = 1, PF_EXITING = 2, PF_KTHREAD = 4, PF_IO_WORKER = 8 };

enum { PIDTYPE_TGID };

struct pid {
	int level;
	struct {
		int nr;
	} numbers[1];
};

struct task_struct {
	int pid, tgid;
	char comm[16];
	struct mm_struct *mm;
	unsigned flags;
	void *stack;
	u64 self_exec_id;
	struct pid *thread_pid;
	struct uprobe_task {
		struct return_instance *return_instances;
	} * utask;
	struct signal_struct {
		struct {
			struct {
				unsigned long sig[1];
			} signal;
		} shared_pending;
		struct pid *pids[1];
	} signal[1];
};

static struct file shim_file = { { &(struct super_block){}, .i_mode = S_IFREG } };
static struct mm_struct shim_mm = { { (void *)(SHIM_CODE_START + PAGE_SIZE) }, .map_count = 2 };
static struct vm_area_struct shim_areas[] = {
	{ SHIM_CODE_START, SHIM_CODE_START + PAGE_SIZE, 0, VM_EXEC, &shim_file, &shim_mm },
	{ SHIM_CODE_START + PAGE_SIZE, SHIM_CODE_START + 2 * PAGE_SIZE, 0, VM_EXEC, NULL,
	  &shim_mm },
};
static struct task_struct shim_task = { SHIM_PID, SHIM_PID, "staprun", &shim_mm };
static struct pt_regs shim_regs = { .sp = SHIM_USER_START, .bp = SHIM_USER_START + 32 };
static u64 shim_clock;

#define THREAD_SIZE 16384
#define MAX_URETPROBE_DEPTH 64
#define current (&shim_task)
#define current_stack_pointer (THREAD_SIZE - 1UL)
#define task_pt_regs(task) (&shim_regs)
#define instruction_pointer(regs) ((regs)->ip)
#define user_stack_pointer(regs) ((regs)->sp)
#define ktime_get_mono_fast_ns() (shim_clock += 1000)
#define jiffies 0UL
#define time_after(a, b) ((a) > (b))
#undef sigmask
#define sigmask(signal) BIT((signal)-1)
#define capable(capability) true
#define find_vpid(pid) (pid)
#define pid_task(pid, type) ((pid) == SHIM_PID ? current : NULL)
#define get_task_mm(task) ((task)->mm)
#define mmgrab NOTHING
#define mmdrop NOTHING
#define mmget_not_zero(mm) true
#define mmput NOTHING
#define access_process_vm(task, address, to, size, flags) 0
#define KSYM_SYMBOL_LEN 1024
#define sprint_symbol_no_offset NOTHING

#define mmap_read_lock(mm) ((mm)->mmap_lock++)
#define mmap_read_lock_killable(mm) (mmap_read_lock(mm), 0)
#define mmap_read_unlock(mm) up_read_non_owner(&(mm)->mmap_lock)
#define down_read_trylock(lock) (++*(lock))
#define up_read_non_owner(lock) REQUIRE((*(lock))-- > 0)
#define rwsem_acquire_read NOTHING
#define rwsem_release NOTHING
#define vma_pages(area) (((area)->vm_end - (area)->vm_start) >> PAGE_SHIFT)
#define vm_insert_pages(area, start, pages, count) (!(pages)[*(count)-1])

static inline struct vm_area_struct *find_vma(struct mm_struct *mm, unsigned long address)
{
	for (size_t i = 0; i < ARRAY_SIZE(shim_areas); i++)
		if (address < shim_areas[i].vm_end)
			return &shim_areas[i];
	return NULL;
}

#define vma_lookup(mm, address) ((address) >= SHIM_CODE_START ? find_vma(mm, address) : NULL)

#define file_inode(file) (&(file)->inode)
#define get_file(file) ((file)->references++, (file))
#define fput(file) ((file)->references--)
#define dentry_open(path, flags, credentials) get_file(&shim_file)
#define get_unused_fd_flags(flags) SHIM_DESCRIPTOR
#define fd_install(fd, file) ((void)(fd), fput(file))
#define d_path(path, to, size) strcpy((to) + (size) - sizeof("/bin"), "/bin")

/* In place of runtime/arch and runtime/compat, which are about real kernels. */
#define TW_ARCH_CONTRACT_H
#define TW_ARCH_REGISTERS TW_X86_64_REGISTERS
#define TW_ARCH_CALL_PUSHES true
#define TW_ARCH_KNOWS_32_BIT true
#define TW_ARCH_DWARF_STACK TW_X86_64_DWARF(rsp)
#define TW_ARCH_DWARF_FRAME TW_X86_64_DWARF(rbp)
#define TW_ARCH_DWARF_SAVED TW_X86_64_SAVED
#define tw_arch_is_32_bit(regs) false
#define tw_arch_user_code_address(word) (word)
#define tw_arch_cycles() shim_clock
#define tw_arch_user_registers_are_saved(regs) true
#define TW_COMPAT_TRACEPOINTS_H
#define TW_CHECK_CALLBACK(tracepoint, callback)
#define tracepoint_synchronize_unregister NOTHING
#define TW_COMPAT_TASKS_H
#define tw_pin_to_cpu NOTHING
#define tw_unpin NOTHING
#define tw_area_at vma_lookup
#define TW_VM_USER_FAULTS 0
#define TW_COMPAT_IRQ_WORK_H
#define tw_irq_work_init(work, run, is_lazy) ((work)->func = (run))
#define tw_cgroup_get(descriptor) ((struct cgroup *)ERR_PTR(-EOPNOTSUPP))
#define tw_cgroup_put NOTHING
#define TW_COMPAT_FILES_H
#define TW_COMPAT_VDSO_H
#define tw_vdso32(mm, size) NULL
#define tw_file_in_memory(name, bytes, size) NULL
#define tw_inode_change_time(inode) ((inode)->i_ctime)

struct cpumask {
	char digit;
};

#define cpumask_parselist_user(from, size, mask) copy_from_user(mask, from, 1)
#define cpumask_empty(mask) (!(mask)->digit)
#define cpumask_test_cpu(cpu, mask) ((mask)->digit == '0')
#define cpumask_subset(mask, all) cpumask_test_cpu(0, mask)
#define cpumask_pr_args(mask) 1, NULL
#define task_under_cgroup_hierarchy(task, cgroup) true

struct poll_table_struct;

struct proc_ops {
	void *proc_open, *proc_release, *proc_ioctl, *proc_poll, *proc_mmap, *proc_lseek;
};

#define __poll_t unsigned
#define noop_llseek NULL
#define proc_create(name, mode, parent, operations) ((void *)(operations))
#define proc_remove NOTHING

struct module;

#define MODULE_NAME_LEN 56
#define THIS_MODULE (&(struct { const char *name; }){ "fuzz" })
#define try_module_get(module) true
#define module_put NOTHING
#define module_param(...)
#define module_init(...)
#define module_exit(...)
#define MODULE_DESCRIPTION(...)
#define MODULE_LICENSE(...)

#endif
