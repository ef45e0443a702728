#include <fnmatch.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/config/values.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/screen.h"
#include "contrib/cli/output/traffic.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

enum { TRAFFIC, GROUPS };

enum { SHORTEST_INTERVAL_MS = 100, PIPE_WIDTH = 200 };

/* More than any daemon has. They bound what a false one can make us draw. */
enum { SOURCE_LIMIT = 64, GROUP_LIMIT = 4096 };

/* What the daemons last said. Its JSON refers to theirs, and so lasts until the next poll. */
struct picture {
	struct uf_arena arena;
	cJSON *sources, *groups;
	struct uf_strings problems;
	bool answered;
};

static bool is_chosen(const struct uf_cli *cli, enum uf_flag flag, const char *name)
{
	UF_EACH (pattern, cli->flags[flag])
		if (!fnmatch(*pattern, uf_or(name, ""), FNM_CASEFOLD))
			return true;
	return !cli->flags[flag].n;
}

#define NOTE(picture, ...)                                      \
	uf_strings_add(&(picture)->arena, &(picture)->problems, \
		       uf_sprintf(&(picture)->arena, __VA_ARGS__))

static void take_items(const struct uf_cli *cli, struct picture *picture, const cJSON *items,
		       cJSON *list, size_t limit)
{
	cJSON *item;

	cJSON_ArrayForEach (item, items) {
		/* A group is listed under every source, even one that has no part in it. */
		const cJSON *ports = cJSON_GetObjectItemCaseSensitive(item, "ports");
		bool unwanted =
			list == picture->groups &&
			(cli->flags[UF_FLAG_GROUP].n
				 ? !is_chosen(cli, UF_FLAG_GROUP, uf_json_string(item, "name"))
				 : cJSON_GetNumberValue(ports) == 0);

		if (!limit--)
			break;
		if (!unwanted && is_chosen(cli, UF_FLAG_FABRIC, uf_json_string(item, "fabric")))
			picture->arena.failed |= !cJSON_AddItemReferenceToArray(list, item);
	}
}

static bool tells_of(const struct uf_daemon *daemon, const char *fabric)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, daemon->questions[TRAFFIC].items)
		if (uf_same(uf_json_string(item, "fabric"), fabric))
			return true;
	return false;
}

/* Whether --fabric leaves any reason to ask. Only a fabric's publisher has that fabric. */
static bool is_wanted(const struct uf_daemons *daemons, const struct uf_daemon *daemon)
{
	UF_EACH (sighting, daemons->known->sightings)
		if (uf_same(sighting->url, daemon->url) &&
		    is_chosen(daemons->cli, UF_FLAG_FABRIC, sighting->fabric ?: UF_ETHERNET))
			return true;
	return !daemon->subject;
}

static void take_daemon(const struct uf_cli *cli, struct picture *picture,
			const struct uf_daemon *daemon)
{
	const struct uf_question *traffic = &daemon->questions[TRAFFIC];
	const struct uf_question *groups = &daemon->questions[GROUPS];

	if (*traffic->problem.text || *groups->problem.text)
		NOTE(picture, "%s", uf_or(traffic->problem.text, groups->problem.text));
	else if (traffic->items && !traffic->items->child && !daemon->subject)
		NOTE(picture, "%s reads no counters: it may be a standby, or metrics.interval is 0",
		     daemon->url);
	picture->answered |= traffic->items != NULL;
	take_items(cli, picture, traffic->items, picture->sources, SOURCE_LIMIT);
	take_items(cli, picture, groups->items, picture->groups, GROUP_LIMIT);
}

static void check_sighting(const struct uf_daemons *daemons, struct picture *picture,
			   const struct uf_sighting *sighting)
{
	const struct uf_daemon *daemon = uf_map_get(&daemons->by_url, sighting->url);
	const char *fabric = sighting->fabric ?: UF_ETHERNET;

	if (!is_chosen(daemons->cli, UF_FLAG_FABRIC, fabric))
		return;
	if (!daemon)
		NOTE(picture,
		     "%s has no status.endpoint: counters take the OpenSM plugin or 'import --scan "
		     "--watch', an infiniband.metrics.port other than 0, and this version's CRDs",
		     sighting->subject);
	else if (daemon->questions[TRAFFIC].items && !tells_of(daemon, fabric))
		NOTE(picture,
		     "%s: the daemon at %s has no counters of it. It may be a standby, or not the "
		     "one on %s: docs/metrics.md says how to reach that from here",
		     sighting->subject, daemon->url,
		     uf_or(sighting->host, "the publisher's machine"));
}

static void take_picture(const struct uf_daemons *daemons, struct picture *picture)
{
	const struct uf_cli *cli = daemons->cli;

	*picture =
		(struct picture){ .sources = cJSON_CreateArray(), .groups = cJSON_CreateArray() };
	picture->arena.failed = !picture->sources || !picture->groups || cli->arena.failed;
	if (*daemons->problem.text)
		NOTE(picture, "%s", daemons->problem.text);
	else if (!uf_map_count(&daemons->by_url) && !daemons->known->sightings.n)
		NOTE(picture,
		     "nothing reads a fabric's counters: that takes the OpenSM plugin with "
		     "PerfMgr, 'import --scan --watch', or a hook that follows switches over "
		     "gNMI. For one host's NICs, give its hook's URL to --endpoint");
	UF_MAP_EACH (entry, &daemons->by_url)
		if (is_wanted(daemons, entry->value))
			take_daemon(cli, picture, entry->value);
	UF_EACH (sighting, daemons->known->sightings)
		check_sighting(daemons, picture, sighting);
}

static void drop_picture(struct picture *picture)
{
	cJSON_Delete(picture->sources);
	cJSON_Delete(picture->groups);
	uf_arena_free(&picture->arena);
}

static void ask(struct uf_daemons *daemons)
{
	UF_MAP_EACH (entry, &daemons->by_url) {
		if (!is_wanted(daemons, entry->value))
			continue;
		uf_daemon_ask(entry->value, TRAFFIC, "traffic");
		uf_daemon_ask(entry->value, GROUPS, "groups");
	}
}

static void draw(const struct uf_cli *cli, const struct picture *picture, struct uf_canvas *canvas,
		 size_t length)
{
	bool only_groups = cli->flags[UF_FLAG_GROUP].n;
	const cJSON *source;

	cJSON_ArrayForEach (source, picture->sources) {
		/* Without figures, the source says why its groups have none. */
		if (only_groups && !uf_json_string(source, "problem"))
			continue;
		if (canvas->lines.n)
			uf_canvas_line(canvas, UF_STYLE_PLAIN, "");
		uf_draw_traffic(canvas, source, length);
	}
	if (!cJSON_GetArraySize(picture->groups))
		return;
	if (canvas->lines.n)
		uf_canvas_line(canvas, UF_STYLE_PLAIN, "");
	uf_draw_groups(canvas, picture->groups, only_groups ? SIZE_MAX : length, only_groups);
}

/* One snapshot */

static int print_document(struct uf_cli *cli, const struct picture *picture)
{
	cJSON *json = cJSON_CreateObject();

	cli->arena.failed |= !cJSON_AddItemReferenceToObject(json, "items", picture->sources) ||
			     !cJSON_AddItemReferenceToObject(json, "groups", picture->groups) ||
			     !uf_document_add_texts(json, "problems", picture->problems);
	return uf_document_print_object(cli, json);
}

static int print(struct uf_cli *cli, struct picture *picture)
{
	struct winsize window = { 0 };

	if (uf_document_wanted(cli))
		return print_document(cli, picture);
	if (cli->format != UF_WIDE)
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);

	struct uf_canvas canvas = { &picture->arena, window.ws_col ?: PIPE_WIDTH,
				    .colour = uf_colour_is_wanted() };

	draw(cli, picture, &canvas, UF_TOP_LENGTH);
	UF_EACH (line, canvas.lines)
		puts(*line);
	return picture->arena.failed ? uf_cli_no_memory(cli) : 0;
}

/* Only where every daemon has answered does an empty choice show a wrong name. */
static int check_choice(struct uf_cli *cli, const struct picture *picture)
{
	if (picture->problems.n)
		return 0;
	if (cli->flags[UF_FLAG_FABRIC].n && !cJSON_GetArraySize(picture->sources))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no fabric '%s' with counters",
				   uf_cli_flag(cli, UF_FLAG_FABRIC));
	if (cli->flags[UF_FLAG_GROUP].n && !cJSON_GetArraySize(picture->groups))
		return uf_cli_fail(
			cli, UF_EXIT_USAGE,
			"no daemon knows a DeviceGroup '%s': see 'unifabric device-group'",
			uf_cli_flag(cli, UF_FLAG_GROUP));
	return 0;
}

static int show_once(struct uf_cli *cli, struct picture *picture)
{
	UF_EACH (problem, picture->problems)
		uf_log(picture->answered ? UF_LOG_WARNING : UF_LOG_ERROR, "%s", *problem);
	*cli->err.text = '\0';
	return print(cli, picture) ?: picture->answered ? 0 : UF_EXIT_UNREACHABLE;
}

/* Live */

/* The lists get as long as the window allows. */
static struct uf_strings fit_window(const struct uf_cli *cli, struct picture *picture,
				    struct uf_canvas blank, size_t rows)
{
	for (size_t length = UF_TOP_LENGTH;; length--) {
		struct uf_canvas canvas = blank;

		UF_EACH (problem, picture->problems)
			uf_canvas_paragraph(&canvas, UF_STYLE_ALERT,
					    uf_sprintf(canvas.arena, "! %s", *problem));
		draw(cli, picture, &canvas, length);
		if (canvas.lines.n <= rows || length == 1)
			return canvas.lines;
	}
}

static bool redraw(struct uf_daemons *daemons, struct uf_screen *screen)
{
	struct picture picture;

	take_picture(daemons, &picture);

	struct uf_arena *arena = &picture.arena;
	struct uf_canvas canvas = { arena, screen->width, .colour = screen->colour };
	size_t rows = screen->height - 1;
	struct uf_strings body = fit_window(daemons->cli, &picture, canvas, rows);
	size_t hidden = body.n - MIN(body.n, rows);
	const char *keys = hidden ? uf_sprintf(arena, "j, k: scroll %s",
					       uf_counted(arena, (int64_t)hidden, "more line"))
				  : "!: from 90% load or 10% congestion";

	screen->scroll = MIN(screen->scroll, hidden);
	uf_canvas_line(&canvas, UF_STYLE_PLAIN,
		       uf_sprintf(arena, "q: quit   %s   %s", uf_or(keys, ""),
				  uf_moment(arena, uf_wall_ms())));
	for (size_t i = screen->scroll; i < body.n; i++)
		uf_strings_add(arena, &canvas.lines, body.items[i]);

	bool shown = uf_screen_show(screen, canvas.lines);

	drop_picture(&picture);
	return shown;
}

static int show_live(struct uf_cli *cli, struct uf_daemons *daemons, int64_t interval_ms)
{
	struct uf_screen screen;
	int64_t ask_ms = uf_monotonic_ms() + interval_ms;
	enum uf_screen_news news = UF_SCREEN_REDRAW;
	int status = uf_screen_open(cli, &screen);

	if (status)
		return status;
	while (news != UF_SCREEN_QUIT && (!news || redraw(daemons, &screen))) {
		size_t endings = daemons->endings;
		int64_t now_ms = uf_monotonic_ms();
		bool due = now_ms >= ask_ms;

		if (due) {
			ask(daemons);
			ask_ms = now_ms + interval_ms;
		}
		uf_daemons_poll(daemons, screen.wake_fd, ask_ms - now_ms);
		news = uf_screen_listen(&screen);
		if (!news && (due || daemons->endings != endings))
			news = UF_SCREEN_REDRAW;
	}
	uf_screen_close(&screen);
	return 0;
}

static int show(struct uf_cli *cli, struct uf_daemons *daemons, int64_t interval_ms)
{
	bool live = uf_screen_is_possible() && !uf_cli_flag(cli, UF_FLAG_ONCE) &&
		    !uf_document_wanted(cli);
	struct picture picture;

	/* Before the screen is taken, since a credential plugin may need the terminal. */
	uf_progress("Asking the daemons");
	uf_daemons_await(daemons);
	ask(daemons);
	uf_daemons_await(daemons);
	uf_progress_end();
	take_picture(daemons, &picture);

	int status = picture.arena.failed ? uf_cli_no_memory(cli) : check_choice(cli, &picture);

	if (!status && !live)
		status = show_once(cli, &picture);
	drop_picture(&picture);
	return status || !live ? status : show_live(cli, daemons, interval_ms);
}

static int run(struct uf_cli *cli)
{
	struct uf_daemons daemons;
	int64_t interval_ms;

	if (cli->arguments.n)
		return uf_cli_misuse(cli,
				     "top takes no arguments: select with --fabric or --group");
	if (cli->format == UF_CSV)
		return uf_cli_misuse(cli, "top has several tables, and so no CSV: use -o json");
	if (uf_parse_duration(uf_cli_flag(cli, UF_FLAG_INTERVAL) ?: "2s", &interval_ms, &cli->err) <
	    0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--interval");
	if (interval_ms < SHORTEST_INTERVAL_MS)
		return uf_cli_misuse(cli, "--interval must be at least 100ms");

	int status = uf_daemons_open(cli, false, &daemons) ?: show(cli, &daemons, interval_ms);

	uf_daemons_close(&daemons);
	return status;
}

const struct uf_command uf_top_command = {
	.name = "top",
	.summary = "Show where traffic flows and where it is stuck, live",
	.usage = "top [flags]\n",
	.help = "For each fabric: the least, average and greatest load and congestion of each\n"
		"tier, and the top servers and switches. Load is a share of the link's rate, and\n"
		"congestion the share of time that a port had data and could not send it. A '!'\n"
		"marks a load from 90% and congestion from 10%.\n"
		"\n"
		"q quits, and j and k scroll. With no terminal it prints one snapshot. The\n"
		"figures come from the daemons, so they change as often as those read counters.\n",
	.examples = "top\n"
		    "# The totals of a DeviceGroup\n"
		    "top --group storage\n"
		    "# On the subnet manager's host, with no cluster\n"
		    "top --endpoint http://127.0.0.1:5026 -o json\n",
	.takes = { UF_TAKES(FABRIC), UF_TAKES(GROUP), UF_TAKES(INTERVAL), UF_TAKES(ONCE),
		   UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_FABRIC] = "only this fabric, or glob; repeatable",
			[UF_FLAG_GROUP] = "only this DeviceGroup, or glob; repeatable",
			[UF_FLAG_INTERVAL] = "between updates (default: 2s)",
		},
	.run = run,
};
