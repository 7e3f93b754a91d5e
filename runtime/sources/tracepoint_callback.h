/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A kernel that checks the types of indirect calls needs a callback of each tracepoint's own type,
 * and a call of that type to have the fields filled in. stap writes those in a unit that sees no
 * kernel header, as it declares the types itself.
 */
#ifndef TW_SOURCES_TRACEPOINT_CALLBACK_H
#define TW_SOURCES_TRACEPOINT_CALLBACK_H

#define TW_TRACEPOINT_ARGS_MAX 17

/* On the callback's stack. */
struct tw_tracepoint_hit {
	struct tw_tracepoint *tracepoint;
	const char *fields; /* once a handler has asked for them */
	unsigned long fields_size;
	unsigned long args[TW_TRACEPOINT_ARGS_MAX];
};

/* Any context, with preemption off. */
void tw_tracepoint_fire(struct tw_tracepoint_hit *hit);

#define TW_AS_WORD(argument)                                                   \
	({                                                                     \
		unsigned long word = 0;                                        \
		__builtin_memcpy(&word, (const void *)&(argument),             \
				 sizeof(argument) < 8 ? sizeof(argument) : 8); \
		word;                                                          \
	})

#define TW_FROM_WORD(type, number)  \
	((union {                   \
		unsigned long word; \
		type value;         \
	}){ .word = args[number] }) \
		.value

#define TW_TYPED_CALLBACK(name, parameters, data, ...)                                      \
	void name parameters;                                                               \
	void name parameters                                                                \
	{                                                                                   \
		tw_tracepoint_fire(&(struct tw_tracepoint_hit){ .tracepoint = data,         \
								.args = { __VA_ARGS__ } }); \
	}

#define TW_TYPED_CALL(name, parameters, ...)                              \
	void name(void *callback, void *data, const unsigned long *args); \
	void name(void *callback, void *data, const unsigned long *args)  \
	{                                                                 \
		((void(*) parameters)callback)(__VA_ARGS__);              \
	}

#endif
