// SPDX-License-Identifier: GPL-2.0-or-later
/* Drawing histograms. Handler context, holding every CPU's lock. */
#include <linux/kernel.h>

#include "script/stat.h"
#include "writer.h"

#define TW_MARGIN_ROWS 2 /* before the first row that has a count, and after the last */
#define TW_STEPS_PER_ROW_DRAWN (1500 + 12 * tw_limits.histogram_width)

struct tw_drawing {
	struct tw_writer writer;
	const struct tw_stats *stats;
	const struct tw_stat *parts;
	long first, last; /* the rows to draw */
	long tallest;
	long label_width;
};

static long tw_row_count(const struct tw_drawing *drawing, long row)
{
	return tw_stat_bucket(drawing->writer.context, drawing->stats, drawing->parts, row);
}

static int tw_row_label(const struct tw_stats *stats, long row, char *label, size_t size)
{
	if (stats->is_log_linear)
		return snprintf(label, size, "%ld", tw_scale_start(row, stats->row_bits));
	if (!stats->step && row == TW_LOG_ZERO)
		return snprintf(label, size, "0");
	if (!stats->step)
		return snprintf(label, size, "%s%lu", row < TW_LOG_ZERO ? "-" : "",
				1UL << (abs(row - TW_LOG_ZERO) - 1));
	if (row == 0)
		return snprintf(label, size, "<%ld", stats->low);
	if (row == stats->bucket_count - 1)
		return snprintf(label, size, ">%ld", stats->low + (row - 2) * stats->step);
	return snprintf(label, size, "%ld", stats->low + (row - 1) * stats->step);
}

static void tw_choose_rows(struct tw_drawing *drawing)
{
	const struct tw_stats *stats = drawing->stats;
	long first = -1, last = 0, lowest = 0, highest = stats->bucket_count - 1;
	char label[24];

	for (long row = 0; row < stats->bucket_count; row++) {
		long count = tw_row_count(drawing, row);

		if (!count)
			continue;
		first = first < 0 ? row : first;
		last = row;
		drawing->tallest = max(drawing->tallest, count);
	}
	/* Rows for values out of range, or below zero, appear only if there are such values. */
	if (stats->step) {
		lowest = first == 0 ? 0 : 1;
		highest -= last != highest;
	} else if (first >= stats->bucket_count / 2) {
		lowest = stats->bucket_count / 2;
	}
	drawing->first = max(first - TW_MARGIN_ROWS, lowest);
	drawing->last = min(last + TW_MARGIN_ROWS, highest);
	drawing->label_width = max3(5, tw_row_label(stats, drawing->first, label, sizeof(label)),
				    tw_row_label(stats, drawing->last, label, sizeof(label)));
}

static void tw_draw_row(struct tw_drawing *drawing, long row)
{
	long count = tw_row_count(drawing, row);
	long bar = count / DIV_ROUND_UP(drawing->tallest, tw_limits.histogram_width);
	char label[24];

	if (!tw_charge(drawing->writer.context, TW_STEPS_PER_ROW_DRAWN))
		return;
	tw_row_label(drawing->stats, row, label, sizeof(label));
	tw_writer_printf(&drawing->writer, "%*s |", { drawing->label_width }, { .string = label });
	tw_sink_repeat(&drawing->writer.sink, '@', bar);
	tw_sink_repeat(&drawing->writer.sink, ' ', tw_limits.histogram_width - bar);
	tw_writer_printf(&drawing->writer, " %*d\n", { snprintf(NULL, 0, "%ld", drawing->tallest) },
			 { count });
}

static void tw_draw_range(struct tw_drawing *drawing, long from, long end)
{
	for (long row = from; row < end; row++)
		tw_draw_row(drawing, row);
}

/* Of a run of empty rows, HIST_ELISION are drawn beside each row that has a count. */
static void tw_draw_rows(struct tw_drawing *drawing)
{
	long kept = tw_limits.histogram_elision < 0 ? drawing->stats->bucket_count :
						      tw_limits.histogram_elision;
	long undrawn = drawing->first;

	for (long row = drawing->first; row <= drawing->last; row++) {
		long end = min(row + kept, drawing->last) + 1;

		if (!tw_row_count(drawing, row))
			continue;
		if (undrawn < row - kept)
			tw_writer_printf(&drawing->writer, "%*s ~\n", { drawing->label_width },
					 { .string = "" });
		tw_draw_range(drawing, max(undrawn, row - kept), end);
		undrawn = end;
	}
}

void tw_stat_print(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		   char *to)
{
	struct tw_drawing drawing = { .stats = stats, .parts = parts };

	/* For its error, if there is nothing to draw. */
	tw_stat_extract(c, stats, parts, TW_MIN);
	if (c->last_error ||
	    !tw_charge(c, stats->bucket_count * tw_stat_extract_cost(parts, TW_COUNT)))
		return;
	tw_writer_open(&drawing.writer, c, to);
	tw_choose_rows(&drawing);
	tw_writer_printf(&drawing.writer, "%*s |", { drawing.label_width }, { .string = "value" });
	tw_sink_repeat(&drawing.writer.sink, '-', tw_limits.histogram_width);
	tw_writer_format(&drawing.writer, " count\n", NULL);
	tw_draw_rows(&drawing);
	tw_sink_put(&drawing.writer.sink, '\n');
	tw_writer_close(&drawing.writer);
}
