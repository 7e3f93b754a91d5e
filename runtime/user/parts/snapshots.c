// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What is kept of a thread so that its stack can be walked later: its registers, the top of its stack,
 * and where its code is. A handler fills one in, and then only the worker of late.c touches it.
 */
#include "core/gate.h"
#include "user/private.h"

#define TW_SHEET_SIZE 4096UL
#define TW_SHARED_SHEETS 4096
#define TW_SNAPSHOT_STACK_SHEETS 64
#define TW_SNAPSHOT_MAP_SHEETS 16
#define TW_SNAPSHOT_SCRIPT_SHEETS \
	DIV_ROUND_UP(TW_STACK_FRAMES_MAX, TW_PER_SHEET(struct tw_script_frame))
#define TW_PER_SHEET(type) (TW_SHEET_SIZE / sizeof(type))
#define TW_RED_ZONE 128 /* below the stack pointer, and still in use */
#define TW_AREAS_IN_HANDLER_MAX 8192
#define TW_STEPS_PER_SHEET 1500

struct tw_snapshot {
	struct llist_node node;
	struct tw_stored *stack; /* has the frames that are known */
	struct tw_user_walk walk;
	struct pt_regs regs;
	struct tw_process_name process;
	struct mm_struct *mm; /* grabbed, while its code has yet to be listed */
	const struct tw_image *awaited; /* or NULL */
	unsigned long stack_start;
	unsigned int limit, mapping_count, script_count;
	bool is_whole, has_looked_for_scripts;
	void *stack_sheets[TW_SNAPSHOT_STACK_SHEETS];
	void *map_sheets[TW_SNAPSHOT_MAP_SHEETS];
	void *script_sheets[TW_SNAPSHOT_SCRIPT_SHEETS];
};

static struct {
	atomic_t is_locked; /* with interrupts off; an NMI does not wait for it */
	void **free;
	atomic_t made;
	long limit; /* set with the store */
	struct tw_shared_sheet {
		void *sheet;
		long users;
	} shared[TW_SHARED_SHEETS]; /* by their contents; only the worker uses it */
} tw_sheets;

static void *tw_sheet_take(struct tw_context *c)
{
	void **sheet = NULL;
	unsigned long flags;

	local_irq_save(flags);
	if (READ_ONCE(tw_sheets.free) && !atomic_xchg(&tw_sheets.is_locked, 1)) {
		sheet = tw_sheets.free;
		WRITE_ONCE(tw_sheets.free, sheet ? *sheet : NULL);
		atomic_set_release(&tw_sheets.is_locked, 0);
	}
	local_irq_restore(flags);
	if (sheet || atomic_read(&tw_sheets.made) >= tw_sheets.limit)
		return sheet;
	sheet = tw_store_take(c, TW_SHEET_SIZE);
	if (sheet)
		atomic_inc(&tw_sheets.made);
	return sheet;
}

/* Process context. */
static void tw_sheets_give_back(void **sheets, size_t count)
{
	unsigned long flags;

	local_irq_save(flags);
	while (atomic_xchg(&tw_sheets.is_locked, 1))
		cpu_relax();
	for (size_t i = 0; i < count; i++) {
		if (!sheets[i])
			continue;
		*(void **)sheets[i] = tw_sheets.free;
		WRITE_ONCE(tw_sheets.free, sheets[i]);
	}
	atomic_set_release(&tw_sheets.is_locked, 0);
	local_irq_restore(flags);
}

static struct tw_shared_sheet *tw_shared_sheet_like(const void *sheet)
{
	return &tw_sheets.shared[tw_store_hash(sheet, TW_SHEET_SIZE) % TW_SHARED_SHEETS];
}

/* In the worker. The outer part of a stack and the list of code seldom change, so one copy will do. */
static void tw_sheets_share(void **sheets, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct tw_shared_sheet *shared = sheets[i] ? tw_shared_sheet_like(sheets[i]) : NULL;

		if (shared && shared->users && !memcmp(shared->sheet, sheets[i], TW_SHEET_SIZE)) {
			tw_sheets_give_back(&sheets[i], 1);
			sheets[i] = shared->sheet;
			shared->users++;
		} else if (shared && shared->users < 2) {
			*shared = (struct tw_shared_sheet){ .sheet = sheets[i], .users = 1 };
		}
	}
}

/* Leaves only those that no other snapshot has. */
static void tw_sheets_unshare(void **sheets, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct tw_shared_sheet *shared = sheets[i] ? tw_shared_sheet_like(sheets[i]) : NULL;

		if (shared && shared->users && shared->sheet == sheets[i] && --shared->users)
			sheets[i] = NULL;
	}
}

static void tw_snapshot_await(struct tw_snapshot *snapshot, const struct tw_image *image)
{
	if (!snapshot->awaited) {
		tw_sheets_share(snapshot->stack_sheets, ARRAY_SIZE(snapshot->stack_sheets));
		tw_sheets_share(snapshot->map_sheets, ARRAY_SIZE(snapshot->map_sheets));
	}
	snapshot->awaited = image;
}

static void tw_snapshot_free(struct tw_snapshot *snapshot)
{
	if (snapshot->awaited) {
		tw_sheets_unshare(snapshot->stack_sheets, ARRAY_SIZE(snapshot->stack_sheets));
		tw_sheets_unshare(snapshot->map_sheets, ARRAY_SIZE(snapshot->map_sheets));
	}
	if (snapshot->mm)
		mmdrop(snapshot->mm);
	tw_sheets_give_back(snapshot->stack_sheets, ARRAY_SIZE(snapshot->stack_sheets));
	tw_sheets_give_back(snapshot->map_sheets, ARRAY_SIZE(snapshot->map_sheets));
	tw_sheets_give_back(snapshot->script_sheets, ARRAY_SIZE(snapshot->script_sheets));
	tw_sheets_give_back(&(void *){ snapshot }, 1);
}

#define TW_IN_SHEETS(type, sheets, number) \
	((type *)(sheets)[(number) / TW_PER_SHEET(type)] + (number) % TW_PER_SHEET(type))

/* Returns whether there is a sheet for item @number. */
static bool tw_sheets_extend(struct tw_context *c, void **sheets, size_t count, size_t number)
{
	if (number < count && !sheets[number] && (sheets[number] = tw_sheet_take(c)))
		memset(sheets[number], 0, TW_SHEET_SIZE);
	return number < count && sheets[number];
}

/* With the map locked. Returns false if it has more than @limit areas. */
static bool tw_snapshot_list_code(struct tw_context *c, struct tw_snapshot *snapshot,
				  struct mm_struct *mm, long limit)
{
	if (mm->map_count > limit)
		return false;
	for (const struct vm_area_struct *area = tw_map_find(mm, 0); area;
	     area = tw_map_find(mm, area->vm_end)) {
		unsigned int number = snapshot->mapping_count;

		if (!(area->vm_flags & VM_EXEC) ||
		    !tw_sheets_extend(c, snapshot->map_sheets, TW_SNAPSHOT_MAP_SHEETS,
				      number / TW_PER_SHEET(struct tw_mapping)))
			continue;
		*TW_IN_SHEETS(struct tw_mapping, snapshot->map_sheets, number) =
			tw_mapping_of(area, snapshot->process.pid);
		snapshot->mapping_count++;
	}
	return true;
}

static const struct tw_mapping *tw_snapshot_mapping(const struct tw_snapshot *snapshot,
						    unsigned int number)
{
	return number < snapshot->mapping_count ?
		       TW_IN_SHEETS(const struct tw_mapping, snapshot->map_sheets, number) :
		       NULL;
}

/* With an @end of 0, it goes on as far as it can read. */
static void tw_snapshot_copy_stack(const struct tw_subject *subject, struct tw_snapshot *snapshot,
				   unsigned long end)
{
	unsigned long at = round_down(snapshot->walk.sp - TW_RED_ZONE, TW_SHEET_SIZE);
	void *sheet = NULL;

	snapshot->stack_start = at;
	for (int i = 0; i < TW_SNAPSHOT_STACK_SHEETS && (!end || at < end);
	     i++, at += TW_SHEET_SIZE) {
		u8 byte;

		if (!tw_subject_read(subject, &byte, at, 1)) {
			if (!end && at > snapshot->walk.sp)
				return;
			continue;
		}
		sheet = tw_charge(subject->context, TW_STEPS_PER_SHEET) ?
				tw_sheet_take(subject->context) :
				NULL;
		if (!sheet)
			return;
		snapshot->stack_sheets[i] = sheet;
		if (!tw_subject_read(subject, sheet, at, TW_SHEET_SIZE))
			memset(sheet, 0, TW_SHEET_SIZE);
	}
}

static void tw_snapshot_keep_scripts(struct tw_context *c, struct tw_snapshot *snapshot,
				     const struct tw_script_frames *scripts)
{
	for (unsigned int i = 0; i < scripts->count; i++, snapshot->script_count++) {
		if (!tw_sheets_extend(c, snapshot->script_sheets, TW_SNAPSHOT_SCRIPT_SHEETS,
				      i / TW_PER_SHEET(struct tw_script_frame)))
			return;
		*TW_IN_SHEETS(struct tw_script_frame, snapshot->script_sheets, i) =
			scripts->items[i];
	}
}

/* Returns false if that part of the stack was not kept. */
static bool tw_snapshot_read(const struct tw_snapshot *snapshot, unsigned long *word,
			     unsigned long address, size_t size)
{
	unsigned long distance = address - snapshot->stack_start, sheet = distance / TW_SHEET_SIZE;

	if (sheet >= TW_SNAPSHOT_STACK_SHEETS || !snapshot->stack_sheets[sheet] ||
	    distance % TW_SHEET_SIZE + size > TW_SHEET_SIZE)
		return false;
	memcpy(word, snapshot->stack_sheets[sheet] + distance % TW_SHEET_SIZE, size);
	return true;
}
