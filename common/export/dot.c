#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/export/picture.h"
#include "common/export/writer.h"
#include "common/schedule/hostlist.h"

#define FAULT_COLOUR "\"#c0182b\""

enum { LABEL_WIDTH = 40, MOST_LABEL_LINES = 4 };

/* Inside quotes Graphviz still reads backslash escapes, and HTML's entities. */
static void print_text(FILE *out, const char *text, size_t length)
{
	char clean[UF_TEXT_LIMIT + 1];

	uf_text_clean_into(clean, sizeof(clean), text, length);
	for (const char *c = clean; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
		if (*c == '&')
			fputs("amp;", out);
	}
}

static void print_label_line(FILE *out, const char *text)
{
	if (!text)
		return;
	fputs("\\n", out);
	print_text(out, text, UF_TEXT_LIMIT);
}

/* Breaks a host list after commas, and gives up on one that goes on for long. */
static void print_list(FILE *out, const char *list)
{
	for (int line = 0; *list && line < MOST_LABEL_LINES; line++) {
		size_t length = strcspn(list, ",");

		while (list[length] && length + strcspn(list + length + 1, ",") < LABEL_WIDTH)
			length += 1 + strcspn(list + length + 1, ",");
		length += list[length] == ',';
		fputs("\\n", out);
		print_text(out, list, length);
		list += length;
	}
	if (*list)
		fputs(" ...", out);
}

static void print_box(struct uf_export *export, const struct uf_box *box)
{
	bool hosts = box->tier == UF_BOX_HOSTS;
	FILE *out = export->out;

	fprintf(out, "\t\tn%zu [label=\"", box->number);
	if (box->names.n == 1) {
		print_text(out, box->names.items[0], UF_TEXT_LIMIT);
	} else {
		fprintf(out, "%zu %s", box->names.n, hosts ? "hosts" : "switches");
		if (hosts) {
			print_list(out, uf_hostlist_compress(export->arena, box->names) ?: "");
		} else {
			print_label_line(out, box->names.items[0]);
			fputs(box->names.n > 2 ? " ..." : "", out);
			print_label_line(out, box->names.items[box->names.n - 1]);
		}
	}
	print_label_line(out, box->domain);
	print_label_line(out, box->fault);
	fputc('"', out);
	if (hosts)
		fputs(", style=\"rounded,filled\"", out);
	if (box->fault)
		fputs(", color=" FAULT_COLOUR ", fillcolor=\"#fbdcdc\", penwidth=2", out);
	else if (hosts)
		fputs(", fillcolor=white", out);
	fputs("];\n", out);
}

static void print_rank(struct uf_export *export, struct uf_boxes boxes, int64_t tier)
{
	fputs("\t{\n", export->out);
	if (tier == UF_BOX_HOSTS)
		fputs("\t\trank=same; tier0 [label=\"hosts\", shape=plain, style=solid];\n",
		      export->out);
	else if (tier != UF_BOX_UNRANKED)
		fprintf(export->out,
			"\t\trank=same; tier%" PRId64 " [label=\"tier %" PRId64
			"\", shape=plain, style=solid];\n",
			tier, tier);
	UF_EACH (box, boxes)
		if ((*box)->tier == tier)
			print_box(export, *box);
	fputs("\t}\n", export->out);
	if (tier > UF_BOX_HOSTS)
		fprintf(export->out, "\ttier%" PRId64 " -- tier%" PRId64 " [style=invis];\n", tier,
			tier - 1);
}

static void print_line(FILE *out, const struct uf_line *line)
{
	size_t up = line->cables - line->down;

	if (up) {
		fprintf(out, "\tn%zu -- n%zu", line->upper->number, line->lower->number);
		if (up > 1)
			fprintf(out, " [label=\"%zu\", penwidth=2]", up);
		fputs(";\n", out);
	}
	if (!line->down)
		return;
	fprintf(out, "\tn%zu -- n%zu [label=\"%zu down", line->upper->number, line->lower->number,
		line->down);
	print_label_line(out, line->fault);
	fprintf(out, "%s\", style=dashed, color=" FAULT_COLOUR ", fontcolor=" FAULT_COLOUR "];\n",
		line->down > 1 ? " ..." : "");
}

int uf_write_dot(struct uf_export *export)
{
	struct uf_picture picture = uf_picture_draw(export);

	if (export->arena->failed)
		return uf_no_memory(&export->err);
	if (!picture.boxes.n)
		return uf_fail(&export->err, -EINVAL, "there are no hosts or switches to export");
	fputs("graph unifabric {\n"
	      "\tgraph [rankdir=LR, ranksep=1.5, nodesep=0.2];\n"
	      "\tnode [shape=box, style=filled, fillcolor=\"#e3ecf7\", fontname=Helvetica];\n"
	      "\tedge [tailport=e, headport=w, color=gray55, fontname=Helvetica, fontsize=11];\n",
	      export->out);
	for (int64_t tier = picture.top_tier; tier >= UF_BOX_UNRANKED; tier--)
		print_rank(export, picture.boxes, tier);
	UF_EACH (line, picture.lines)
		print_line(export->out, *line);
	fputs("}\n", export->out);
	return 0;
}
