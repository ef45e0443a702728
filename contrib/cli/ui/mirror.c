#include "contrib/cli/ui/mirror.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/ui/warnings.h"
#include "k8s-sync/clock.h"

/* One pulled cable changes a switch and a host, and then the host's verdict. */
enum { QUIET_MS = 20, LONGEST_HOLD_MS = 100 };
/* With the right to list but not to watch, each attempt looks well for a moment. */
#define PROBATION_MS UF_SECOND

/* The topology is made of those before ALARMS. Each of the others is a document. */
enum { FABRICS, HOSTS, SWITCHES, GROUPS, ALARMS };
static const struct uf_kind *const kinds[UF_MIRRORED_KINDS] = {
	&uf_fabric_kind, &uf_host_kind,	       &uf_switch_kind,	      &uf_group_kind,
	&uf_alarm_kind,	 &uf_maintenance_kind, &uf_device_group_kind,
};

static void touch(struct uf_mirror *mirror, size_t index)
{
	mirror->kinds[index].changed = true;
	uf_settle_touch(&mirror->settle, uf_monotonic_ms());
}

static void on_change(void *context, const struct uf_kind *kind, const void *before UF_UNUSED,
		      const void *after UF_UNUSED)
{
	for (size_t i = 0; i < UF_MIRRORED_KINDS; i++)
		if (kinds[i] == kind)
			touch(context, i);
}

int uf_mirror_open(struct uf_mirror *mirror, struct uf_cli *cli, struct uf_board *board)
{
	int status = uf_cluster_connect(cli);

	if (status)
		return status;
	*mirror = (struct uf_mirror){ .cli = cli, .board = board };
	for (size_t i = 0; i < UF_MIRRORED_KINDS; i++)
		mirror->kinds[i].cache = (struct uf_cache){
			.listing = { .client = cli->client, .kind = kinds[i] },
			.on_change = on_change,
			.context = mirror,
		};
	mirror->leases = (struct uf_lease_poll){
		.fabrics = &mirror->kinds[FABRICS].cache,
		.listing = { .client = cli->client, .namespace = cli->namespace },
	};
	board->origin = uf_strdup(&cli->arena, uf_client_server(cli->client));
	return 0;
}

/* The copies are shallow, and last until the client is next polled. */
static struct uf_list objects_of(struct uf_arena *arena, const struct uf_cache *cache)
{
	size_t size = cache->listing.kind->schema->size;
	struct uf_list list = { 0 };

	if (!uf_list_reserve(arena, &list, uf_map_count(&cache->objects), size))
		return list;
	UF_MAP_EACH (entry, &cache->objects)
		memcpy((char *)list.items + size * list.n++, entry->value, size);
	uf_list_sort(list.items, list.n, size, uf_meta_compare);
	return list;
}

static void mark_all_stale(struct uf_arena *arena, struct uf_inventory *inventory)
{
	inventory->leaderless = inventory->switches_unfollowed = true;
	uf_strings_add(arena, &inventory->stale_fabrics, UF_ETHERNET);
	UF_EACH (fabric, inventory->fabrics)
		uf_strings_add(arena, &inventory->stale_fabrics, fabric->meta.name);
}

static void check_leases(const struct uf_mirror *mirror, struct uf_cli *cli,
			 struct uf_inventory *inventory, struct uf_warnings *warnings)
{
	struct uf_map holders = { 0 };

	cli->arena.failed |= uf_lease_poll_holders(&mirror->leases, &holders) < 0;
	uf_warnings_start(warnings);
	uf_inventory_check_holders(cli, inventory, &holders);
	uf_warnings_end();
	uf_problems_add(&cli->arena, &warnings->list, mirror->leases.problem.text);
	uf_map_clear(&holders, NULL);
}

static bool post_topology(struct uf_mirror *mirror, struct uf_cli *cli)
{
	struct uf_warnings warnings = { .arena = &cli->arena };
	struct uf_inventory inventory = { 0 };
	bool listed = true;

	for (size_t i = 0; i < ALARMS; i++) {
		const struct uf_mirrored *kind = &mirror->kinds[i];

		*uf_inventory_list(&inventory, kinds[i]) = objects_of(&cli->arena, &kind->cache);
		uf_problems_add(&cli->arena, &warnings.list, kind->problem.text);
		listed &= kind->listed;
	}
	if (!listed)
		return uf_board_post_problems(mirror->board, UF_POST_TOPOLOGY, warnings.list,
					      false);
	if (warnings.list.n)
		mark_all_stale(&cli->arena, &inventory);
	else
		check_leases(mirror, cli, &inventory, &warnings);
	return !cli->arena.failed &&
	       uf_board_post_topology(mirror->board, &inventory, warnings.list);
}

static bool post_list(struct uf_mirror *mirror, struct uf_arena *arena, size_t index)
{
	const struct uf_mirrored *kind = &mirror->kinds[index];
	struct uf_list objects = objects_of(arena, &kind->cache);
	struct uf_strings problems = { 0 };

	uf_problems_add(arena, &problems, kind->problem.text);
	return !arena->failed && uf_board_post_list(mirror->board, kinds[index], objects, problems);
}

static void post_changes(struct uf_mirror *mirror)
{
	struct uf_cli cli = *mirror->cli;
	bool recabled = false, whole = true;

	cli.arena = (struct uf_arena){ 0 };
	mirror->settle = (struct uf_settle){ 0 };
	for (size_t i = 0; i < UF_MIRRORED_KINDS; i++) {
		if (i < ALARMS)
			recabled |= mirror->kinds[i].changed;
		else if (mirror->kinds[i].changed)
			whole &= post_list(mirror, &cli.arena, i);
		mirror->kinds[i].changed = false;
	}
	if (recabled)
		whole &= post_topology(mirror, &cli);
	uf_arena_free(&cli.arena);
	uf_board_post_doubt(mirror->board, whole ? "" : "out of memory: this may not be current");
	for (size_t i = 0; i < UF_MIRRORED_KINDS && !whole; i++)
		touch(mirror, i);
	mirror->board->tried = true;
}

/* Returns when to be called again at the latest. */
static int64_t run_kind(struct uf_mirror *mirror, size_t index, int64_t now_ms)
{
	struct uf_mirrored *kind = &mirror->kinds[index];
	struct uf_cache *cache = &kind->cache;
	int64_t due_ms = uf_cache_run(cache, now_ms);

	if (cache->current && !kind->listed) {
		kind->listed = true;
		touch(mirror, index);
	}
	if (uf_same(kind->problem.text, cache->problem.text))
		return due_ms;
	if (cache->current && now_ms < cache->current_since_ms + PROBATION_MS)
		return MIN(due_ms, cache->current_since_ms + PROBATION_MS);
	kind->problem = cache->problem;
	touch(mirror, index);
	return due_ms;
}

static int64_t posting_due(const struct uf_mirror *mirror)
{
	return MAX(uf_settle_due(&mirror->settle, QUIET_MS, LONGEST_HOLD_MS), mirror->rested_ms);
}

int64_t uf_mirror_run(struct uf_mirror *mirror, int64_t now_ms)
{
	int64_t due_ms = uf_lease_poll_run(&mirror->leases, now_ms);
	bool tried = mirror->leases.tried;

	for (size_t i = 0; i < UF_MIRRORED_KINDS; i++) {
		int64_t kind_ms = run_kind(mirror, i, now_ms);

		due_ms = MIN(due_ms, kind_ms);
		tried &= mirror->kinds[i].listed || *mirror->kinds[i].problem.text;
	}
	if (mirror->leases.changed)
		touch(mirror, FABRICS);
	mirror->leases.changed = false;
	if (!tried)
		return due_ms;
	if (now_ms >= posting_due(mirror)) {
		post_changes(mirror);
		/* However much changes, requests get half of the time. */
		mirror->rested_ms = 2 * uf_monotonic_ms() - now_ms;
	}
	return MIN(due_ms, posting_due(mirror));
}

void uf_mirror_close(struct uf_mirror *mirror)
{
	uf_lease_poll_close(&mirror->leases);
	for (size_t i = 0; i < UF_MIRRORED_KINDS; i++)
		uf_cache_close(&mirror->kinds[i].cache);
}
