/* The page's parts on fabrics, hosts, maintenance and findings. */
#include "common/base/text.h"
#include "common/derive/health.h"
#include "common/report/html.h"
#include "contrib/cli/cluster/standing.h"
#include "contrib/cli/review/bulletin.h"
#include "contrib/cli/words.h"

/* A longer list of like findings starts folded. */
enum { OPEN_LIMIT = 16 };

const char *uf_bulletin_host_tone(const struct uf_bulletin *page, const struct uf_host *host)
{
	if (!uf_condition_find(host->verdict.conditions, UF_READY))
		return "none";
	if (uf_host_fault(&host->verdict))
		return "minor";
	return uf_host_is_stale(page->inventory, host) ? "none" : "good";
}

static void put_fabric(FILE *out, const struct uf_bulletin *page, const struct uf_fabric *fabric)
{
	const struct uf_fabric_status *status = &fabric->status;
	const struct uf_counts *counts = &status->counts;
	bool held = uf_condition_holds(status->conditions, UF_HELD);
	bool stale = uf_strings_have(page->snapshot->stale_fabrics, fabric->meta.name) ||
		     uf_condition_holds(status->conditions, UF_STALE);
	const char *fine = page->snapshot->origin == UF_FROM_SCANS ? "Scanned" : "Current";

	uf_html(out, "<tr><td class=\"name\">%s</td><td><span class=\"tag %s\">%s</span> %s</td>",
		fabric->meta.name, held || stale ? "warning" : "good",
		held	? "Held"
		: stale ? "Stale"
			: fine,
		uf_or(uf_fabric_detail(fabric), ""));
	uf_html(out,
		"<td class=\"n\">%zu</td><td class=\"n\">%zu</td><td class=\"n\">%zu</td>"
		"<td class=\"n\">%zu</td><td>%s</td><td>%s</td></tr>\n",
		(size_t)counts->switches, (size_t)counts->adapters,
		(size_t)counts->unresolved_adapters, (size_t)counts->links,
		uf_or(status->manager.engine, "-"), uf_or(status->publisher, "-"));
}

static const char *state_of(const struct uf_bulletin *page, const struct uf_host *host)
{
	const char *fault = uf_host_fault(&host->verdict);

	if (!uf_host_is_stale(page->inventory, host))
		return fault ?: "Healthy";
	return fault ? uf_sprintf(page->arena, "%s, stale", fault) : "Stale";
}

static int compare_by_group(const void *a, const void *b)
{
	const struct uf_host *x = *(const struct uf_host *const *)a;
	const struct uf_host *y = *(const struct uf_host *const *)b;

	return uf_text_compare(x->verdict.group, y->verdict.group)
		       ?: uf_text_compare_natural(x->meta.name, y->meta.name);
}

static void put_map(FILE *out, const struct uf_bulletin *page, struct uf_host_refs hosts)
{
	uf_html(out,
		"<h3>Hosts</h3><p class=\"dim\">A box holds the hosts that share their leaf "
		"switches: %s. A round mark is an unhealthy host, and a grey one is stale.</p>\n"
		"<div class=\"map\"><div>",
		uf_counted(page->arena, page->snapshot->groups.n, "group"));
	for (size_t i = 0; i < hosts.n; i++) {
		const struct uf_host *host = hosts.items[i];

		if (i && !uf_same(host->verdict.group, hosts.items[i - 1]->verdict.group))
			uf_html(out, "</div>\n<div>");
		uf_html(out, "<i class=\"%s\" title=\"%s: %s\"></i>",
			uf_bulletin_host_tone(page, host), host->meta.name, state_of(page, host));
	}
	uf_html(out, "</div></div>\n");
}

/* When all are stale for one cause, the top of the page has said so. */
static bool is_listed(const struct uf_host *host)
{
	return uf_host_fault(&host->verdict) ||
	       uf_condition_holds(host->verdict.conditions, UF_STALE);
}

static void put_unwell(FILE *out, const struct uf_bulletin *page, struct uf_host_refs hosts)
{
	bool scanned = page->snapshot->origin == UF_FROM_SCANS;
	size_t rows = 0;

	for (int faulty = 1; faulty >= 0; faulty--) {
		UF_EACH (each, hosts) {
			const struct uf_host *host = *each;
			const struct uf_condition *cause = uf_condition_find(
				host->verdict.conditions, faulty ? UF_READY : UF_STALE);

			if (!is_listed(host) || faulty != (uf_host_fault(&host->verdict) != NULL))
				continue;
			if (!rows)
				uf_html_table(out, "Host|State|Since|Group|Cause");
			if (rows++ >= UF_HTML_ROW_LIMIT)
				continue;
			uf_html(out,
				"<tr><td class=\"name\">%s</td><td><span class=\"tag %s\">%s</span>"
				"</td><td class=\"name\">%s</td><td><code>%s</code></td><td>%s</td>"
				"</tr>\n",
				host->meta.name, uf_bulletin_host_tone(page, host),
				state_of(page, host),
				cause && !scanned ? uf_moment(page->arena, cause->since_ms) : "-",
				host->verdict.group,
				cause ? cause->message : "no leader has judged it yet");
		}
	}
	if (rows)
		uf_html_table_end(out, rows, "unifabric nodes");
}

static void put_maintenances(FILE *out, const struct uf_bulletin *page)
{
	size_t rows = 0;

	UF_EACH (maintenance, page->snapshot->maintenances) {
		const struct uf_maintenance_status *status = &maintenance->status;

		if (status->phase == UF_MAINTENANCE_ENDED)
			continue;
		if (!rows) {
			uf_html(out, "<h3>Maintenance</h3>\n");
			uf_html_table(out, "Of|Phase|Reason|Until|Detail");
		}
		if (rows++ >= UF_HTML_ROW_LIMIT)
			continue;
		uf_html(out,
			"<tr><td>%s</td><td><span class=\"tag %s\">%s</span></td><td>%s</td>"
			"<td class=\"name\">%s</td><td>%s</td></tr>\n",
			uf_or(status->target, maintenance->meta.name),
			status->phase == UF_MAINTENANCE_REFUSED ? "warning" : "info",
			uf_maintenance_phase_name(status->phase), maintenance->spec.reason,
			uf_moment(page->arena, maintenance->spec.until_ms), status->message);
	}
	if (rows)
		uf_html_table_end(out, rows, "unifabric drain");
}

void uf_bulletin_health(FILE *out, const struct uf_bulletin *page)
{
	const struct uf_snapshot *snapshot = page->snapshot;
	struct uf_host_refs hosts = { 0 };

	if (snapshot->fabrics.n) {
		uf_html_table(out, "InfiniBand fabric|State|#Switches|#Adapters|#With no host|"
				   "#Links up|Routing|Publisher");
		UF_EACH (fabric, snapshot->fabrics)
			put_fabric(out, page, fabric);
		uf_html_table_end(out, 0, NULL);
	}
	UF_EACH (host, snapshot->hosts)
		UF_APPEND(page->arena, &hosts, host);
	UF_SORT(hosts, compare_by_group);
	if (hosts.n)
		put_map(out, page, hosts);
	else
		uf_html(out, "<p>No host is known.</p>\n");
	put_unwell(out, page, hosts);
	put_maintenances(out, page);
	UF_EACH (gap, snapshot->missing)
		uf_html(out, "<p class=\"note none\">Missing: %s.</p>\n", *gap);
}

static void put_fold(FILE *out, const struct uf_bulletin *page, struct uf_flaws like)
{
	const struct uf_flaw *first = like.items;
	const char *severity = uf_severity_name(first->severity);
	bool shared = true;

	UF_EACH (flaw, like)
		shared &= uf_same(flaw->remedy, first->remedy);
	uf_html(out, "<details %s><summary><span class=\"tag %s\">%s</span> %s",
		first->severity >= UF_WARNING && like.n <= OPEN_LIMIT ? "open" : "", severity,
		severity, uf_or(first->title, first->check));
	if (like.n > 1)
		uf_html(out, " (%zu)", like.n);
	uf_html(out, " <code>%s %s</code></summary>\n", first->check,
		page->snapshot->fabrics.n > 1 ? first->fabric : "");
	if (shared && first->remedy)
		uf_html(out, "<p class=\"note info\">Remedy: %s</p>\n", first->remedy);
	uf_html_table(out, shared ? "Where|What" : "Where|What|Remedy");
	for (size_t i = 0; i < MIN(like.n, UF_HTML_ROW_LIMIT); i++) {
		uf_html(out, "<tr><td>%s</td><td>%s</td>", like.items[i].subject,
			like.items[i].message);
		if (!shared)
			uf_html(out, "<td>%s</td>", like.items[i].remedy);
		uf_html(out, "</tr>\n");
	}
	uf_html_table_end(out, like.n, "unifabric check -o wide");
	uf_html(out, "</details>\n");
}

void uf_bulletin_findings(FILE *out, const struct uf_bulletin *page)
{
	struct uf_flaws flaws = page->flaws, like;

	if (!flaws.n || flaws.items->severity < UF_WARNING)
		uf_html(out, "<p>The checks found no fault.</p>\n");
	for (size_t i = 0; i < flaws.n; i += like.n) {
		like = uf_flaws_like(flaws, i);
		if (!like.items->unknown)
			put_fold(out, page, like);
	}
	UF_EACH (flaw, flaws)
		if (flaw->unknown)
			uf_html(out,
				"<p class=\"note none\">Not checked: %s <code class=\"dim\">%s %s"
				"</code></p>\n",
				flaw->message, flaw->check,
				page->snapshot->fabrics.n > 1 ? flaw->fabric : "");
}
