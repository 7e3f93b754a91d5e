/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A kernel that checks the types of indirect calls needs a callback of each tracepoint's own type.
 * stap writes those in a unit that sees no kernel header, as it declares the types itself.
 */
#ifndef TW_SOURCES_TRACEPOINT_CALLBACK_H
#define TW_SOURCES_TRACEPOINT_CALLBACK_H

/* Any context, with preemption off. */
void tw_tracepoint_fire(void *probes, const unsigned long *args);

#define TW_AS_WORD(argument)                                                   \
	({                                                                     \
		unsigned long word = 0;                                        \
		__builtin_memcpy(&word, (const void *)&(argument),             \
				 sizeof(argument) < 8 ? sizeof(argument) : 8); \
		word;                                                          \
	})

#define TW_TYPED_CALLBACK(name, parameters, probes, ...)                            \
	void name parameters;                                                       \
	void name parameters                                                        \
	{                                                                           \
		tw_tracepoint_fire(probes, (const unsigned long[]){ __VA_ARGS__ }); \
	}

#endif
