#include "contrib/cli/output/flaws.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"

/* A fold shows so many in full, and so many more by their subjects. */
enum { IN_FULL = 3, WITH_OWN_REMEDY = 8, LINES_OF_SUBJECTS = 3, WIDTH = 100 };

static const char *verdict(const struct uf_flaw *flaw)
{
	return flaw->unknown ? "unknown" : uf_severity_name(flaw->severity);
}

static void print_rows(struct uf_cli *cli, struct uf_flaws flaws)
{
	static const struct uf_column columns[] = {
		{ .title = "CHECK" },	{ .title = "SEVERITY" }, { .title = "FABRIC" },
		{ .title = "SUBJECT" }, { .title = "DEVICE" },	 { .title = "PORT" },
		{ .title = "MESSAGE" }, { .title = "REMEDY" },	 { 0 },
	};
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (flaw, flaws) {
		uf_table_add(&table, flaw->check);
		uf_table_add(&table, verdict(flaw));
		uf_table_add(&table, flaw->fabric);
		uf_table_add(&table, flaw->subject);
		uf_table_add(&table, flaw->at.device);
		uf_table_add(&table, flaw->at.port);
		uf_table_add(&table, flaw->message);
		uf_table_add(&table, flaw->remedy);
	}
	uf_table_print(&table, cli->format);
}

static bool share_remedy(struct uf_flaws like)
{
	UF_EACH (flaw, like)
		if (!uf_same(flaw->remedy, like.items->remedy))
			return false;
	return true;
}

static bool is_at_same_device(const struct uf_flaw *a, const struct uf_flaw *b)
{
	return a->at.device && uf_same(a->at.device, b->at.device);
}

/* The next port of one device is given as "/PORT". */
static const char *short_subject(const struct uf_flaw *flaw)
{
	const char *rest =
		is_at_same_device(flaw - 1, flaw) ? uf_after(flaw->subject, flaw->at.device) : NULL;

	return uf_after(rest, "/") ? rest : flaw->subject;
}

/* Returns how many of them found no room. */
static size_t print_subjects(struct uf_flaws rest)
{
	size_t shown = 0;

	for (int line = 0; line < LINES_OF_SUBJECTS && shown < rest.n; line++) {
		size_t column =
			printf("  %s %s", line ? "    " : "Also", rest.items[shown++].subject);

		while (shown < rest.n &&
		       column + strlen(short_subject(&rest.items[shown])) + 3 <= WIDTH)
			column += printf(", %s", short_subject(&rest.items[shown++]));
		puts(shown < rest.n ? "," : "");
	}
	return rest.n - shown;
}

/* Two crossed cables have one remedy, which follows the second. */
static bool is_told_later(struct uf_flaws shown, const struct uf_flaw *flaw)
{
	for (const struct uf_flaw *later = flaw + 1; later < shown.items + shown.n; later++)
		if (uf_same(later->remedy, flaw->remedy))
			return true;
	return false;
}

static void print_one(const struct uf_flaw *flaw)
{
	if (uf_same(flaw->subject, flaw->fabric))
		printf("  %s\n", flaw->message);
	else
		printf("  %s: %s\n", flaw->subject, flaw->message);
}

/* Returns whether it left something out. */
static bool print_fold(struct uf_flaws like, bool name_fabric)
{
	const struct uf_flaw *first = like.items;
	bool shared = share_remedy(like);
	size_t limit = shared ? IN_FULL : WITH_OWN_REMEDY;
	struct uf_flaws shown = { .items = like.items, .n = like.n <= limit + 1 ? like.n : limit };

	printf("%s: ", verdict(first));
	if (name_fabric && first->fabric)
		printf("%s: ", first->fabric);
	fputs(uf_or(first->title, first->check), stdout);
	if (like.n > 1)
		printf(" (%zu)", like.n);
	printf(" [%s]\n", first->check);
	UF_EACH (flaw, shown) {
		print_one(flaw);
		if (!shared && flaw->remedy && !is_told_later(shown, flaw))
			printf("  Remedy: %s\n", flaw->remedy);
	}

	size_t more = print_subjects(
		(struct uf_flaws){ .items = like.items + shown.n, .n = like.n - shown.n });

	if (more)
		printf("       and %zu more\n", more);
	if (shared && first->remedy)
		printf("  Remedy: %s\n", first->remedy);
	putchar('\n');
	return shown.n < like.n;
}

static bool spans_fabrics(struct uf_flaws flaws)
{
	const char *seen = NULL;

	UF_EACH (flaw, flaws) {
		if (seen && flaw->fabric && strcmp(seen, flaw->fabric))
			return true;
		seen = seen ?: flaw->fabric;
	}
	return false;
}

static void print_totals(struct uf_flaws flaws, bool folded)
{
	size_t counts[UF_CRITICAL + 1] = { 0 };
	const char *separator = "Found: ";

	UF_EACH (flaw, flaws)
		counts[flaw->severity] += !flaw->unknown;
	if (!counts[UF_CRITICAL] && !counts[UF_MINOR] && !counts[UF_WARNING]) {
		fputs("Found nothing above info", stdout);
	} else {
		for (enum uf_severity severity = UF_CRITICAL; severity; severity--) {
			if (!counts[severity])
				continue;
			printf("%s%zu %s", separator, counts[severity], uf_severity_name(severity));
			separator = ", ";
		}
	}
	puts(folded ? ". -o wide gives each finding in full." : ".");
}

/* Fabrics of which the same is said share a line. */
static void print_unknowns(struct uf_flaws flaws, bool name_fabric)
{
	bool continued = false;

	puts("Not checked:");
	UF_EACH (flaw, flaws) {
		const struct uf_flaw *next = flaw + 1 < flaws.items + flaws.n ? flaw + 1 : NULL;
		bool named = name_fabric && flaw->fabric;

		printf("%s%s", continued ? ", " : "  ", named ? flaw->fabric : "");
		continued = named && next && next->fabric && uf_same(next->check, flaw->check) &&
			    uf_same(next->message, flaw->message);
		if (!continued)
			printf("%s%s%s%s [%s]\n", named ? ": " : "", uf_or(flaw->title, ""),
			       flaw->title ? ". " : "", flaw->message, flaw->check);
	}
	putchar('\n');
}

static void print_folded(struct uf_flaws flaws)
{
	bool several = spans_fabrics(flaws), folded = false;
	size_t next = 0;

	while (next < flaws.n && !flaws.items[next].unknown) {
		struct uf_flaws like = uf_flaws_like(flaws, next);

		folded |= print_fold(like, several);
		next += like.n;
	}
	if (next < flaws.n)
		print_unknowns(
			(struct uf_flaws){ .items = flaws.items + next, .n = flaws.n - next },
			several);
	print_totals(flaws, folded);
}

cJSON *uf_flaw_encode(const void *flaws, size_t index)
{
	const struct uf_flaw *flaw = &((const struct uf_flaws *)flaws)->items[index];
	cJSON *json = cJSON_CreateObject();

	if (uf_document_add_text(json, "check", flaw->check) &&
	    uf_document_add_text(json, "severity", uf_severity_name(flaw->severity)) &&
	    uf_document_add_text(json, "subject", flaw->subject) &&
	    uf_document_add_text(json, "message", flaw->message) &&
	    uf_document_add_text(json, "title", flaw->title) &&
	    uf_document_add_text(json, "remedy", flaw->remedy) &&
	    uf_document_add_text(json, "fabric", flaw->fabric) &&
	    uf_document_add_end(json, "at", flaw->at) &&
	    uf_document_add_end(json, "peer", flaw->peer) &&
	    (!flaw->roots.n || uf_document_add_texts(json, "rootGUIDs", flaw->roots)) &&
	    cJSON_AddBoolToObject(json, "unknown", flaw->unknown))
		return json;
	cJSON_Delete(json);
	return NULL;
}

int uf_flaws_print(struct uf_cli *cli, struct uf_flaws flaws)
{
	int status = flaws.n && flaws.items->severity >= UF_WARNING ? UF_EXIT_FINDINGS : 0;

	if (uf_document_wanted(cli))
		return uf_document_print(cli, "findings", flaws.n, uf_flaw_encode, &flaws)
			       ?: status;
	if (cli->format == UF_TABLE)
		print_folded(flaws);
	else
		print_rows(cli, flaws);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}
