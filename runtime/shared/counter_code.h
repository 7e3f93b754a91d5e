/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How an event is described to the runtime: its perf_event_attr's type, config, config1 and config2,
 * and the flags below. An event that depends on the PMU has TW_COUNTER_UNKNOWN in the module. For each
 * kind of core that counts it, staprun supplies a line "EVENT CODE CPUS", where CPUS is a list or "-".
 */
#ifndef TW_SHARED_COUNTER_CODE_H
#define TW_SHARED_COUNTER_CODE_H

#define TW_COUNTER_FORMAT "%x %llx %llx %llx %x"
#define TW_COUNTER_UNKNOWN "?"
#define TW_COUNTER_CODES_SIZE 16384

/* Takes the address of those lines. A module that does not know it has this parameter, for lines with no CPUS. */
#define TW_IOC_COUNTER_CODES _IO('t', 0xe0)
#define TW_COUNTER_PARAMETER "tw_events"

/* Takes a step. Some hooks can only be measured from user mode, so staprun goes through them. */
#define TW_IOC_PREPARE_WATCHES _IO('t', 0xe1)
#define TW_COST_ROUNDS 16
#define TW_COST_SYSCALL 1023 /* no kernel has it */

enum tw_watch_step {
	TW_WATCHES_OPEN, /* gives a bit for each of the next two steps that is wanted */
	TW_WATCHES_TIME_SYSCALLS, /* then, in each round: mark, mark, TW_COST_SYSCALL, mark */
	TW_WATCHES_TIME_UPROBES, /* gives a file that is a function, to call in each round */
	TW_WATCHES_HOOK_SYSCALLS, /* follows the rounds of marks; then TW_COST_SYSCALL twice a round */
	TW_WATCHES_MARK,
	TW_WATCHES_FINISH,
};

/* The metadata has "MODEL EVENT" under this key for each such event; MODEL may be "-", or a CPU's identity. */
#define TW_COUNTER_METADATA "pmu_event"

enum {
	TW_COUNTER_NO_USER = 1,
	TW_COUNTER_NO_KERNEL = 2,
	TW_COUNTER_NO_HYPERVISOR = 4,
	TW_COUNTER_NO_HOST = 8,
	TW_COUNTER_NO_GUEST = 16,
	TW_COUNTER_OPTIONAL = 32, /* the CPU may lack it */
	TW_COUNTER_ONLY_THERE = 64, /* it counts nothing on the CPUs that no line has */
};

#define TW_WATCH_EVENTS_MAX 16
#define TW_COUNTERS_MAX 32

#endif
