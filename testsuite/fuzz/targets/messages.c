// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module's life, as a series of actions: staprun's requests and writes to the rings' headers, with
 * probe hits between them. The runtime's own code runs, over ../shim.
 */
#include "../shim/process.h"

// clang-format off
#include "runtime/state/alloc.c"
#include "runtime/state/error.c"
#include "runtime/core/budget.c"
#include "runtime/core/cpus.c"
#include "runtime/core/gate.c"
#include "runtime/core/gate_scope.c"
#include "runtime/core/globals.c"
#include "runtime/core/meter.c"
#include "runtime/core/module.c"
#include "runtime/core/overload.c"
#include "runtime/core/phase.c"
#include "runtime/core/session.c"
#include "runtime/state/state.c"
#include "runtime/lib/spread.c"
#include "runtime/lib/text.c"
#include "runtime/transport/flight.c"
#include "runtime/transport/output.c"
#include "runtime/transport/ring.c"
#include "runtime/user/private.h"
#include "runtime/user/parts/store.c"
#include "runtime/user/parts/images.c"
#include "runtime/user/parts/maps.c"
#include "runtime/user/parts/history.c"
#include "runtime/user/parts/python.c"
#include "runtime/user/parts/interpreters.c"
#include "runtime/user/parts/snapshots.c"
#include "runtime/user/parts/unwind.c"
#include "runtime/user/parts/gather.c"
#include "runtime/user/parts/late.c"
#include "runtime/user/parts/names.c"
#include "runtime/user/parts/texts.c"

#include "runtime/user/parts/backtraces.c"
#include "runtime/user/parts/stack_requests.c"
#include "runtime/user/parts/table_requests.c"
// clang-format on

#define STRING_SIZE 64
#define CLEAR(variable) memset(&(variable), 0, sizeof(variable))

enum action { REQUEST, PRINT, MOVE_TAIL, WALK_STACK, REOPEN, MAP, FAIL_ALLOCATION, ACTION_COUNT };

static long number_global;
static char string_global[STRING_SIZE];
static struct tw_map map_global = { .shape = TW_SHAPE(1, 1, TW_HOLDS_STATS), .capacity = 3 };
static uint16_t print_size;

static void print(struct tw_context *c)
{
	static const char text[UINT16_MAX];

	tw_output_bytes(c, TW_RECORD_WARNING, string_global, tw_string_length(string_global));
	tw_output_bytes(c, TW_RECORD_TEXT, text, print_size);
}

static void walk_stack(struct tw_context *c)
{
	char stack[STRING_SIZE], text[STRING_SIZE];

	tw_user_backtrace(c, stack, tw_limits.max_backtrace);
	tw_user_fold_stack(c, text, stack);
	tw_user_name_stack(c, text, stack, TW_STYLE_SIMPLE);
	tw_user_name_backtrace(c, NULL, TW_STYLE_FULL_LINE, 0, 0, 0);
	for (int style = TW_STYLE_NAME; style <= TW_STYLE_FULL_LINE; style++)
		tw_user_name(c, text, tw_user_pc(c), style);
}

static const struct tw_probe printer = { print, "print", .flags = TW_PROBE_LAST, .weight = 1 };
static const struct tw_probe walker = { walk_stack, "walk", .flags = TW_PROBE_LAST, .weight = 1 };
static const struct tw_phase_site phases[] = { { { &printer }, TW_PHASE_BEGIN },
					       { { &printer }, TW_PHASE_END } };
static const struct tw_binding bindings[] = {
	{ .source = &tw_phase_source, .sites = phases, .count = TW_LENGTH(phases) }
};
static const struct tw_global globals[] = { { "number", TW_GLOBAL_LONG, &number_global },
					    { "string", TW_GLOBAL_STRING, string_global },
					    { "map", TW_GLOBAL_MAP, &map_global } };

const struct tw_script tw_script = { .globals = globals,
				     .global_count = TW_LENGTH(globals),
				     .bindings = bindings,
				     .binding_count = TW_LENGTH(bindings) };
const struct tw_limits tw_limits = { .string_size = STRING_SIZE, .max_backtrace = 20 };

/* The parts of the runtime that take no message are left out. */
#define LEFT_OUT(declaration) \
	void declaration      \
	{                     \
	}

LEFT_OUT(tw_arming_start(void))
LEFT_OUT(tw_arming_review(void))
LEFT_OUT(tw_arming_stop(void))
LEFT_OUT(tw_arming_release(void))
LEFT_OUT(tw_owner_take(void))
LEFT_OUT(tw_owner_set_detached(bool detached))
LEFT_OUT(tw_owner_release(void))
LEFT_OUT(tw_target_detach(void))
LEFT_OUT(tw_attempts_report(void))
LEFT_OUT(tw_map_tables_stop(void))
LEFT_OUT(tw_reserve_expect(size_t piece_size))
LEFT_OUT(tw_reserve_expect_few(size_t piece_size))
LEFT_OUT(tw_reserve_review(void))
LEFT_OUT(tw_tracepoint_hook_detach(struct tw_tracepoint_hook *hook))

static struct arena reserve;

void *tw_reserve_take(struct tw_cpu *cpu, size_t size, enum tw_sharing sharing)
{
	return arena_alloc(&reserve, size);
}

void tw_reserve_stop(void)
{
	arena_deinit(&reserve);
}

int tw_reserve_start(void)
{
	return 0;
}

int tw_map_table_allocate(struct tw_map *map, const char *purpose)
{
	return 0;
}

int tw_tracepoint_hook_require(struct tw_tracepoint_hook *hook)
{
	return 0;
}

bool tw_stack_has_room(struct tw_cpu *cpu)
{
	return true;
}

bool tw_read_user_memory(void *to, unsigned long address, unsigned long size)
{
	return !copy_from_user(to, (const void *)address, size);
}

unsigned long *tw_target_set;

long tw_user_request(unsigned int request, unsigned long argument)
{
	return tw_user_tables_request(request, argument);
}

void tw_user_release(void)
{
	tw_user_tables_release();
}

bool tw_copy_kernel(void *to, long address, unsigned long size)
{
	return false;
}

int tw_target_attach(void)
{
	return 0;
}

bool tw_attempt_run(struct tw_cpu *cpu, struct tw_attempt *attempt)
{
	abort();
}

void tw_attempt_fetch(struct tw_attempt *attempt)
{
	abort();
}

/* The argument, and whatever it points to, are at the start of staprun's memory. */
static void request(struct input *input)
{
	static const unsigned requests[] = {
		TW_IOC_SETUP,	      TW_IOC_ASSIGN,	   TW_IOC_SCOPE,
		TW_IOC_START,	      TW_IOC_STOP,	   TW_IOC_STATUS,
		TW_IOC_WAIT,	      TW_IOC_WAKE,	   TW_IOC_DETACH,
		TW_IOC_READ_HANDOVER, TW_IOC_ATTACH,	   TW_IOC_USER_STATUS,
		TW_IOC_USER_SCAN,     TW_IOC_USER_NEXT,	   TW_IOC_USER_LOAD,
		TW_IOC_USER_FINISH,   TW_IOC_STACK_STATUS, TW_IOC_STACK_TEXT,
		TW_IOC_STACK_FRAMES,  TW_IOC_FRAME_NAME,   TW_IOC_GENERATED_RENEW,
	};
	unsigned code = input_number(input, 1), size = input_number(input, 2);

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		code = _IOC_NR(requests[i]) == code ? requests[i] : code;
	input_take(input, shim_user_memory, size % PAGE_SIZE);
	tw_control_ioctl(NULL, code, SHIM_USER_START + (size < PAGE_SIZE ? 0 : PAGE_SIZE - 8));
}

static void move_tail(struct input *input)
{
	struct tw_ring *ring = tw_session_ring(input_number(input, 1));
	u64 behind = input_number(input, 8);

	if (!ring)
		return;
	/* The rest of the header is as writable as the tail is. */
	if (behind & 1)
		memset(ring->header, (int)(behind >> 1), sizeof(*ring->header));
	ring->header->tail = ring->head - behind;
}

static void act(struct input *input)
{
	struct vm_area_struct area = { .vm_flags = VM_SHARED };

	switch (input_number(input, 1) % ACTION_COUNT) {
	case REQUEST:
		request(input);
		break;
	case PRINT:
		print_size = input_number(input, 2);
		for (int times = input_number(input, 1); times; times--)
			tw_fire(&printer, NULL, NULL, NULL);
		break;
	case MOVE_TAIL:
		move_tail(input);
		break;
	case WALK_STACK:
		shim_regs.ip = input_number(input, 8);
		tw_user_fire(&walker, &(struct tw_event){ .regs = &shim_regs });
		break;
	case REOPEN:
		tw_control_release(NULL, NULL);
		REQUIRE(!tw_control_open(NULL, NULL));
		break;
	case MAP:
		area.vm_pgoff = input_number(input, 1);
		area.vm_end = input_number(input, 1) << PAGE_SHIFT;
		tw_control_mmap(NULL, &area);
		break;
	default:
		shim_failing_allocation = input_number(input, 1);
	}
}

/* As loading the module again would. */
static void clear_statics(const struct tw_state *state)
{
	tw_state = *state;
	tw_session_cpu = (struct tw_cpu){ .may_sleep = true };
	CLEAR(tw_cpus);
	CLEAR(tw_stage);
	CLEAR(tw_hotplug);
	CLEAR(tw_rings_ready);
	CLEAR(tw_phase_site_count);
	CLEAR(tw_scope_cpus);
	CLEAR(tw_images);
	CLEAR(tw_images_wanted);
	CLEAR(tw_store);
	CLEAR(tw_late);
	CLEAR(tw_interpreter_notes);
	CLEAR(tw_sheets);
	CLEAR(tw_table_loader_runs);
	CLEAR(tw_user_counts);
	CLEAR(tw_tables_size);
	CLEAR(tw_history);
	CLEAR(string_global);
	CLEAR(print_size);
	CLEAR(shim_failing_allocation);
	CLEAR(shim_user_memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct tw_state fresh = tw_state;

	REQUIRE(!tw_module_init() && !tw_control_open(NULL, NULL));
	while (input.size) {
		act(&input);
		flush_work(&tw_late_work);
	}
	tw_control_release(NULL, NULL);
	tw_module_exit();
	REQUIRE(!shim_allocations && !shim_file.references && !shim_mm.mmap_lock);
	clear_statics(&fresh);
	return 0;
}
