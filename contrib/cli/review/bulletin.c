#include "contrib/cli/review/bulletin.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/report/html.h"
#include "contrib/cli/words.h"

struct tally {
	size_t n;
	enum uf_severity worst;
};

struct totals {
	size_t healthy_hosts, stale_hosts, switches_down, links_down;
	struct tally flaws, alarms; /* Warnings and worse. */
};

static void count(struct tally *tally, enum uf_severity severity)
{
	if (severity < UF_WARNING)
		return;
	tally->n++;
	tally->worst = MAX(tally->worst, severity);
}

static struct totals add_up(const struct uf_bulletin *page)
{
	struct totals totals = { 0 };

	UF_EACH (host, page->snapshot->hosts) {
		const char *tone = uf_bulletin_host_tone(page, host);

		totals.healthy_hosts += uf_same(tone, "good");
		totals.stale_hosts += uf_same(tone, "none");
	}
	UF_EACH (device, page->snapshot->switches)
		totals.switches_down += device->status.down_since_ms != 0;
	UF_EACH (cable, page->cabling->cables)
		totals.links_down += (*cable)->state == UF_DOWN;
	UF_EACH (flaw, page->flaws)
		count(&totals.flaws, flaw->severity);
	UF_EACH (alarm, page->snapshot->alarms)
		if (alarm->status.state == UF_ALARM_ACTIVE)
			count(&totals.alarms, alarm->status.severity);
	return totals;
}

static bool is_stale(const struct uf_snapshot *snapshot)
{
	return snapshot->leaderless || snapshot->switches_unfollowed || snapshot->stale_fabrics.n;
}

/* What is not known is never shown as well. */
static void put_verdict(FILE *out, const struct uf_bulletin *page, const struct totals *totals)
{
	const struct uf_snapshot *snapshot = page->snapshot;
	enum uf_severity worst = MAX(totals->flaws.worst, totals->alarms.worst);
	const char *tone = "none", *words;

	if (totals->healthy_hosts + totals->stale_hosts < snapshot->hosts.n)
		worst = MAX(worst, UF_WARNING);
	if (page->no_snapshot) {
		words = "The fabric could not be read";
	} else if (!snapshot->hosts.n && !snapshot->switches.n) {
		words = "Nothing is published";
	} else if (worst) {
		tone = uf_severity_name(worst);
		words = worst == UF_CRITICAL ? "Critical faults" : "Needs attention";
	} else if (is_stale(snapshot) || totals->stale_hosts) {
		words = "Not current";
	} else if (page->no_flaws || (page->no_alarms && snapshot->origin == UF_FROM_CLUSTER)) {
		words = "Only partly checked";
	} else {
		tone = "good";
		words = "No fault was found";
	}
	uf_html(out, "<p class=\"verdict %s\">%s</p>\n", tone, words);
}

static void put_tile(FILE *out, const char *section, const char *title, const char *tone, size_t n,
		     const char *note)
{
	uf_html(out, "<a class=\"%s\" href=\"#%s\">%s", tone ?: "none", section, title);
	if (tone)
		uf_html(out, "<b>%zu</b><small>%s</small></a>\n", n, note);
	else
		uf_html(out, "<b>&ndash;</b><small>not known</small></a>\n");
}

static void put_stock(FILE *out, const struct uf_bulletin *page, const char *title, size_t n,
		      size_t faulty, const char *fault, size_t stale)
{
	const char *tone = faulty ? "minor" : stale || !n ? "none" : "good";

	put_tile(out, "health", title, page->no_snapshot ? NULL : tone, n,
		 faulty || !stale ? uf_sprintf(page->arena, "%zu %s", faulty, fault)
				  : uf_sprintf(page->arena, "%zu stale", stale));
}

static void put_tally(FILE *out, const char *section, const char *title, struct tally tally,
		      bool unknown, bool stale)
{
	const char *tone = tally.n ? uf_severity_name(tally.worst) : stale ? "none" : "good";

	put_tile(out, section, title, unknown ? NULL : tone, tally.n, "warning or worse");
}

static void put_tiles(FILE *out, const struct uf_bulletin *page, const struct totals *totals)
{
	const struct uf_snapshot *snapshot = page->snapshot;
	size_t stale_links = 0, stale_switches = 0;

	UF_EACH (cable, page->cabling->cables)
		stale_links += (*cable)->stale;
	UF_EACH (device, snapshot->switches)
		stale_switches += uf_inventory_is_stale_switch(page->inventory, device);
	uf_html(out, "<nav>\n");
	put_stock(out, page, "Hosts", snapshot->hosts.n,
		  snapshot->hosts.n - totals->healthy_hosts - totals->stale_hosts, "unhealthy",
		  totals->stale_hosts);
	put_stock(out, page, "Switches", page->cabling->switches.n, totals->switches_down, "down",
		  stale_switches);
	put_stock(out, page, "Links", page->cabling->cables.n, totals->links_down, "down",
		  stale_links);
	put_tally(out, "findings", "Findings", totals->flaws, page->no_flaws, is_stale(snapshot));
	put_tally(out, "alarms", "Alarms", totals->alarms, page->no_alarms, snapshot->leaderless);
	put_tile(out, "changes", "Changes", page->no_changes ? NULL : "info", page->diff.changes.n,
		 page->earlier_name ? "from the baseline" : "since the last report");
	uf_html(out, "</nav>\n");
}

static void put_staleness(FILE *out, const struct uf_snapshot *snapshot)
{
	if (snapshot->leaderless)
		uf_html(out, "<p class=\"note warning\">No leader is alive, so health, groups and "
			     "alarms are as they were last known.</p>\n");
	UF_EACH (fabric, snapshot->stale_fabrics)
		uf_html(out,
			"<p class=\"note warning\">Fabric %s is not being published, and is "
			"shown as it was last known.</p>\n",
			*fabric);
	if (snapshot->switches_unfollowed)
		uf_html(out, "<p class=\"note warning\">No hook follows the Ethernet switches, so "
			     "they are shown as they were last known.</p>\n");
}

static void put_traffic(FILE *out, const struct uf_bulletin *page)
{
	UF_EACH (traffic, page->traffic)
		uf_bulletin_traffic(out, page->arena, traffic);
}

static void put_section(FILE *out, const struct uf_bulletin *page, const char *id,
			const char *title, const char *why_not,
			void (*put)(FILE *, const struct uf_bulletin *))
{
	uf_html(out, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
	if (why_not)
		uf_html(out, "<p class=\"note none\">Not known: %s.</p>\n", why_not);
	else
		put(out, page);
	uf_html(out, "</section>\n");
}

static void put_head(FILE *out, const struct uf_bulletin *page)
{
	const struct uf_snapshot *snapshot = page->snapshot;
	const char *now = uf_moment(page->arena, page->now_ms);

	uf_html(out,
		"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>Fabric report, %s</title>\n<style>",
		now);
	fputs(uf_bulletin_style, out);
	uf_html(out,
		"</style></head><body>\n<header><div><h1>Fabric report</h1>\n"
		"<p class=\"dim\">%s &middot; %s",
		now, page->source);
	if (page->inventory->snapshot && page->inventory->snapshot->origin)
		uf_html(out, ", as of %s", uf_moment(page->arena, snapshot->taken_ms));
	uf_html(out, "</p></div>\n");
}

char *uf_bulletin_text(const struct uf_bulletin *page)
{
	struct totals totals = add_up(page);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	put_head(out, page);
	put_verdict(out, page, &totals);
	uf_html(out, "</header>\n");
	put_staleness(out, page->snapshot);
	put_tiles(out, page, &totals);
	put_section(out, page, "health", "Health", page->no_snapshot, uf_bulletin_health);
	put_section(out, page, "findings", "Findings", page->no_flaws, uf_bulletin_findings);
	put_section(out, page, "alarms", "Alarms", page->no_alarms, uf_bulletin_alarms);
	put_section(out, page, "traffic", "Traffic", page->no_traffic, put_traffic);
	put_section(out, page, "changes", "Changes", page->no_changes, uf_bulletin_changes);
	uf_html(out, "<footer class=\"dim\">Unifabric " PACKAGE_VERSION
		     ". Times are in UTC.</footer>\n</body></html>\n");

	bool failed = ferror(out);

	if (!fclose(out) && !failed && !page->arena->failed)
		return text;
	free(text);
	return NULL;
}
