/* The page's part on one fabric's traffic, from its daemon's answers. */
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/report/chart.h"
#include "common/report/html.h"
#include "contrib/cli/output/traffic.h"
#include "contrib/cli/review/bulletin.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"

/* More than any daemon has. They bound what a false one can make us draw. */
enum { SOURCE_LIMIT = 8, LIST_LIMIT = 16, SAMPLE_LIMIT = 600 };

const char *const uf_bulletin_routes[] = {
	[UF_ASK_MAP] = "traffic",
	[UF_ASK_BYTES] = "history?counter=transmit_bytes",
	[UF_ASK_LOAD] = "history?counter=load",
	[UF_ASK_CONGESTION] = "history?counter=congestion",
	[UF_ASK_ERRORS] = "ports?sort=errors&limit=10",
	[UF_ASK_GROUPS] = "groups",
};

struct sheet {
	FILE *out;
	struct uf_arena *arena;
	const struct uf_bulletin_traffic *traffic;
	const cJSON *source; /* Its item of the traffic map. */
};

static const cJSON *member(const cJSON *json, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(json, key);
}

static bool is_of_source(const struct sheet *sheet, const cJSON *item)
{
	return uf_same(uf_json_string(item, "source"), uf_json_string(sheet->source, "source")) &&
	       uf_same(uf_json_string(item, "cluster"), uf_json_string(sheet->source, "cluster"));
}

static const char *percent(struct uf_arena *arena, double share)
{
	if (share < 0)
		return "-";
	return share > 0 && share < 0.01 ? "<1%" : uf_sprintf(arena, "%.0f%%", 100 * MIN(share, 1));
}

static void put_rate(const struct sheet *sheet, double bytes)
{
	uf_html(sheet->out, "<td class=\"n\">%s</td>", uf_traffic_rate(sheet->arena, bytes));
}

static void put_share(const struct sheet *sheet, double share, double hot)
{
	uf_html(sheet->out, "<td class=\"n %s\">%s</td>", share >= hot ? "critical" : "",
		percent(sheet->arena, share));
}

static void put_spread(const struct sheet *sheet, const cJSON *spread, double hot)
{
	put_share(sheet, uf_figure(spread, "avg"), hot);
	put_share(sheet, uf_figure(spread, "max"), hot);
}

static double width_of(double share)
{
	return 100 * MIN(MAX(share, 0), 1);
}

static void put_port(const struct sheet *sheet, const char *device, const char *port)
{
	uf_html(sheet->out, "<td>%s%s%s</td>", device ?: "-", port ? "/" : "", port);
}

static struct uf_samples samples_of(struct uf_arena *arena, const cJSON *values)
{
	struct uf_samples samples = { 0 };
	const cJSON *value;

	cJSON_ArrayForEach (value, values)
		if (samples.n < SAMPLE_LIMIT)
			UF_APPEND(arena, &samples, uf_traffic_figure(value));
	return samples;
}

static void put_chart(const struct sheet *sheet, enum uf_bulletin_question question,
		      const char *title)
{
	struct uf_arena *arena = sheet->arena;
	const cJSON *item;

	cJSON_ArrayForEach (item, sheet->traffic->items[question])
		if (is_of_source(sheet, item))
			break;

	struct uf_samples average = samples_of(arena, member(item, "values"));
	struct uf_samples worst = samples_of(arena, member(item, "max"));
	double peak = MAX(uf_samples_peak(average), uf_samples_peak(worst));
	int64_t span_ms =
		(int64_t)(MIN(uf_tally(item, "stepSeconds"), 86400) * average.n) * UF_SECOND;
	bool is_rate = question == UF_ASK_BYTES;
	double full = is_rate ? 0 : question == UF_ASK_LOAD ? 1 : UF_HOT_CONGESTION;

	if (peak < 0) {
		uf_html(sheet->out, "<p class=\"dim\">%s: no history.</p>\n", title);
		return;
	}
	uf_html(sheet->out, "<figure><figcaption>%s <b>peak %s</b></figcaption>", title,
		is_rate ? uf_traffic_rate(arena, peak) : percent(arena, peak));
	uf_chart(sheet->out, title, average, worst, MAX(1.05 * peak, full));
	uf_html(sheet->out, "<small><span>%s ago</span>%s<span>now</span></small></figure>\n",
		uf_span(arena, span_ms),
		is_rate ? "all ports together" : "average, and worst port");
}

static void put_tiers(const struct sheet *sheet)
{
	const cJSON *tier;
	size_t rows = 0;

	uf_html_table(sheet->out, "Tier|#Ports|#Traffic|#Load|#max||#Congestion|#max|Busiest port");
	cJSON_ArrayForEach (tier, member(sheet->source, "tiers")) {
		const cJSON *load = member(tier, "load"), *busiest = member(tier, "busiest");
		char *name = uf_strdup(sheet->arena, uf_json_string(tier, "tier"));

		if (rows++ == LIST_LIMIT)
			break;
		for (char *at = name; at && (at = strchr(at, '_'));)
			*at = ' ';
		uf_html(sheet->out, "<tr><td class=\"name\">%s</td><td class=\"n\">%zu</td>", name,
			uf_tally(tier, "ports"));
		put_rate(sheet, uf_figure(tier, "bytesPerSecond"));
		put_spread(sheet, load, UF_HOT_LOAD);
		uf_html(sheet->out,
			"<td><div class=\"bar\"><i style=\"width:%.1f%%\"></i>"
			"<i style=\"width:%.1f%%\"></i></div></td>",
			width_of(uf_figure(load, "avg")), width_of(uf_figure(load, "max")));
		put_spread(sheet, member(tier, "congestion"), UF_HOT_CONGESTION);
		put_port(sheet, uf_json_string(busiest, "device"), uf_json_string(busiest, "port"));
		uf_html(sheet->out, "</tr>\n");
	}
	uf_html_table_end(sheet->out, 0, NULL);
}

static void put_top(const struct sheet *sheet, const char *kind, const char *ranking,
		    const char *titles)
{
	const cJSON *list = member(member(sheet->source, kind), ranking), *device;
	size_t rows = 0;

	if (!cJSON_GetArraySize(list))
		return;
	uf_html_table(sheet->out, titles);
	cJSON_ArrayForEach (device, list) {
		if (rows++ == LIST_LIMIT)
			break;
		uf_html(sheet->out, "<tr><td>%s</td>",
			uf_or(uf_json_string(device, "device"), uf_json_string(device, "id")));
		if (uf_same(ranking, "bandwidth"))
			put_rate(sheet, MAX(uf_figure(device, "transmitBytesPerSecond"), 0) +
						MAX(uf_figure(device, "receiveBytesPerSecond"), 0));
		else
			put_share(sheet, uf_figure(member(device, "congestion"), "max"),
				  UF_HOT_CONGESTION);
		uf_html(sheet->out, "</tr>\n");
	}
	uf_html_table_end(sheet->out, 0, NULL);
}

static void put_errors(const struct sheet *sheet)
{
	const cJSON *port;
	size_t rows = 0;

	cJSON_ArrayForEach (port, sheet->traffic->items[UF_ASK_ERRORS]) {
		if (!is_of_source(sheet, port) || !uf_tally(port, "errorsLastHour") ||
		    rows == LIST_LIMIT)
			continue;
		if (!rows++) {
			uf_html(sheet->out, "<h4>Errors in the last hour</h4>\n");
			uf_html_table(sheet->out, "Counted at|Other end|#Errors");
		}
		uf_html(sheet->out, "<tr>");
		put_port(sheet, uf_json_string(port, "device"), uf_json_string(port, "port"));
		put_port(sheet, uf_json_string(port, "peerDevice"),
			 uf_json_string(port, "peerPort"));
		uf_html(sheet->out, "<td class=\"n\">%zu</td></tr>\n",
			uf_tally(port, "errorsLastHour"));
	}
	if (rows)
		uf_html_table_end(sheet->out, 0, NULL);
}

static void put_groups(const struct sheet *sheet)
{
	const cJSON *group;
	size_t rows = 0;

	cJSON_ArrayForEach (group, sheet->traffic->items[UF_ASK_GROUPS]) {
		if (!is_of_source(sheet, group) || !uf_tally(group, "ports"))
			continue;
		if (!rows) {
			uf_html(sheet->out, "<h4>Device groups</h4>\n");
			uf_html_table(
				sheet->out,
				"Group|#Devices|#Sends|#Receives|#Load|#max|#Congestion|#max");
		}
		if (rows++ >= UF_HTML_ROW_LIMIT)
			continue;
		uf_html(sheet->out, "<tr><td>%s</td><td class=\"n\">%zu</td>",
			uf_json_string(group, "name"), uf_tally(group, "devices"));
		put_rate(sheet, uf_figure(group, "transmitBytesPerSecond"));
		put_rate(sheet, uf_figure(group, "receiveBytesPerSecond"));
		put_spread(sheet, member(group, "load"), UF_HOT_LOAD);
		put_spread(sheet, member(group, "congestion"), UF_HOT_CONGESTION);
		uf_html(sheet->out, "</tr>\n");
	}
	if (rows)
		uf_html_table_end(sheet->out, rows, "unifabric top --group '*'");
}

static void put_source(const struct sheet *sheet)
{
	const cJSON *source = sheet->source, *ports = member(source, "ports");
	const char *problem = uf_json_string(source, "problem");
	FILE *out = sheet->out;

	uf_html(out, "<h3>%s <small>%s %s: %zu of %zu ports are read</small></h3>\n",
		sheet->traffic->fabric, uf_json_string(source, "cluster"),
		uf_json_string(source, "source"), uf_tally(ports, "read"),
		uf_tally(ports, "total"));
	if (problem)
		uf_html(out, "<p class=\"note warning\">Counters are missing: %s</p>\n", problem);
	else if (!uf_tally(ports, "read"))
		uf_html(out, "<p class=\"note none\">Not known: a rate takes two recent readings "
			     "of a port.</p>\n");
	if (!uf_tally(ports, "read"))
		return;
	uf_html(out, "<div class=\"row\">");
	put_chart(sheet, UF_ASK_BYTES, "Sent");
	put_chart(sheet, UF_ASK_LOAD, "Load");
	put_chart(sheet, UF_ASK_CONGESTION, "Congestion");
	uf_html(out, "</div><h4>At the last reading</h4>\n");
	put_tiers(sheet);
	uf_html(out, "<br><div class=\"row\">");
	put_top(sheet, "servers", "bandwidth", "Busiest hosts|#In and out");
	put_top(sheet, "switches", "bandwidth", "Busiest switches|#In and out");
	put_top(sheet, "servers", "congestion", "Congested hosts|#Worst port");
	put_top(sheet, "switches", "congestion", "Congested switches|#Worst port");
	uf_html(out, "</div>\n");
	put_errors(sheet);
	put_groups(sheet);
}

void uf_bulletin_traffic(FILE *out, struct uf_arena *arena,
			 const struct uf_bulletin_traffic *traffic)
{
	struct sheet sheet = { out, arena, .traffic = traffic };
	size_t sources = 0;

	cJSON_ArrayForEach (sheet.source, traffic->items[UF_ASK_MAP])
		if (sources++ < SOURCE_LIMIT)
			put_source(&sheet);
	if (!sources)
		uf_html(out, "<h3>%s</h3>\n", traffic->fabric);
	if (traffic->problem)
		uf_html(out, "<p class=\"note none\">%s: %s.</p>\n",
			sources ? "A part is missing" : "Not known", traffic->problem);
}
