#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "contrib/cli/daemons/capture.h"
#include "contrib/cli/daemons/consult.h"
#include "contrib/cli/review/bulletin.h"
#include "contrib/cli/review/places.h"
#include "contrib/cli/review/review.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

static void ask_about(struct uf_daemons *daemons, struct uf_bulletin *page, const char *fabric)
{
	struct uf_bulletin_traffic traffic = { .fabric = fabric };

	for (size_t i = 0; i < UF_N_ASKED && (!i || traffic.items[UF_ASK_MAP]); i++) {
		struct uf_error problem;
		const cJSON *items =
			uf_daemons_consult(daemons, fabric, uf_bulletin_routes[i], &problem);

		traffic.items[i] = cJSON_Duplicate(items, true);
		page->arena->failed |= items && !traffic.items[i];
		/* The others may have no items. */
		if (!items && (i == UF_ASK_MAP || i == UF_ASK_ERRORS))
			traffic.problem = uf_strdup(page->arena, problem.text);
	}
	UF_APPEND(page->arena, &page->traffic, traffic);
}

static bool has_ethernet(const struct uf_snapshot *snapshot, bool is_named)
{
	UF_EACH (device, snapshot->switches)
		if (uf_is_gnmi_switch(device))
			return true;
	UF_EACH (host, snapshot->hosts)
		if (is_named && uf_source_find(&host->facts, UF_ETHERNET))
			return true;
	return false;
}

static int read_traffic(struct uf_cli *cli, struct uf_bulletin *page)
{
	bool is_named = uf_cli_flag(cli, UF_FLAG_ENDPOINT);
	struct uf_strings fabrics = { 0 };
	struct uf_daemons daemons;

	UF_EACH (fabric, page->snapshot->fabrics)
		uf_strings_add(&cli->arena, &fabrics, fabric->meta.name);
	if (has_ethernet(page->snapshot, is_named))
		uf_strings_add(&cli->arena, &fabrics, UF_ETHERNET);
	if (is_named && !fabrics.n)
		uf_strings_add(&cli->arena, &fabrics, cli->config->infiniband.fabric);
	if (!is_named && uf_cli_flag(cli, UF_FLAG_FROM))
		page->no_traffic = "a file holds no counters, and --endpoint names no daemon";
	else if (!fabrics.n)
		page->no_traffic = page->no_snapshot
					   ? page->no_flaws
					   : "nothing reads a fabric's counters: that takes the "
					     "OpenSM plugin, an import that watches, or a hook "
					     "that follows switches over gNMI";
	if (page->no_traffic)
		return 0;

	int status = uf_daemons_open(cli, false, &daemons);

	for (size_t i = 0; !status && i < fabrics.n; i++)
		ask_about(&daemons, page, fabrics.items[i]);
	uf_daemons_close(&daemons);
	if (status == UF_EXIT_USAGE)
		return status;
	if (status)
		page->no_traffic = uf_review_excuse(cli);
	return 0;
}

/* Only a baseline that the user named must be readable. */
static int read_earlier(struct uf_cli *cli, const struct uf_places *places,
			struct uf_bulletin *page, struct uf_inventory *inventory,
			struct uf_snapshot *earlier)
{
	const char *baseline = uf_cli_flag(cli, UF_FLAG_BASELINE);

	if (baseline) {
		page->earlier = earlier;
		page->earlier_name = uf_file_name(baseline);
		return uf_capture_file(cli, baseline, inventory, earlier);
	}
	if (!places->memory) {
		page->no_changes = "a report on standard output remembers none before it: use "
				   "--file, --dir or --baseline";
		return 0;
	}

	int rc = uf_places_recall(cli, places, earlier);

	if (rc == -ENOENT) {
		page->no_changes = "this is the first report, and the next is compared with it";
	} else if (rc < 0) {
		uf_error_prefix(&cli->err, "the last report's snapshot cannot be read");
		uf_log(UF_LOG_WARNING, "%s", cli->err.text);
		page->no_changes = uf_review_excuse(cli);
	} else {
		page->earlier = earlier;
	}
	return 0;
}

static const char *why_no_alarms(const struct uf_bulletin *page)
{
	if (uf_strings_have(page->snapshot->parts, UF_PART_ALARMS))
		return NULL;
	if (page->no_snapshot)
		return page->no_flaws;
	UF_EACH (gap, page->snapshot->missing)
		if (strstr(*gap, UF_PART_ALARMS))
			return *gap;
	return "alarms are kept in a cluster, and are in no scan";
}

static const char *source_of(struct uf_cli *cli)
{
	struct uf_strings names = { 0 };

	UF_EACH (file, cli->flags[UF_FLAG_FROM])
		uf_strings_add(&cli->arena, &names, basename(uf_file_name(*file)));
	return names.n	     ? uf_some_of(&cli->arena, names)
	       : cli->client ? uf_client_server(cli->client)
			     : "the cluster";
}

/* A cluster that is away gets a page too, or yesterday's would pass for today's. */
static int report(struct uf_cli *cli, const struct uf_places *places, struct uf_bulletin *page,
		  struct uf_review *review)
{
	int status = uf_review_take(cli, review);

	if (status && (status != UF_EXIT_UNREACHABLE || cli->arena.failed))
		return status;
	page->source = source_of(cli);
	page->snapshot = &review->snapshot;
	page->inventory = &review->inventory;
	page->cabling = &review->cabling;
	page->flaws = review->flaws;
	page->no_snapshot = review->no_snapshot;
	page->no_flaws = review->no_flaws;
	page->no_alarms = why_no_alarms(page);
	if (page->no_snapshot)
		page->no_changes = page->no_flaws;
	else if (page->earlier)
		page->diff = uf_diff(&cli->arena, page->earlier, page->snapshot);
	status = read_traffic(cli, page) ?: uf_places_write(cli, places, page);
	if (!status && page->no_snapshot)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "%s", page->no_snapshot);
	return status;
}

static int run(struct uf_cli *cli)
{
	struct uf_bulletin page = { .arena = &cli->arena, .now_ms = uf_wall_ms() };
	struct uf_inventory old = { 0 };
	struct uf_review review = { 0 };
	struct uf_snapshot earlier;
	struct uf_places places;
	int status = uf_places_choose(cli, &places);

	status = status ?: read_earlier(cli, &places, &page, &old, &earlier);
	status = status ?: report(cli, &places, &page, &review);
	UF_EACH (traffic, page.traffic)
		for (size_t i = 0; i < UF_N_ASKED; i++)
			cJSON_Delete(traffic->items[i]);
	uf_review_clear(&review);
	uf_inventory_free(&old);
	return status;
}

const struct uf_command uf_report_command = {
	.name = "report",
	.summary = "Write a page of health, alarms, traffic and changes",
	.usage = "report [-f FILE] [flags]\n"
		 "report --dir FOLDER [--keep N] [flags]\n",
	.help = "The page is one file of HTML, with no script. A part that cannot be had says\n"
		"why. Beside NAME.html it keeps NAME.snapshot.json, from which the next report\n"
		"of that name tells what changed. The status is 0 whatever the page shows, but 3\n"
		"if the cluster was out of reach.\n",
	.examples = "report -f fabric.html\n"
		    "# Each day: latest.html, and a week of dated pages\n"
		    "report --dir reports --keep 7\n"
		    "# With no cluster\n"
		    "report --from friday.txt --baseline monday.txt -f week.html\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(PLAN), UF_TAKES(ROUTES), UF_TAKES(SKIP), UF_TAKES(FILE),
		   UF_TAKES(DIR), UF_TAKES(KEEP), UF_TAKES(BASELINE), UF_TAKES_DAEMONS },
	.flag_help = (const char *const[UF_N_FLAGS]){ [UF_FLAG_FILE] = "default: standard output",
						      [UF_FLAG_SKIP] = "checks to leave out" },
	.run = run,
};
