// SPDX-License-Identifier: GPL-2.0-or-later
#include "returns.h"

#include <linux/log2.h>
#include <linux/sched/signal.h>

#include "arch/contract.h"
#include "compat/kretprobes.h"
#include "core/source.h"
#include "state/supplier.h"

/* Each is as large as all before it. */
#define TW_CARRIERS_MAX 14
#define TW_INSTANCES_AT_LEAST 512UL
#define TW_INSTANCES_AT_FIRST 16384UL
#define TW_INSTANCES_MAX (1UL << 22)
#define TW_FIRST_CARRIER_SIZE (256UL << 10) /* and half as much again for each CPU */
#define TW_SMALLEST_DATA 32UL

static struct {
	struct tw_return_pool *pools;
	size_t pool_count;
	struct kretprobe **registered;
	int registered_count;
	struct tw_supplier supplier;
} tw_returns;

/* Sites with small values share their pools. One whose values fill an instance has no room to be named. */
static struct tw_return_pool *tw_return_pool_for(const struct tw_code_site *site)
{
	size_t named = sizeof(site) + site->site.saved_size;
	size_t size = named > 8 * TW_SMALLEST_DATA ?
			      named :
			      max(roundup_pow_of_two(named), TW_SMALLEST_DATA);
	bool is_bounded = site->max_active || tw_limits.return_instances;
	bool is_own = is_bounded || size > KRETPROBE_MAX_DATA_SIZE;
	struct tw_return_pool *pool = is_own ? NULL : tw_returns.pools;

	while (pool && (pool->only_site || pool->data_size != size))
		pool = pool->next;
	if (pool)
		return pool;
	pool = tw_alloc(1, sizeof(*pool), "return probes");
	if (!pool)
		return NULL;
	*pool = (struct tw_return_pool){ .only_site = is_own ? site : NULL,
					 .data_size = is_own ? site->site.saved_size : size,
					 .grows = !is_bounded,
					 .next = tw_returns.pools };
	tw_returns.pools = pool;
	tw_returns.pool_count++;
	return pool;
}

int tw_return_hook_init(struct tw_return_hook *hook, const struct tw_code_site *site)
{
	if (site->site.saved_size > KRETPROBE_MAX_DATA_SIZE)
		return tw_refuse(
			-E2BIG, "the @entry values of %s take %lu bytes, and the kernel allows %d",
			site->site.probes->point, site->site.saved_size, KRETPROBE_MAX_DATA_SIZE);
	*hook = (struct tw_return_hook){ .site = site, .pool = tw_return_pool_for(site) };
	return hook->pool ? 0 : -ENOMEM;
}

/*
 * While the machine or an idle CPU powers down, a call may never return although its caller does. The
 * kernel would then send the caller to that call's return address.
 */
bool tw_return_is_safe_to_follow(struct tw_cpu *cpu)
{
	if (system_state != SYSTEM_SUSPEND && !tw_graph_tracer_is_paused() && rcu_is_watching())
		return true;
	cpu->skipped[TW_SKIP_IDLE]++;
	return false;
}

/* The last is tried last, so its first use says that it is time for another. */
void tw_return_try_other_carriers(struct tw_cpu *cpu, struct pt_regs *regs)
{
	struct tw_return_pool *pool = cpu->entering->pool;
	struct tw_carrier *carrier = pool->first;

	while (carrier && !tw_return_try(cpu, carrier, regs))
		carrier = smp_load_acquire(&carrier->next);
	if (!carrier) {
		atomic_long_inc(&tw_state.missed);
		return;
	}
	WRITE_ONCE(pool->preferred, carrier);
	if (pool->grows && !READ_ONCE(carrier->is_used)) {
		WRITE_ONCE(carrier->is_used, true);
		tw_supplier_call(&tw_returns.supplier);
	}
}

/* Inside tw_return_follow(). Nonzero keeps the return from being probed. */
static int tw_return_entered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct tw_cpu *cpu = this_cpu_ptr(tw_cpus);
	const struct tw_code_site *site = cpu->entering->site, **saved = (void *)instance->data;

	cpu->has_return_instance = true;
	if (likely(!cpu->entering->pool->only_site))
		*saved++ = site;
	if (site->site.entry_probes && !tw_gate_fire(site->site.entry_probes, regs, NULL, saved))
		return 1;
	if (TW_RETURNS_NEED_NOTES)
		tw_return_note_add(tw_arch_frame_of_call(regs, false),
				   tw_arch_return_address_at_entry(regs));
	return 0;
}

/* Any context. @kretprobe is NULL for a call that outlived it. */
static __always_inline void tw_return_happened(struct kretprobe *kretprobe,
					       struct kretprobe_instance *instance,
					       struct pt_regs *regs)
{
	const struct tw_code_site *site, **saved = (void *)instance->data;

	if (TW_RETURNS_NEED_NOTES)
		tw_return_note_remove(tw_arch_frame_of_call(regs, true));
	if (!kretprobe)
		return;
	site = container_of(kretprobe, struct tw_carrier, kretprobe)->pool->only_site ?: *saved++;
	tw_gate_fire(site->site.probes, regs, NULL, saved);
}

static noinline void tw_return_happened_apart(struct kretprobe *kretprobe,
					      struct kretprobe_instance *instance,
					      struct pt_regs *regs)
{
	tw_return_happened(kretprobe, instance, regs);
}

static __always_inline void tw_return_meter(struct kretprobe *kretprobe,
					    struct kretprobe_instance *instance,
					    struct pt_regs *regs)
{
	TW_METERED(TW_HOOK_RETURN, tw_return_happened_apart(kretprobe, instance, regs));
}

TW_DEFINE_RETURN_HANDLER(tw_returned, tw_return_happened)
TW_DEFINE_RETURN_HANDLER(tw_returned_metered, tw_return_meter)

/* A kretprobe must be on some function. */
static noinline void tw_carriers_place(void)
{
	asm volatile("nop");
}

static size_t tw_return_instance_cost(const struct tw_return_pool *pool)
{
	return sizeof(struct kretprobe_instance) + pool->data_size + tw_return_listing_size();
}

/* Before any entry is hooked; or in the supplier's thread, which gives no @purpose. */
static int tw_carrier_add(struct tw_return_pool *pool, size_t instances, const char *purpose)
{
	struct tw_carrier *carrier = NULL, **link = pool->last ? &pool->last->next : &pool->first;
	int error;

	if (!tw_alloc_account(instances, tw_return_instance_cost(pool), purpose))
		carrier = tw_alloc(1, sizeof(*carrier), purpose);
	if (!carrier)
		return -ENOMEM;
	carrier->pool = pool;
	carrier->kretprobe = (struct kretprobe){ .kp.addr = (kprobe_opcode_t *)tw_carriers_place,
						 .kp.flags = KPROBE_FLAG_DISABLED,
						 .entry_handler = tw_return_entered,
						 .data_size = pool->data_size,
						 .maxactive = instances };
	error = tw_carrier_register(&carrier->kretprobe,
				    tw_is_metered ? tw_returned_metered : tw_returned);
	if (error && purpose)
		tw_refuse(error, "the kernel refused return probes (error %d)", error);
	if (error)
		return error;
	tw_returns.registered[tw_returns.registered_count++] = &carrier->kretprobe;
	/* Pairs with tw_return_try_other_carriers(). */
	smp_store_release(link, carrier);
	pool->last = carrier;
	pool->carrier_count++;
	return 0;
}

static size_t tw_return_pool_capacity(const struct tw_return_pool *pool)
{
	size_t instances = 0;

	for (const struct tw_carrier *carrier = pool->first; carrier; carrier = carrier->next)
		instances += carrier->kretprobe.maxactive;
	return instances;
}

/* If a pool cannot grow, the calls that it then misses are counted. */
static void tw_returns_supply(void)
{
	for (struct tw_return_pool *pool = tw_returns.pools; pool; pool = pool->next)
		if (READ_ONCE(pool->last->is_used) && pool->carrier_count < TW_CARRIERS_MAX)
			tw_carrier_add(pool, min(tw_return_pool_capacity(pool), TW_INSTANCES_MAX),
				       NULL);
}

/* They may all wake and call at once, faster than a pool can grow. */
static size_t tw_count_threads(void)
{
	struct task_struct *process;
	size_t count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	return count;
}

/* One that grows has a second carrier in hand. */
static int tw_return_pool_start(struct tw_return_pool *pool, size_t threads)
{
	size_t cost = tw_return_instance_cost(pool);
	size_t usual = min(TW_FIRST_CARRIER_SIZE * (2 + num_online_cpus()) / 2 / cost,
			   TW_INSTANCES_AT_FIRST);
	size_t affordable = tw_alloc_room() / 8 / tw_returns.pool_count / cost;
	size_t instances = rounddown_pow_of_two(
		max(min3(max(usual, 2 * threads), affordable, TW_INSTANCES_MAX),
		    TW_INSTANCES_AT_LEAST));
	int error;

	if (!pool->grows)
		instances = pool->only_site->max_active ?: tw_limits.return_instances;
	error = tw_carrier_add(pool, instances, "return probes");
	pool->preferred = pool->first;
	if (error || !pool->grows)
		return error;
	return tw_carrier_add(pool, instances, "return probes");
}

static int tw_returns_prepare_notes(size_t calls)
{
	size_t count = tw_return_notes_wanted(calls);
	struct tw_return_note *notes = tw_alloc(count, sizeof(*notes), "return probes");

	if (!notes)
		return -ENOMEM;
	tw_return_notes_use(notes, count);
	return 0;
}

int tw_returns_start(void)
{
	size_t threads = tw_count_threads(), calls = 0;

	if (!tw_returns.pools)
		return 0;
	tw_returns.registered = tw_alloc(tw_returns.pool_count * TW_CARRIERS_MAX,
					 sizeof(*tw_returns.registered), "return probes");
	if (!tw_returns.registered)
		return -ENOMEM;
	for (struct tw_return_pool *pool = tw_returns.pools; pool; pool = pool->next) {
		int error = tw_return_pool_start(pool, threads);

		if (error)
			return error;
		calls += tw_return_pool_capacity(pool);
	}
	if (TW_RETURNS_NEED_NOTES && tw_returns_prepare_notes(calls))
		return -ENOMEM;
	return tw_supplier_start(&tw_returns.supplier, tw_returns_supply, "returns");
}

void tw_returns_stop(void)
{
	if (!tw_returns.registered_count)
		return;
	/* An entry's hook runs with interrupts off. */
	synchronize_rcu_expedited();
	tw_supplier_stop(&tw_returns.supplier);
	unregister_kretprobes(tw_returns.registered, tw_returns.registered_count);
	tw_returns.registered_count = 0;
}
