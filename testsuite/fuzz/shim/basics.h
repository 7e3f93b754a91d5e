/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's types, arithmetic, strings and synchronisation, for one thread on one CPU. */
#ifndef TW_TESTSUITE_FUZZ_SHIM_BASICS_H
#define TW_TESTSUITE_FUZZ_SHIM_BASICS_H

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "../target.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef unsigned long long u64;

#define __user
#define __init
#define __exit
#define __weak __attribute__((weak))
#define __printf PRINTF_LIKE
#define ____cacheline_aligned
#define noinline
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#define IS_ENABLED(option) (option)

#define U64_MAX UINT64_MAX
#define HZ 100
#define NSEC_PER_SEC 1000000000L
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL
#define BIT(number) (1UL << (number))
#define BIT_ULL BIT
#define ALIGN(value, unit) (((value) + (unit)-1) & ~((unit)-1))
#define IS_ALIGNED(value, unit) (!((value) % (unit)))
#define min MIN
#define max MAX
#define swap(a, b)                        \
	({                                \
		__typeof__(a) was_ = (a); \
		(a) = (b);                \
		(b) = was_;               \
	})
#define max3(a, b, c) MAX(MAX(a, b), c)
#define min_t(type, a, b) MIN((type)(a), (type)(b))
#define max_t(type, a, b) MAX((type)(a), (type)(b))
#define clamp_t(type, value, low, high) MIN(MAX((type)(value), (type)(low)), (type)(high))
#define round_down(value, unit) ((value) & ~((unit)-1))
#define DIV_ROUND_UP(value, unit) (((value) + (unit)-1) / (unit))
#define BUILD_BUG_ON(condition) _Static_assert(!(condition), #condition)
#define get_random_u32() 0
#define fls64(word) ((word) ? 64 - __builtin_clzl(word) : 0)
#define rol64(word, bits) ((word) << (bits) | (word) >> (64 - (bits)))
#define is_power_of_2(value) (__builtin_popcountl(value) == 1)
#define roundup_pow_of_two(value) BIT(fls64((value)-1))
#define hash_long(value, bits) ((value)*GOLDEN_RATIO_64 >> (64 - (bits)))
#define hash_32 hash_long
#define hash_64 hash_long
#define ilog2(value) (fls64(value) - 1)
#define sort(items, count, size, compare, swap) qsort(items, count, size, compare)

#define ERR_PTR(error) ((void *)(long)(error))
#define PTR_ERR(pointer) ((long)(pointer))
#define IS_ERR(pointer) ((unsigned long)(pointer) > -4096UL)

static inline size_t size_add(size_t a, size_t b)
{
	return __builtin_add_overflow(a, b, &a) ? SIZE_MAX : a;
}

static inline size_t size_mul(size_t a, size_t b)
{
	return __builtin_mul_overflow(a, b, &a) ? SIZE_MAX : a;
}

static inline int vscnprintf(char *to, size_t size, const char *format, va_list args)
{
	size_t length = vsnprintf(to, size, format, args);

	return size ? (int)MIN(length, size - 1) : 0;
}

static inline int scnprintf(char *to, size_t size, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(to, size, format, args);
	va_end(args);
	return length;
}

#define strscpy(to, from, size) scnprintf(to, size, "%s", from)
#define simple_strtoul strtoul
#define skip_spaces(text) ((text) + strspn(text, " \t\n\v\f\r"))
#define kbasename(path) ((const char *)basename(path))

/* Stands for a call whose only effects are on what is not modelled. */
#define NOTHING(...) ((void)0)

#define barrier NOTHING
#define cpu_relax NOTHING
#define READ_ONCE(place) (place)
#define WRITE_ONCE(place, value) ((place) = (value))
#define smp_load_acquire(place) (*(place))
#define smp_store_release(place, value) (*(place) = (value))
#define xchg(place, value) __atomic_exchange_n(place, value, __ATOMIC_RELAXED)
#define cmpxchg __sync_val_compare_and_swap
#define cmpxchg64 cmpxchg

typedef long atomic_t, atomic_long_t;

#define ATOMIC_INIT(value) (value)
#define atomic_read smp_load_acquire
#define atomic_read_acquire atomic_read
#define atomic_set smp_store_release
#define atomic_set_release atomic_set
#define atomic_xchg xchg
#define atomic_cmpxchg cmpxchg
#define atomic_inc(place) (++*(place))
#define atomic_inc_return atomic_inc
#define atomic_dec(place) (--*(place))
#define atomic_or(bits, place) (*(place) |= (bits))
#define atomic_fetch_or atomic_or
#define atomic_fetch_andnot(bits, place) (*(place) &= ~(bits))
#define atomic_long_read atomic_read
#define atomic_long_inc atomic_inc
#define atomic_long_inc_return atomic_inc
#define atomic_long_add(value, place) (*(place) += (value))

struct llist_node {
	struct llist_node *next;
};

struct llist_head {
	struct llist_node *first;
};

/* The node is first in what it links. */
#define llist_add(node, head) ((node)->next = (head)->first, (head)->first = (node))
#define llist_del_all(head) xchg(&(head)->first, NULL)
#define llist_for_each_entry_safe(item, after, list, member)                                   \
	for ((item) = (void *)(list); (item) && ((after) = (void *)(item)->member.next, true); \
	     (item) = (after))

struct mutex {
	int holders;
};

#define DEFINE_MUTEX(name) struct mutex name
#define mutex_lock(mutex) REQUIRE(!(mutex)->holders++)
#define mutex_unlock(mutex) REQUIRE(!--(mutex)->holders)

#define nr_cpu_ids 1U
#define __percpu
#define TICK_NSEC 4000000
#define alloc_percpu(type) memset(aligned_alloc(_Alignof(type), sizeof(type)), 0, sizeof(type))
#define free_percpu free
#define per_cpu_ptr(pointer, cpu) (pointer)
#define this_cpu_ptr(pointer) (pointer)
#define __this_cpu_read READ_ONCE
#define __this_cpu_write WRITE_ONCE
#define for_each_possible_cpu(cpu) for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)
#define for_each_online_cpu for_each_possible_cpu
#define num_possible_cpus() nr_cpu_ids
#define num_online_cpus num_possible_cpus
#define cpu_to_node(cpu) (-1)
#define numa_node_id() (-1)
#define cpu_online cpu_possible
#define cpu_possible(cpu) ((cpu) < nr_cpu_ids)
#define smp_processor_id() 0
#define raw_smp_processor_id smp_processor_id
#define smp_call_function_single(cpu, function, data, wait) (function(data), 0)

#define kick_all_cpus_sync NOTHING
#define cpus_read_lock NOTHING
#define cpus_read_unlock NOTHING
#define local_irq_save NOTHING
#define local_irq_restore NOTHING
#define preempt_disable NOTHING
#define preempt_enable NOTHING
#define migrate_disable NOTHING
#define migrate_enable NOTHING
#define rcu_read_lock NOTHING
#define rcu_read_unlock NOTHING
#define synchronize_rcu_expedited NOTHING
#define cond_resched NOTHING
#define rcu_is_watching() true
#define rcu_preempt_depth() 0
#define in_task() true
#define in_nmi() false
#define in_atomic() (preempt_count != 0)
#define irqs_disabled() interrupts_are_off

static const int preempt_count, interrupts_are_off;

struct irq_work {
	void (*func)(struct irq_work *work);
};

#define IRQ_WORK_INIT(function) \
	{                       \
		function        \
	}
#define IRQ_WORK_INIT_LAZY IRQ_WORK_INIT
#define DEFINE_IRQ_WORK(name, function) struct irq_work name = IRQ_WORK_INIT(function)
#define irq_work_queue(work) (work)->func(work)
#define irq_work_sync NOTHING

/* Work is done when it is flushed. No CPU comes or goes. */
struct work_struct {
	void (*func)(struct work_struct *work);
};

#define DECLARE_WORK(name, function) struct work_struct name = { function }
#define queue_work NOTHING
#define flush_work(work) (work)->func(work)
#define DECLARE_DELAYED_WORK DECLARE_WORK
#define queue_delayed_work NOTHING
#define mod_delayed_work(...) ((void)1)
#define flush_delayed_work flush_work
#define cancel_work_sync NOTHING
#define cpumask_test_and_set_cpu(cpu, mask) true
#define cpumask_test_and_clear_cpu(cpu, mask) false

/* Every wait ends at once, as if by a signal. */
typedef int wait_queue_head_t;

#define __WAIT_QUEUE_HEAD_INITIALIZER(name) 0
#define DECLARE_WAIT_QUEUE_HEAD(name) wait_queue_head_t name
#define wake_up_all NOTHING
#define wake_up_interruptible_all NOTHING
#define wait_event_interruptible(queue, condition) (!(condition))
#define wait_event_interruptible_timeout NOTHING
#define wait_event_killable_timeout NOTHING
#define schedule_timeout_killable NOTHING
#define fatal_signal_pending(task) true
#define poll_wait NOTHING

#endif
