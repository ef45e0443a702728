#include "contrib/cli/output/traffic.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"

#define UNKNOWN "-"

enum { BAR_WIDTH = 10, TIER_LIMIT = 16, SIDE_BY_SIDE_WIDTH = 72 };

/* The cells of a grid that is being filled. */
struct sheet {
	struct uf_arena *arena;
	struct uf_cells cells;
};

static const cJSON *member(const cJSON *json, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(json, key);
}

double uf_traffic_figure(const cJSON *item)
{
	return cJSON_IsNumber(item) && item->valuedouble < 1e18 ? item->valuedouble : -1;
}

double uf_figure(const cJSON *json, const char *key)
{
	return uf_traffic_figure(member(json, key));
}

size_t uf_tally(const cJSON *json, const char *key)
{
	return (size_t)MAX(uf_figure(json, key), 0);
}

static const char *text(struct uf_arena *arena, const cJSON *json, const char *key)
{
	return uf_text_clean(arena, uf_json_string(json, key)) ?: "";
}

static void add(struct sheet *sheet, const char *cell)
{
	UF_APPEND(sheet->arena, &sheet->cells, { .text = cell });
}

static void add_count(struct sheet *sheet, double value)
{
	add(sheet, value < 0 ? UNKNOWN : uf_sprintf(sheet->arena, "%.0f", value));
}

const char *uf_traffic_rate(struct uf_arena *arena, double bytes)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
	double bits = 8 * bytes;
	size_t i = 0;

	for (; bits >= 999.5 && i + 1 < UF_COUNT(prefixes); i++)
		bits /= 1000;
	return bytes < 0 ? UNKNOWN
			 : uf_sprintf(arena, "%.*f %sb/s", i && bits < 99.95, bits, prefixes[i]);
}

static void add_rate(struct sheet *sheet, double bytes)
{
	add(sheet, uf_traffic_rate(sheet->arena, bytes));
}

static void add_share(struct sheet *sheet, double share, double hot)
{
	bool is_hot = share >= hot;
	const char *cell = share < 0 ? UNKNOWN
			   : share > 0 && share < 0.01
				   ? "<1%"
				   : uf_sprintf(sheet->arena, "%s%.0f%%", is_hot ? "!" : "",
						100 * MIN(share, 1));

	UF_APPEND(sheet->arena, &sheet->cells, { cell, is_hot ? UF_STYLE_ALERT : UF_STYLE_PLAIN });
}

static void add_spread(struct sheet *sheet, const cJSON *spread, double hot, bool brief)
{
	if (brief)
		add(sheet, "");
	else
		add_share(sheet, uf_figure(spread, "min"), hot);
	add_share(sheet, uf_figure(spread, "avg"), hot);
	add_share(sheet, uf_figure(spread, "max"), hot);
}

/* Solid up to the average, and dashed on to the maximum. */
static void add_bar(struct sheet *sheet, const cJSON *spread)
{
	char bar[BAR_WIDTH + 1] = "";

	for (int i = 0; i < BAR_WIDTH; i++) {
		double middle = (i + 0.5) / BAR_WIDTH;

		bar[i] = (char)(uf_figure(spread, "avg") > middle   ? '#'
				: uf_figure(spread, "max") > middle ? '-'
								    : ' ');
	}
	add(sheet, spread ? uf_sprintf(sheet->arena, "[%s]", bar) : "");
}

static void add_port(struct sheet *sheet, const cJSON *port)
{
	struct uf_arena *arena = sheet->arena;

	add(sheet, port ? uf_sprintf(arena, "%s:%s", text(arena, port, "device"),
				     text(arena, port, "port"))
			: UNKNOWN);
}

#define FIGURE .right = true

static void draw_tiers(struct uf_canvas *canvas, const cJSON *tiers)
{
	bool brief = canvas->width < SIDE_BY_SIDE_WIDTH; /* A column with no text takes no room. */
	const struct uf_grid_column columns[] = {
		{ .title = "TIER" },
		{ "PORTS", FIGURE, .spare = 2 },
		{ "TRAFFIC", FIGURE, .spare = 1 },
		{ brief ? "" : "LOAD min", FIGURE },
		{ brief ? "LOAD avg" : "avg", FIGURE },
		{ "max", FIGURE },
		{ "", .close = true, .spare = 4 },
		{ brief ? "" : "CONGESTION min", FIGURE },
		{ brief ? "CONG avg" : "avg", FIGURE },
		{ "max", FIGURE },
		{ "BUSIEST", .shrinks = true, .spare = 5 },
		{ "MOST CONGESTED", .shrinks = true, .spare = 6 },
	};
	struct sheet sheet = { .arena = canvas->arena };
	const cJSON *tier;
	size_t n_tiers = 0;

	cJSON_ArrayForEach (tier, tiers) {
		if (n_tiers++ == TIER_LIMIT)
			break;
		add(&sheet, uf_json_string(tier, "tier"));
		add_count(&sheet, uf_figure(tier, "ports"));
		add_rate(&sheet, uf_figure(tier, "bytesPerSecond"));
		add_spread(&sheet, member(tier, "load"), UF_HOT_LOAD, brief);
		add_bar(&sheet, member(tier, "load"));
		add_spread(&sheet, member(tier, "congestion"), UF_HOT_CONGESTION, brief);
		add_port(&sheet, member(tier, "busiest"));
		add_port(&sheet, member(tier, "mostCongested"));
	}
	if (n_tiers)
		uf_canvas_grid(canvas, columns, UF_COUNT(columns), sheet.cells);
}

enum ranking { BY_BANDWIDTH, BY_CONGESTION, BY_ALARMS, N_RANKINGS };

static const struct {
	const char *key, *title;
} rankings[] = { { "bandwidth", "BANDWIDTH" },
		 { "congestion", "CONGESTION" },
		 { "alarms", "ALARMS" } };

static void add_ranked(struct sheet *sheet, enum ranking ranking, const cJSON *device, bool first)
{
	double sent = uf_figure(device, "transmitBytesPerSecond");
	double received = uf_figure(device, "receiveBytesPerSecond");

	if (!device) {
		add(sheet, first ? "(none)" : "");
		add(sheet, "");
		return;
	}
	add(sheet, uf_or(uf_json_string(device, "device"), uf_json_string(device, "id")));
	if (ranking == BY_BANDWIDTH)
		add_rate(sheet, MAX(sent, 0) + MAX(received, 0));
	else if (ranking == BY_CONGESTION)
		add_share(sheet, uf_figure(member(device, "congestion"), "max"), UF_HOT_CONGESTION);
	else
		add_count(sheet, uf_figure(device, "alarms"));
}

/* Draws 'n' of the rankings side by side. */
static void draw_lists(struct uf_canvas *canvas, const char *title, const cJSON *lists,
		       enum ranking first, size_t n, size_t length)
{
	struct uf_grid_column columns[2 * N_RANKINGS];
	struct sheet sheet = { .arena = canvas->arena };
	size_t longest = 1;

	for (size_t i = 0; i < n; i++) {
		size_t size = cJSON_GetArraySize(member(lists, rankings[first + i].key));

		columns[2 * i] = (struct uf_grid_column){ title, .shrinks = true, .apart = true };
		columns[2 * i + 1] =
			(struct uf_grid_column){ rankings[first + i].title, FIGURE, .close = true };
		longest = MAX(longest, size);
	}
	for (size_t row = 0; row < MIN(length, longest); row++)
		for (enum ranking ranking = first; ranking < first + n; ranking++)
			add_ranked(
				&sheet, ranking,
				cJSON_GetArrayItem(member(lists, rankings[ranking].key), (int)row),
				!row);
	uf_canvas_line(canvas, UF_STYLE_PLAIN, "");
	uf_canvas_grid(canvas, columns, 2 * n, sheet.cells);
}

static void draw_top(struct uf_canvas *canvas, const char *title, const cJSON *lists, size_t length)
{
	size_t abreast = canvas->width < SIDE_BY_SIDE_WIDTH ? 1 : N_RANKINGS;

	for (size_t first = 0; first < N_RANKINGS; first += abreast)
		draw_lists(canvas, title, lists, first, abreast, length);
}

static const char *source_of(struct uf_arena *arena, const cJSON *item)
{
	const char *cluster = text(arena, item, "cluster");

	return uf_sprintf(arena, "%s (%s%s%s)", text(arena, item, "fabric"),
			  text(arena, item, "source"), *cluster ? ", cluster " : "", cluster)
		       ?: "";
}

static const char *some(struct uf_arena *arena, const cJSON *ports, const char *state)
{
	size_t n = uf_tally(ports, state);

	return n ? uf_sprintf(arena, ", %zu %s", n, state) ?: "" : "";
}

static void draw_heading(struct uf_canvas *canvas, const cJSON *item)
{
	struct uf_arena *arena = canvas->arena;
	const cJSON *ports = member(item, "ports");
	double age_s = MIN(uf_figure(item, "ageSeconds"), 1e9);
	bool stale = cJSON_IsTrue(member(item, "stale"));
	const char *age = age_s < 0 ? "never read"
				    : uf_sprintf(arena, "read %s ago",
						 uf_span(arena, (int64_t)age_s * UF_SECOND));

	uf_canvas_paragraph(canvas, stale ? UF_STYLE_ALERT : UF_STYLE_TITLE,
			    uf_sprintf(arena, "%s: %s%s%s%s%s; %s", source_of(arena, item),
				       stale && age_s >= 0 ? "STALE, " : "",
				       uf_counted(arena, uf_tally(ports, "total"), "port"),
				       some(arena, ports, "up"), some(arena, ports, "stale"),
				       some(arena, ports, "saturated"), uf_or(age, "")));
}

void uf_draw_traffic(struct uf_canvas *canvas, const cJSON *item, size_t length)
{
	const char *problem = uf_json_string(item, "problem");
	bool has_figures = uf_tally(member(item, "ports"), "read");

	draw_heading(canvas, item);
	if (problem)
		uf_canvas_paragraph(canvas, UF_STYLE_ALERT,
				    uf_sprintf(canvas->arena, "! %s", problem));
	if (!has_figures) {
		if (!problem)
			uf_canvas_paragraph(canvas, UF_STYLE_PLAIN,
					    "No rates: they take two recent readings of a port.");
		return;
	}
	draw_tiers(canvas, member(item, "tiers"));
	draw_top(canvas, "SERVER", member(item, "servers"), length);
	if (!uf_same(uf_json_string(item, "source"), "host"))
		draw_top(canvas, "SWITCH", member(item, "switches"), length);
}

static const char *total(const cJSON *group, const char *counter)
{
	return uf_or(uf_json_string(member(group, "totals"), counter), UNKNOWN);
}

static void add_group(struct sheet *sheet, const cJSON *group)
{
	static const char *const totals[] = { "errors", "discards", "link_downs" };

	add(sheet, uf_json_string(group, "name"));
	add(sheet, source_of(sheet->arena, group));
	add_count(sheet, uf_figure(group, "devices"));
	add_count(sheet, uf_figure(group, "ports"));
	add_rate(sheet, uf_figure(group, "transmitBytesPerSecond"));
	add_rate(sheet, uf_figure(group, "receiveBytesPerSecond"));
	add_share(sheet, uf_figure(member(group, "load"), "avg"), UF_HOT_LOAD);
	add_share(sheet, uf_figure(member(group, "load"), "max"), UF_HOT_LOAD);
	add_share(sheet, uf_figure(member(group, "congestion"), "avg"), UF_HOT_CONGESTION);
	add_share(sheet, uf_figure(member(group, "congestion"), "max"), UF_HOT_CONGESTION);
	add_count(sheet, uf_figure(group, "alarms"));
	for (size_t i = 0; i < UF_COUNT(totals); i++)
		add(sheet, total(group, totals[i]));
}

/* In words, since a narrow window has no columns for the totals. */
static void draw_details(struct uf_canvas *canvas, const cJSON *group)
{
	struct uf_arena *arena = canvas->arena;
	struct uf_strings names = { 0 };
	const cJSON *name;

	cJSON_ArrayForEach (name, member(group, "notFound"))
		uf_strings_add(arena, &names, cJSON_GetStringValue(name));
	uf_canvas_paragraph(
		canvas, UF_STYLE_PLAIN,
		uf_sprintf(arena, "%s in %s: %s, %s; errors %s, discards %s, flaps %s%s%s",
			   text(arena, group, "name"), source_of(arena, group),
			   uf_counted(arena, uf_tally(group, "devices"), "device"),
			   uf_counted(arena, uf_tally(group, "ports"), "port"),
			   total(group, "errors"), total(group, "discards"),
			   total(group, "link_downs"), names.n ? "; nothing matches " : "",
			   uf_some_of(arena, names)));
}

void uf_draw_groups(struct uf_canvas *canvas, const cJSON *groups, size_t length, bool fully)
{
	static const struct uf_grid_column columns[] = {
		{ "GROUP", .shrinks = true },
		{ "FABRIC", .shrinks = true },
		{ "DEVICES", FIGURE, .spare = 7 },
		{ "PORTS", FIGURE, .spare = 4 },
		{ "SENDS", FIGURE },
		{ "RECEIVES", FIGURE },
		{ "LOAD avg", FIGURE, .spare = 1 },
		{ "max", FIGURE, .spare = 1 },
		{ "CONG avg", FIGURE, .spare = 2 },
		{ "max", FIGURE, .spare = 2 },
		{ "ALARMS", FIGURE, .spare = 3 },
		{ "ERRORS", FIGURE, .spare = 5 },
		{ "DISCARDS", FIGURE, .spare = 6 },
		{ "FLAPS", FIGURE, .spare = 6 },
	};
	struct sheet sheet = { .arena = canvas->arena };
	const cJSON *group;
	size_t n_groups = 0;

	cJSON_ArrayForEach (group, groups)
		if (n_groups++ < length)
			add_group(&sheet, group);
	uf_canvas_grid(canvas, columns, UF_COUNT(columns), sheet.cells);
	if (n_groups > length)
		uf_canvas_line(
			canvas, UF_STYLE_PLAIN,
			uf_sprintf(canvas->arena, "and %zu more: see --group", n_groups - length));
	cJSON_ArrayForEach (group, groups)
		if (fully)
			draw_details(canvas, group);
}
