/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one printf: the translator checks formats with it, the kernel's sprintf and staprun render
 * with it. It needs no library and keeps no state, so it runs in any context.
 */
#ifndef TW_SHARED_FORMAT_H
#define TW_SHARED_FORMAT_H

#include "escape.h"
#include "value.h"

#define TW_FORMAT_WIDTH_MAX 8192
#define TW_FORMAT_MEMORY_MAX 1024
#define TW_FORMAT_ARGS_MAX 256

enum {
	TW_FORMAT_LEFT = 1,
	TW_FORMAT_ZERO = 2,
	TW_FORMAT_PLUS = 4,
	TW_FORMAT_SPACE = 8,
	TW_FORMAT_ALTERNATE = 16,
};

enum { TW_FORMAT_UNSET = -1, TW_FORMAT_STAR = -2 };

struct tw_conversion {
	int flags;
	int width;
	int precision;
	char letter; /* 0: not a valid conversion */
};

struct tw_sink {
	char *at, *end;
	void (*drain)(struct tw_sink *sink); /* makes room; without it the text is cut */
	int (*read_byte)(struct tw_sink *sink,
			 unsigned long address); /* for %m; negative: a fault */
};

static inline void tw_sink_put(struct tw_sink *sink, int byte)
{
	if (sink->at == sink->end && sink->drain)
		sink->drain(sink);
	if (sink->at < sink->end)
		*sink->at++ = (char)byte;
}

static inline void tw_sink_repeat(struct tw_sink *sink, int byte, long count)
{
	while (count-- > 0 && (sink->drain || sink->at < sink->end))
		tw_sink_put(sink, byte);
}

static inline void tw_sink_write(struct tw_sink *sink, const char *text, long length)
{
	while (length-- > 0)
		tw_sink_put(sink, *text++);
}

static inline int tw_format_clamp(long size)
{
	return size > TW_FORMAT_WIDTH_MAX || size < 0 ? TW_FORMAT_WIDTH_MAX : (int)size;
}

static inline const char *tw_format_parse_size(const char *at, int *size)
{
	if (*at == '*') {
		*size = TW_FORMAT_STAR;
		return at + 1;
	}
	for (; *at >= '0' && *at <= '9'; at++)
		*size = tw_format_clamp((*size < 0 ? 0 : *size) * 10 + *at - '0');
	return at;
}

static inline int tw_format_flag(char letter)
{
	switch (letter) {
	case '-':
		return TW_FORMAT_LEFT;
	case '0':
		return TW_FORMAT_ZERO;
	case '+':
		return TW_FORMAT_PLUS;
	case ' ':
		return TW_FORMAT_SPACE;
	case '#':
		return TW_FORMAT_ALTERNATE;
	default:
		return 0;
	}
}

/* @at follows a '%'. Returns what follows the conversion. */
static inline const char *tw_format_parse(const char *at, struct tw_conversion *conversion)
{
	*conversion = (struct tw_conversion){
		.flags = 0, .width = TW_FORMAT_UNSET, .precision = TW_FORMAT_UNSET, .letter = 0
	};
	for (; tw_format_flag(*at); at++)
		conversion->flags |= tw_format_flag(*at);
	at = tw_format_parse_size(at, &conversion->width);
	if (*at == '.') {
		conversion->precision = 0;
		at = tw_format_parse_size(at + 1, &conversion->precision);
	}
	while (*at == 'l')
		at++;
	for (const char *known = "dsiuxXopcbmM%"; *known && !conversion->letter; known++)
		if (*known == *at)
			conversion->letter = *at;
	return *at ? at + 1 : at;
}

static inline void tw_format_padded(struct tw_sink *sink, const struct tw_conversion *conversion,
				    const char *text, long length)
{
	if (!(conversion->flags & TW_FORMAT_LEFT))
		tw_sink_repeat(sink, ' ', conversion->width - length);
	tw_sink_write(sink, text, length);
	if (conversion->flags & TW_FORMAT_LEFT)
		tw_sink_repeat(sink, ' ', conversion->width - length);
}

/* Writes the digits backwards from @end, and returns the first. */
static inline char *tw_format_digits(char *end, unsigned long value, char letter)
{
	const char *digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	int bits = letter == 'o' ? 3 : letter == 'x' || letter == 'X' || letter == 'p' ? 4 : 0;

	do {
		*--end = digits[bits ? value & ((1U << bits) - 1) : value % 10];
		value = bits ? value >> bits : value / 10;
	} while (value);
	return end;
}

static inline const char *tw_format_prefix(const struct tw_conversion *conversion, long value)
{
	int flags = conversion->flags;

	switch (conversion->letter) {
	case 'd':
	case 'i':
		return value < 0	       ? "-" :
		       flags & TW_FORMAT_PLUS  ? "+" :
		       flags & TW_FORMAT_SPACE ? " " :
						 "";
	case 'p':
		return "0x";
	case 'x':
		return flags & TW_FORMAT_ALTERNATE ? "0x" : "";
	case 'X':
		return flags & TW_FORMAT_ALTERNATE ? "0X" : "";
	case 'o':
		return flags & TW_FORMAT_ALTERNATE ? "0" : "";
	default:
		return "";
	}
}

static inline void tw_format_number(struct tw_sink *sink, const struct tw_conversion *conversion,
				    long value)
{
	const char *prefix = tw_format_prefix(conversion, value);
	unsigned long magnitude = prefix[0] == '-' ? -(unsigned long)value : (unsigned long)value;
	char buffer[24], *end = buffer + sizeof(buffer);
	const char *digits = tw_format_digits(end, magnitude, conversion->letter);
	long prefix_length = !prefix[0] ? 0 : !prefix[1] ? 1 : 2;
	long zeros =
		conversion->precision > end - digits ? conversion->precision - (end - digits) : 0;
	long padding = conversion->width - prefix_length - zeros - (end - digits);

	if (!(conversion->flags & TW_FORMAT_LEFT) && padding > 0) {
		if (conversion->flags & TW_FORMAT_ZERO)
			zeros += padding;
		else
			tw_sink_repeat(sink, ' ', padding);
		padding = 0;
	}
	tw_sink_write(sink, prefix, prefix_length);
	tw_sink_repeat(sink, '0', zeros);
	tw_sink_write(sink, digits, end - digits);
	tw_sink_repeat(sink, ' ', padding);
}

static inline void tw_format_character(struct tw_sink *sink, const struct tw_conversion *conversion,
				       unsigned char byte)
{
	char text[TW_ESCAPE_MAX] = { (char)byte };
	long length = 1;

	if (conversion->flags & TW_FORMAT_ALTERNATE)
		length = tw_escape_byte(text, byte, '\'');
	tw_format_padded(sink, conversion, text, length);
}

static inline void tw_format_string(struct tw_sink *sink, const struct tw_conversion *conversion,
				    const char *text)
{
	long length = 0;

	while (length != conversion->precision && text[length])
		length++;
	tw_format_padded(sink, conversion, text, length);
	/* For binary output, the flag 0 writes the string's terminator. */
	if (conversion->flags & TW_FORMAT_ZERO)
		tw_sink_put(sink, 0);
}

/* The precision, or else the width, is the number's size; the width is the field's. */
static inline void tw_format_binary(struct tw_sink *sink, const struct tw_conversion *conversion,
				    unsigned long value)
{
	int size = conversion->precision >= 0 ? conversion->precision : conversion->width;

	if (size != 1 && size != 2 && size != 4)
		size = 8;
	if (!(conversion->flags & TW_FORMAT_LEFT))
		tw_sink_repeat(sink, 0, conversion->width - size);
	for (int i = 0; i < size; i++)
		tw_sink_put(sink, (int)(value >> (8 * i) & 0xff));
	if (conversion->flags & TW_FORMAT_LEFT)
		tw_sink_repeat(sink, 0, conversion->width - size);
}

static inline void tw_format_memory(struct tw_sink *sink, const struct tw_conversion *conversion,
				    unsigned long address, long size)
{
	long padding = conversion->width - (conversion->letter == 'M' ? 2 * size : size);

	if (!(conversion->flags & TW_FORMAT_LEFT))
		tw_sink_repeat(sink, ' ', padding);
	for (long i = 0; i < size; i++) {
		int byte = sink->read_byte ? sink->read_byte(sink, address + i) : -1;

		if (byte < 0)
			return;
		if (conversion->letter == 'M')
			tw_sink_put(sink, "0123456789abcdef"[byte >> 4]);
		tw_sink_put(sink, conversion->letter == 'M' ? "0123456789abcdef"[byte & 15] : byte);
	}
	if (conversion->flags & TW_FORMAT_LEFT)
		tw_sink_repeat(sink, ' ', padding);
}

/* Replaces each '*' with the next argument, and returns the arguments that are left. */
static inline const union tw_value *tw_format_stars(struct tw_conversion *conversion,
						    const union tw_value *args)
{
	if (conversion->width == TW_FORMAT_STAR) {
		unsigned long width = (args++)->number;

		if ((long)width < 0)
			conversion->flags |= TW_FORMAT_LEFT;
		conversion->width = tw_format_clamp((long)((long)width < 0 ? -width : width));
	}
	if (conversion->precision == TW_FORMAT_STAR) {
		long precision = (args++)->number;

		conversion->precision =
			precision < 0 ? TW_FORMAT_UNSET : tw_format_clamp(precision);
	}
	return args;
}

/* Returns nonzero if it stopped at a %m or %M of more than TW_FORMAT_MEMORY_MAX bytes. */
static inline int tw_format(struct tw_sink *sink, const char *format, const union tw_value *args)
{
	struct tw_conversion conversion;
	long size;

	while (*format) {
		if (*format != '%') {
			tw_sink_put(sink, *format++);
			continue;
		}
		format = tw_format_parse(format + 1, &conversion);
		args = tw_format_stars(&conversion, args);
		switch (conversion.letter) {
		case 0:
		case '%':
			tw_sink_put(sink, '%');
			break;
		case 's':
			tw_format_string(sink, &conversion, (args++)->string);
			break;
		case 'c':
			tw_format_character(sink, &conversion, (unsigned char)(args++)->number);
			break;
		case 'b':
			tw_format_binary(sink, &conversion, (args++)->number);
			break;
		case 'm':
		case 'M':
			size = conversion.precision >= 0 ? conversion.precision : 1;
			if (size > TW_FORMAT_MEMORY_MAX)
				return 1;
			tw_format_memory(sink, &conversion, (args++)->number, size);
			break;
		default:
			tw_format_number(sink, &conversion, (args++)->number);
		}
	}
	return 0;
}

/*
 * Fills @types, which has room for TW_FORMAT_ARGS_MAX, with a letter for each argument: 's' for a
 * string, 'm' for the address of memory to read, else 'd'. Returns their count; -1 if the format
 * is invalid, -2 if there are too many.
 */
static inline int tw_format_signature(const char *format, char *types)
{
	struct tw_conversion conversion;
	int count = 0;

	while (*format) {
		if (*format++ != '%')
			continue;
		format = tw_format_parse(format, &conversion);
		if (!conversion.letter)
			return -1;
		for (int stars = (conversion.width == TW_FORMAT_STAR) +
				 (conversion.precision == TW_FORMAT_STAR);
		     stars; stars--) {
			if (count == TW_FORMAT_ARGS_MAX)
				return -2;
			types[count++] = 'd';
		}
		if (conversion.letter == '%')
			continue;
		if (count == TW_FORMAT_ARGS_MAX)
			return -2;
		types[count] = 'd';
		if (conversion.letter == 's')
			types[count] = 's';
		if (conversion.letter == 'm' || conversion.letter == 'M')
			types[count] = 'm';
		count++;
	}
	return count;
}

#endif
