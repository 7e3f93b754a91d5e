/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How an event is described to the runtime: its perf_event_attr's type, config, config1 and config2,
 * and the flags below. An event that depends on the PMU has TW_COUNTER_UNKNOWN in the module, and
 * staprun writes a line "EVENT CODE" for it to the module's parameter TW_COUNTER_PARAMETER.
 */
#ifndef TW_SHARED_COUNTER_CODE_H
#define TW_SHARED_COUNTER_CODE_H

#define TW_COUNTER_FORMAT "%x %llx %llx %llx %x"
#define TW_COUNTER_UNKNOWN "?"
#define TW_COUNTER_PARAMETER "tw_events"
#define TW_COUNTER_PARAMETER_SIZE 4096

/* The metadata has "MODEL EVENT" under this key for each such event; MODEL may be "-". */
#define TW_COUNTER_METADATA "pmu_event"

enum {
	TW_COUNTER_NO_USER = 1,
	TW_COUNTER_NO_KERNEL = 2,
	TW_COUNTER_NO_HYPERVISOR = 4,
	TW_COUNTER_NO_HOST = 8,
	TW_COUNTER_NO_GUEST = 16,
};

#define TW_WATCH_EVENTS_MAX 16
#define TW_COUNTERS_MAX 32

#endif
