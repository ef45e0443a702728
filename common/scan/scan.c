/* Finds the scan in a file, among whatever else was on the terminal. */
#include "common/scan/scan.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "common/scan/draft.h"
#include "common/scan/tokens.h"

#define ADVICE "save the output of ibnetdiscover, plain or with -g or -p"

typedef int line_reader(struct uf_draft *draft, char *line, struct uf_error *err);

static line_reader *const forms[] = { uf_read_topology_line, uf_read_port_report_line };

/* What people may take for a scan, by a line that gives it away. The first match counts. */
static const struct {
	const char *pattern, *name;
} foreign_forms[] = {
	{ "*: 0x* ports * devid *",
	  "a list from ibnetdiscover -l, -H, -S or -R, which has no links" },
	{ "*: 0x* ports *", "a list from ibhosts, ibswitches or ibnodes, which has no links" },
	{ "[<>] *id=0x*", "the output of ibnetdiscover --diff" },
	{ "[<>] \\[*", "the output of ibnetdiscover --diff" },
	{ "*==(*", "the output of iblinkinfo" },
	{ "CA '*'", "the output of ibstat" },
	{ "Infiniband device '*", "the output of ibstatus" },
	{ "hca_id:*", "the output of ibv_devinfo" },
	{ "Hca[ \t]*\"*", "a net file for ibsim" },
	{ "{ * Ports:*", "a subnet list from OpenSM or ibdiagnet (.lst)" },
	{ "START_*", "ibdiagnet's database (.db_csv), not its .ibnetdiscover file" },
	{ "SwitchName=*", "Slurm's topology.conf" },
	{ "0x* \"*\"", "a node name map" },
	{ "{*", "JSON, and a snapshot must have nothing before its {" },
	{ "\\[", "JSON" },
	{ "\\[[]{\"]*", "JSON" },
	{ "apiVersion:*", "YAML" },
	{ "<[?!]*", "XML or HTML" },
};

/* A foreign form shows early, in the file and in the line, and matching is slow. */
enum { STRAYS_TO_MATCH = 100, BYTES_TO_MATCH = 255 };

struct reader {
	const char *name;
	struct uf_lines lines;
	struct uf_draft draft;
	line_reader *form; /* Set by the first line of the scan. */
	size_t failures;   /* Messages about queries that failed. */
	size_t strays;	   /* Lines that are no part of a scan. */
	const char *foreign_form;
	/* The first stray line since the scan began. It is harmless if the scan is over. */
	char stray[BYTES_TO_MATCH + 1];
	uint32_t stray_line;
};

static const char *foreign_form_of(const char *line)
{
	char start[BYTES_TO_MATCH + 1];

	snprintf(start, sizeof(start), "%.*s", BYTES_TO_MATCH, line);
	for (size_t i = 0; i < UF_COUNT(foreign_forms); i++)
		if (!fnmatch(foreign_forms[i].pattern, start, FNM_CASEFOLD))
			return foreign_forms[i].name;
	return NULL;
}

/* libibnetdisc starts its messages with "FILE.c:LINE; ". */
static bool is_library_error(char *line)
{
	char *at = strcasestr(line, ".c:");
	unsigned number;

	return at && uf_take(&at, ".c:") && uf_take_number(&at, UINT16_MAX, &number) && *at == ';';
}

/* Takes a line that ibnetdiscover wrote to standard error, and counts it if something was missed.
 */
static bool take_message(struct reader *reader, char *line)
{
	if (is_library_error(line)) {
		/* Only FDR10 hangs on Mellanox's attribute 0xff90, which many devices refuse. */
		reader->failures += !strcasestr(line, "0xff90");
		return true;
	}
	if (uf_take(&line, "ibwarn:") || uf_take(&line, "ibpanic:") ||
	    strcasestr(line, "iberror:")) {
		reader->failures += strcasestr(line, "fail") || strcasestr(line, "timeout");
		return true;
	}
	return false;
}

/* The headings of -g, and the progress of -s. */
static bool is_decoration(char *line)
{
	return uf_take(&line, "chassis") || uf_take(&line, "non-chassis") ||
	       uf_take(&line, "hostname:") || (uf_take(&line, "dr") && uf_take(&line, "path"));
}

static void note_stray(struct reader *reader, const char *line)
{
	if (reader->strays++ < STRAYS_TO_MATCH && !reader->foreign_form)
		reader->foreign_form = foreign_form_of(line);
	if (reader->form && !reader->stray_line) {
		snprintf(reader->stray, sizeof(reader->stray), "%s", line);
		reader->stray_line = reader->draft.line;
	}
}

static int refuse_foreign(const char *form, struct uf_error *err)
{
	return uf_fail(err, -EINVAL, "this is %s: " ADVICE, form);
}

static int refuse_stray(struct reader *reader, struct uf_error *err)
{
	const char *form = foreign_form_of(reader->stray);

	reader->draft.line = reader->stray_line;
	if (form)
		return refuse_foreign(form, err);
	return uf_fail(err, -EINVAL, "'%.60s' is not a line of ibnetdiscover's output",
		       reader->stray);
}

static int refuse_second_scan(struct uf_error *err)
{
	return uf_fail(err, -EINVAL, "a second scan starts here: keep each in a file of its own");
}

static int read_comment(const struct reader *reader, char *text, struct uf_error *err)
{
	if (reader->draft.records.n && uf_take(&text, "topology") && uf_take(&text, "file:"))
		return refuse_second_scan(err);
	return 0;
}

static int read_line(struct reader *reader, char *line, struct uf_error *err)
{
	if (reader->lines.number > UF_SCAN_LINE_COUNT_LIMIT)
		return uf_fail(err, -E2BIG, "the file has more than the limit of %d lines",
			       UF_SCAN_LINE_COUNT_LIMIT);
	if (reader->lines.length > UF_SCAN_LINE_LIMIT) {
		const char *form = foreign_form_of(line);

		return form ? refuse_foreign(form, err)
			    : uf_fail(err, -E2BIG, "the line is longer than the limit of %d bytes",
				      UF_SCAN_LINE_LIMIT);
	}
	if (*line == '#')
		return read_comment(reader, line + 1, err);
	for (size_t i = 0; i < UF_COUNT(forms); i++) {
		int rc = forms[i](&reader->draft, line, err);

		if (!rc)
			continue;
		if (reader->stray_line)
			return refuse_stray(reader, err);
		if (reader->form && reader->form != forms[i])
			return refuse_second_scan(err);
		reader->form = forms[i];
		return MIN(rc, 0);
	}
	if (!take_message(reader, line) && !is_decoration(line))
		note_stray(reader, line);
	return 0;
}

static int refuse_empty(const struct reader *reader, struct uf_error *err)
{
	if (reader->foreign_form)
		return refuse_foreign(reader->foreign_form, err);
	if (reader->failures)
		return uf_fail(err, -EINVAL,
			       "the file holds no device, only the errors of a scan that failed");
	return uf_fail(err, -EINVAL, "the file holds no device: " ADVICE);
}

static int blame_line(const struct reader *reader, int rc, struct uf_error *err)
{
	return uf_wrap(err, rc, "%s:%u", reader->name, reader->draft.line);
}

static int read_piece(void *context, char *text, struct uf_error *err)
{
	struct reader *reader = context;

	while (!reader->lines.number && uf_take(&text, UF_BYTE_ORDER_MARK))
		;
	reader->lines.rest = text;
	for (char *line; (line = uf_lines_next(&reader->lines));) {
		reader->draft.line = reader->lines.number;

		int rc = read_line(reader, line, err);

		if (rc < 0)
			return blame_line(reader, rc, err);
	}
	return 0;
}

static int start(struct reader *reader, const char *name, size_t size, struct uf_error *err)
{
	*reader = (struct reader){ .name = name };

	int rc = uf_draft_open(&reader->draft, size, err);

	return rc < 0 ? uf_wrap(err, rc, "%s", name) : 0;
}

static int finish(struct reader *reader, struct uf_subnet **subnet, struct uf_error *err)
{
	bool empty = !reader->draft.records.n;
	int rc = empty ? refuse_empty(reader, err) : uf_draft_finish(&reader->draft, subnet, err);

	if (rc < 0)
		return empty ? uf_wrap(err, rc, "%s", reader->name) : blame_line(reader, rc, err);
	if (reader->failures)
		snprintf((*subnet)->partial, sizeof((*subnet)->partial), "%zu %s failed",
			 reader->failures, reader->failures == 1 ? "query" : "queries");
	return 0;
}

int uf_scan_parse(const char *name, char *text, struct uf_subnet **subnet, struct uf_error *err)
{
	struct reader reader;
	int rc = start(&reader, name, strlen(text), err);

	*subnet = NULL;
	rc = rc ?: read_piece(&reader, text, err);
	rc = rc ?: finish(&reader, subnet, err);
	uf_draft_close(&reader.draft);
	return rc;
}

static int load(const char *path, bool with_twins, struct uf_json_file *json,
		struct uf_subnet **subnet, struct uf_error *err)
{
	struct reader reader;
	int rc = start(&reader, uf_file_name(path), UF_SCAN_SIZE_LIMIT, err);

	*subnet = NULL;
	reader.draft.with_twins = with_twins;
	rc = rc ?: uf_file_read_either(path, UF_SCAN_SIZE_LIMIT, read_piece, &reader, json, err);
	if (!rc && !(json && json->text))
		rc = finish(&reader, subnet, err);
	uf_draft_close(&reader.draft);
	if (rc == -EILSEQ)
		return uf_fail(err, rc,
			       "%s. If it is a cache, print it with ibnetdiscover --load-cache",
			       err->text);
	return rc;
}

int uf_scan_load_either(const char *path, struct uf_json_file *json, struct uf_subnet **subnet,
			struct uf_error *err)
{
	return load(path, false, json, subnet, err);
}

int uf_scan_load_twins(const char *path, struct uf_json_file *json, struct uf_subnet **subnet,
		       struct uf_error *err)
{
	return load(path, true, json, subnet, err);
}
