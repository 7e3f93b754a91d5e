// SPDX-License-Identifier: GPL-2.0-or-later
/* An SVG that is whole without its script, which adds zoom and search. */
#include <math.h>

#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/profile.h"

/* recording/viewer/flamegraph.js has these too. */
#define WIDTH 1200
#define MARGIN 10
#define CHARACTER_WIDTH 7.3

#define ROW_HEIGHT 18
#define TOP 44
#define BOTTOM 30
/* A frame with less than this share of the whole is not drawn. */
#define SMALLEST_SHARE 20000

struct drawing {
	struct conversion *conversion;
	struct profile profile;
	unsigned height;
	double greatest_change;
};

static bool is_drawn(const struct drawing *drawing, const struct call_node *node)
{
	return node->total && node->total >= drawing->profile.root.total / SMALLEST_SHARE;
}

static unsigned depth_of(const struct drawing *drawing, const struct call_node *node)
{
	unsigned depth = 0;

	for (size_t i = 0; i < node->children.room; i++) {
		const struct call_node *child = node->children.slots[i].value;
		unsigned below = child && is_drawn(drawing, child) ? depth_of(drawing, child) : 0;

		depth = MAX(depth, below);
	}
	return depth + 1;
}

static void write_label(FILE *out, const char *name, double width)
{
	int room = (int)((width - 6) / CHARACTER_WIDTH);
	STRBUF(label);

	if (room < 3)
		return;
	if (strlen(name) <= (size_t)room) {
		write_markup(out, name);
		return;
	}
	for (room -= 2; room && (name[room] & 0xc0) == 0x80;)
		room--;
	strbuf_printf(&label, "%.*s..", room, name);
	write_markup(out, label.data);
}

/* In its share of the whole, since the base. */
static double change_of(const struct drawing *drawing, const struct call_node *node)
{
	const struct call_node *root = &drawing->profile.root;

	return (double)node->total / (double)MAX(root->total, 1) -
	       (double)node->base_total / (double)MAX(root->base_total, 1);
}

/* Returns the base's weight in stacks that have gone, which have no width to be drawn with. */
static uint64_t survey_changes(struct drawing *drawing, const struct call_node *node)
{
	uint64_t gone = 0;

	if (!node->total)
		return node->base_total;
	drawing->greatest_change = MAX(drawing->greatest_change, fabs(change_of(drawing, node)));
	for (size_t i = 0; i < node->children.room; i++)
		if (node->children.slots[i].value)
			gone += survey_changes(drawing, node->children.slots[i].value);
	return gone;
}

/* In a comparison, red has grown and blue has shrunk. */
static unsigned colour_of(const struct drawing *drawing, const struct call_node *node)
{
	double change = change_of(drawing, node);
	unsigned hash = 0, pale;

	if (drawing->conversion->base_path) {
		pale = 232 - (unsigned)(140 * fabs(change) / MAX(drawing->greatest_change, 0.05));
		return change > 0 ? 232 << 16 | pale << 8 | pale : pale << 16 | pale << 8 | 232;
	}
	for (const char *at = node->name; *at; at++)
		hash = hash * 31 + (unsigned char)*at;
	return (230 + hash % 26) << 16 | (120 + hash / 26 % 100) << 8 | (60 + hash / 2600 % 40);
}

static void draw(const struct drawing *drawing, const struct call_node *node, uint64_t start,
		 unsigned depth)
{
	struct strings names = table_keys(drawing->conversion->arena, &node->children);
	double whole = (double)drawing->profile.root.total, share = (double)node->total / whole;
	double x = MARGIN + (WIDTH - 2 * MARGIN) * (double)start / whole,
	       width = (WIDTH - 2 * MARGIN) * share;
	unsigned y = drawing->height - BOTTOM - (depth + 1) * ROW_HEIGHT;
	FILE *out = drawing->conversion->out;

	fprintf(out,
		"<g class=\"frame\" data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64
		"\" data-depth=\"%u\" data-name=\"",
		start, node->total, depth);
	write_markup(out, node->name);
	fputs("\"><title>", out);
	write_markup(out, node->name);
	fprintf(out, " (%" PRIu64 " ", node->total);
	write_markup(out, drawing->profile.unit);
	fprintf(out, ", %.2f%%", 100 * share);
	if (drawing->conversion->base_path)
		fprintf(out, "; %+.2f points since the base", 100 * change_of(drawing, node));
	fprintf(out,
		")</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>"
		"<text x=\"%.2f\" y=\"%u\">",
		x, y, width, ROW_HEIGHT - 1, colour_of(drawing, node), x + 3, y + 13);
	write_label(out, node->name, width);
	fputs("</text></g>\n", out);
	vec_for_each(name, &names) {
		const struct call_node *child = table_get(&node->children, name);

		if (is_drawn(drawing, child))
			draw(drawing, child, start, depth + 1);
		start += child->total;
	}
}

bool convert_to_flamegraph(struct conversion *conversion)
{
	struct drawing drawing = { conversion };
	bool is_page = conversion->output_path && ends_with(conversion->output_path, ".html");
	FILE *out = conversion->out;
	uint64_t gone;

	if (!profile_build(&drawing.profile, conversion))
		return false;
	drawing.height = TOP + depth_of(&drawing, &drawing.profile.root) * ROW_HEIGHT + BOTTOM;
	gone = conversion->base_path ? survey_changes(&drawing, &drawing.profile.root) : 0;
	fputs(is_page ? "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>Flame graph</title>\n" :
			"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n",
	      out);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n"
		"<style>text { font: 12px monospace; fill: #1c1c1c } .frame, #reset { cursor: pointer }\n"
		".frame:hover rect { stroke: #000 } .match rect { fill: #c792ea } .outer { opacity: 0.55 }\n"
		".hidden { display: none } #heading { font: bold 16px sans-serif }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fdfcf8\"/>\n"
		"<text id=\"heading\" x=\"%d\" y=\"26\" text-anchor=\"middle\">",
		WIDTH, drawing.height, WIDTH, drawing.height, WIDTH / 2);
	write_markup(out, conversion->title ?: "Flame graph");
	fprintf(out,
		"</text>\n<text id=\"reset\" class=\"hidden\" x=\"%d\" y=\"26\">Reset zoom</text>\n"
		"<foreignObject x=\"%d\" y=\"8\" width=\"230\" height=\"30\">"
		"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\" "
		"placeholder=\"Search (regular expression)\" style=\"width: 220px\"/></foreignObject>\n"
		"<text id=\"matched\" x=\"%d\" y=\"%u\" text-anchor=\"end\"/>\n"
		"<text id=\"details\" x=\"%d\" y=\"%u\">",
		MARGIN, WIDTH - 230, WIDTH - MARGIN, drawing.height - 10, MARGIN,
		drawing.height - 10);
	if (!drawing.profile.root.total)
		fputs("No stack was recorded. ", out);
	if (gone)
		fprintf(out, "%.2f%% of the base was in stacks that have gone. ",
			100 * (double)gone / (double)drawing.profile.root.base_total);
	if (conversion->lost)
		fprintf(out, "%" PRIu64 " events were lost.", conversion->lost);
	fputs("</text>\n", out);
	if (drawing.profile.root.total)
		draw(&drawing, &drawing.profile.root, 0, 0);
	fputs("<script><![CDATA[\n", out);
	if (!write_viewer_file(out, conversion->arena, "flamegraph.js"))
		return false;
	fputs("]]></script>\n</svg>\n", out);
	return true;
}
