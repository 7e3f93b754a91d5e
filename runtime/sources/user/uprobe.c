// SPDX-License-Identifier: GPL-2.0-or-later
/* From sites to the actions at their instructions. Process context, under the session's mutex. */
#include "private.h"

// NOLINTBEGIN(bugprone-suspicious-include)
/* One unit, since the kernel's headers take longer to compile than it does. Each uses those before it. */
#include "sources/user/parts/notes.c"

#include "sources/user/parts/processes.c"

#include "sources/user/parts/spots.c"

#include "sources/user/parts/errands.c"

#include "sources/user/parts/calls.c"

#include "sources/user/parts/hits.c"
// NOLINTEND(bugprone-suspicious-include)

static struct tw_user_hook *tw_user_hooks, *tw_user_hooks_end;
static bool tw_hooks_lack_memory;

#define tw_for_each_hook(hook) \
	for (struct tw_user_hook *hook = tw_user_hooks; hook < tw_user_hooks_end; hook++)

static void *tw_hooks_allocate(size_t size)
{
	void *memory = tw_hooks_lack_memory ? NULL : tw_alloc(1, size, "process probes");

	tw_hooks_lack_memory |= !memory;
	return memory;
}

static const struct tw_task_filter *tw_filter_share(struct tw_task_filter filter,
						    bool is_for_landings)
{
	struct tw_known_filter *known = tw_known_filters;

	while (known &&
	       (known->filter.program != filter.program || known->filter.pid != filter.pid))
		known = known->next;
	if (!known && (known = tw_hooks_allocate(sizeof(*known)))) {
		*known = (struct tw_known_filter){ .next = tw_known_filters, .filter = filter };
		tw_known_filters = known;
	}
	if (!known)
		return NULL;
	known->is_for_landings |= is_for_landings;
	return &known->filter;
}

static struct tw_spot *tw_spot_get(struct tw_open_file *file, long offset, long address)
{
	struct tw_spot *spot = tw_spot_find(tw_probed_inode(file->file), offset);

	if (!spot && (spot = tw_hooks_allocate(sizeof(*spot)))) {
		*spot = (struct tw_spot){ .file = file, .offset = offset, .address = address };
		tw_spot_add(spot);
	}
	return spot;
}

/* Whether @known does all that @action would. These kinds are about the frame, and not the site. */
static bool tw_action_covers(const struct tw_action *known, const struct tw_action *action)
{
	const unsigned long shared = BIT(TW_ACTION_KEEP_REGISTERS) | BIT(TW_ACTION_WATCH_CALLER) |
				     BIT(TW_ACTION_END_CALLS) | BIT(TW_ACTION_UNWIND) |
				     BIT(TW_ACTION_RAISE_SEMAPHORES);

	return known->kind == action->kind && (BIT(known->kind) & shared) &&
	       known->filter == action->filter &&
	       (!known->hook->site->site.condition || !tw_action_follows_arming(known));
}

/* By kind, and then in the script's order. */
static void tw_spot_add_action(struct tw_spot *spot, struct tw_action action)
{
	struct tw_action **link, *added;

	if (!spot)
		return;
	for (link = &spot->actions; *link && (*link)->kind <= action.kind; link = &(*link)->next) {
		if (tw_action_covers(*link, &action))
			return;
		if ((*link)->kind == action.kind && (*link)->hook > action.hook)
			break;
	}
	added = tw_hooks_allocate(sizeof(*added));
	if (!added)
		return;
	*added = action;
	added->next = *link;
	*link = added;
}

/* @before: how far the instruction is before the site's own. */
static struct tw_spot *tw_hook_add(const struct tw_user_hook *hook, enum tw_action_kind kind,
				   long before)
{
	struct tw_spot *spot =
		tw_spot_get(hook->file, hook->site->offset - before, hook->site->address - before);

	tw_spot_add_action(
		spot, (struct tw_action){ .kind = kind, .hook = hook, .filter = hook->filter });
	return spot;
}

static void tw_hook_add_points(struct tw_user_hook *hook, const struct tw_user_point *point,
			       bool is_paired)
{
	static const enum tw_action_kind kinds[] = {
		[TW_POINT_RETURNS] = TW_ACTION_END_CALLS,
		[TW_POINT_LEAVES] = TW_ACTION_WATCH_CALLER,
		[TW_POINT_REPEATS] = TW_ACTION_REPEAT,
		[TW_POINT_STARTS_FILE] = TW_ACTION_RAISE_SEMAPHORES,
		[TW_POINT_THROWS] = TW_ACTION_UNWIND,
		[TW_POINT_JUMPS_FAR] = TW_ACTION_UNWIND,
	};

	for (; point && point->role; point++) {
		struct tw_open_file *file =
			point->file.path ? tw_user_file_open(&point->file, TW_FILE_IF_THERE) :
					   hook->file;
		struct tw_action action = { .kind = kinds[point->role],
					    .hook = hook,
					    .filter = point->file.path ? hook->wider_filter :
									 hook->filter,
					    .point = point };

		if (!file || (action.kind == TW_ACTION_WATCH_CALLER && hook->watches_at_entry))
			continue;
		if (hook->site->is_return && !is_paired) {
			if (point->role != TW_POINT_RETURNS)
				continue;
			action.kind = TW_ACTION_RETURN;
		}
		hook->has_repeats |= action.kind == TW_ACTION_REPEAT;
		tw_spot_add_action(tw_spot_get(file, point->offset, point->address), action);
	}
}

static bool tw_hook_has_point(const struct tw_user_hook *hook, enum tw_point_role role)
{
	for (const struct tw_user_point *point = hook->site->points; point && point->role; point++)
		if (point->role == role)
			return true;
	return false;
}

static void tw_hook_add_arrival(struct tw_user_hook *hook)
{
	const struct tw_uprobe_site *site = hook->site;
	const struct tw_probe *probes =
		site->is_return ? site->site.entry_probes : site->site.probes;
	struct tw_spot *spot;

	hook->meets_entry = site->prologue && (site->is_return || site->is_in_loop ||
					       tw_probes_have(probes, TW_PROBE_ARGUMENTS));
	if (site->function)
		tw_spot_add_action(tw_spot_get(hook->file, site->function, site->function_address),
				   (struct tw_action){ .kind = TW_ACTION_KEEP_REGISTERS,
						       .hook = hook,
						       .filter = hook->filter });
	if (site->is_return)
		tw_hook_add(hook, TW_ACTION_SETTLE_FRAME, site->prologue);
	if (hook->meets_entry)
		tw_hook_add(hook, TW_ACTION_BEGIN_PROLOGUE, site->prologue);
	spot = tw_hook_add(hook, TW_ACTION_ARRIVE, 0);
	if (spot && site->semaphore)
		spot->marker = site;
	hook->only_fires = !site->is_return && !hook->meets_entry && !site->function &&
			   !site->points && !site->choice && !site->caller_count;
	hook->fires_plainly = hook->only_fires && !hook->reads_user && !hook->filter->program;
}

static bool tw_site_has_entry_action(const struct tw_uprobe_site *site)
{
	return !site->is_return || site->needs_entry || site->site.entry_probes;
}

/* Where the entry is hooked anyway, a return fires only if its entry did, which keeps a script's pairs whole. */
static int tw_hook_add_return(struct tw_user_hook *hook)
{
	const struct tw_uprobe_site *site = hook->site;
	bool may_be_timed = site->site.entry_probes ||
			    tw_spot_find(tw_probed_inode(hook->file->file), site->offset);
	bool is_paired = site->needs_entry || may_be_timed;

	hook->watches_at_entry =
		site->watches_caller || (may_be_timed && tw_hook_has_point(hook, TW_POINT_LEAVES));
	tw_hook_add_points(hook, site->points, is_paired);
	if (!is_paired)
		return 0;
	tw_hook_add_points(hook, site->unwinders, true);
	tw_hook_add_arrival(hook);
	return tw_processes_follow_forks();
}

static void tw_hook_init(struct tw_user_hook *hook, const struct tw_uprobe_site *site)
{
	struct tw_open_file *file = tw_user_file_open(
		&site->file, site->scope.pid ? TW_FILE_AS_IT_IS : TW_FILE_BY_NAME);
	struct tw_task_filter filter;

	*hook = (struct tw_user_hook){ .site = site, .is_live = true };
	if (!file || !tw_task_filter_init(&filter, &site->scope))
		return;
	hook->filter = tw_filter_share(filter, false);
	/* Other programs that share its libraries are left alone. */
	if (site->is_file_a_program && !filter.pid)
		filter.program = file;
	hook->wider_filter = tw_filter_share(filter, site->is_return);
	hook->reads_user = tw_probes_have(site->site.probes, TW_PROBE_READS_USER) ||
			   tw_probes_have(site->site.entry_probes, TW_PROBE_READS_USER);
	tw_any_site_has_goroutines |= site->has_goroutines;
	hook->file = tw_hooks_lack_memory ? NULL : file;
}

static int tw_hooks_plan(const struct tw_binding *binding)
{
	const struct tw_uprobe_site *sites = binding->sites;
	int error = 0;

	for (size_t i = 0; i < binding->count; i++)
		tw_hook_init(tw_user_hooks_end++, &sites[i]);
	tw_for_each_hook(hook) {
		if (!hook->file || hook->site->is_return)
			continue;
		tw_hook_add_points(hook, hook->site->points, false);
		tw_hook_add_arrival(hook);
		if (hook->site->function && !error)
			error = tw_processes_follow_forks();
	}
	/* Those that hook their entries come first, since the others look for that. */
	for (int pass = 0; pass < 2; pass++)
		tw_for_each_hook(hook)
			if (hook->file && hook->site->is_return &&
			    tw_site_has_entry_action(hook->site) == !pass && !error)
				error = tw_hook_add_return(hook);
	return tw_hooks_lack_memory ? -ENOMEM : error;
}

static int tw_spots_register(void)
{
	bool any = false;
	int error = 0;

	tw_for_each_hook(hook)
		any |= hook->file != NULL;
	if (!any)
		return tw_refuse(-EINVAL, "no process probe could be placed");
	mutex_lock(&tw_spots_mutex);
	tw_for_each_spot(spot) {
		if (spot->actions && !spot->uprobe.inode && !error)
			error = tw_site_registered(&spot->actions->hook->site->site,
						   tw_spot_register(spot));
		cond_resched();
	}
	mutex_unlock(&tw_spots_mutex);
	return error;
}

static int tw_uprobe_attach(const struct tw_binding *binding)
{
	int error;

	tw_user_files_hold();
	tw_errands = alloc_workqueue("tapwright", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!tw_errands)
		return tw_refuse(-ENOMEM, "no memory for process probes");
	tw_spot_buckets = tw_alloc(BIT(TW_SPOT_BITS), sizeof(*tw_spot_buckets), "process probes");
	tw_user_hooks = tw_alloc(binding->count, sizeof(*tw_user_hooks), "process probes");
	tw_user_hooks_end = tw_user_hooks;
	if (!tw_spot_buckets || !tw_user_hooks)
		return -ENOMEM;
	error = tw_hooks_plan(binding);
	if (error)
		return error;
	tw_user_files_follow(tw_spots_follow);
	return tw_spots_register();
}

/* A hook is live only while all its instructions are hooked. */
static void tw_uprobe_rearm(const struct tw_binding *binding)
{
	tw_for_each_hook(hook) {
		if (hook->is_live && !tw_site_is_armed(&hook->site->site)) {
			WRITE_ONCE(hook->is_live, false);
			WRITE_ONCE(hook->generation, hook->generation + 1);
		}
	}
	mutex_lock(&tw_spots_mutex);
	tw_for_each_spot(spot) {
		if (!tw_spot_is_needed(spot))
			tw_uprobe_unregister(&spot->uprobe);
		else if (spot->actions && !spot->uprobe.inode && !spot->was_refused)
			tw_arming_check(&spot->actions->hook->site->site, tw_spot_register(spot));
	}
	/* Before a consumer is filled in again. */
	tw_uprobes_wait();
	mutex_unlock(&tw_spots_mutex);
	tw_for_each_hook(hook)
		WRITE_ONCE(hook->is_live, tw_site_is_armed(&hook->site->site));
}

/* Landings go last, since only the sites' own spots make more of them. */
static void tw_uprobe_detach(void)
{
	tw_user_files_follow(NULL);
	tw_for_each_spot(spot) {
		if (spot->actions)
			tw_uprobe_unregister(&spot->uprobe);
		cond_resched();
	}
	tw_uprobes_wait();
	if (tw_errands)
		destroy_workqueue(tw_errands);
	tw_for_each_spot(spot)
		tw_uprobe_unregister(&spot->uprobe);
	tw_uprobes_wait();
	tw_for_each_spot(spot)
		if (spot->is_landing && tw_landing_of(spot))
			fput(spot->file->file);
	tw_processes_release();
	tw_user_files_release();
}

const struct tw_source tw_uprobe_source = {
	.attach = tw_uprobe_attach,
	.rearm = tw_uprobe_rearm,
	.detach = tw_uprobe_detach,
};
