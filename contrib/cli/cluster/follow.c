#include "contrib/cli/cluster/follow.h"

#include <unistd.h>

#include "common/base/text.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/signals.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/cache.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

/* We act once changes pause, and now and then without any, since the other side can change too. */
#define QUIET_MS 500
#define LONGEST_WAIT_MS (5 * UF_SECOND)
#define REFRESH_MS (30 * UF_SECOND)
#define SOON_MS (3 * UF_SECOND)
#define LEASE_INTERVAL_MS (2 * UF_SECOND)

#define NO_LEADER "no leader is alive, so health and domains are not kept current"
#define CANNOT_TELL "cannot tell whether a leader is alive: %s"

static const struct uf_kind *const kinds[] = { &uf_host_kind, &uf_fabric_kind, &uf_group_kind,
					       &uf_switch_kind };

static size_t count_kinds(const struct uf_follower *follower)
{
	return UF_COUNT(kinds) - !follower->switches;
}

/* While a leader is alive, it says in the objects whose Lease has lapsed. */
static void note_stale(struct uf_cli *cli, struct uf_inventory *inventory)
{
	struct uf_strings hosts = { 0 };

	UF_EACH (fabric, inventory->fabrics) {
		bool held = uf_condition_holds(fabric->status.conditions, UF_HELD);

		if (!held && !uf_condition_holds(fabric->status.conditions, UF_STALE))
			continue;
		uf_strings_add(&cli->arena, &inventory->stale_fabrics, fabric->meta.name);
		uf_log(UF_LOG_WARNING, "fabric %s is stale, since %s", fabric->meta.name,
		       held ? "it is held" : "nothing is publishing it");
	}
	UF_EACH (host, inventory->hosts)
		if (uf_condition_holds(host->verdict.conditions, UF_STALE) &&
		    !uf_inventory_is_on_stale_fabric(inventory, host))
			uf_strings_add(&cli->arena, &hosts, host->meta.name);
	if (hosts.n)
		uf_log(UF_LOG_WARNING, "what is known of %s is stale",
		       uf_some_of(&cli->arena, hosts));
}

/* 'doubt' says why no leader is known to be alive, or is empty. */
static int act(struct uf_cli *cli, const struct uf_follower *follower,
	       struct uf_inventory *inventory, const char *doubt)
{
	inventory->leaderless = *doubt;
	if (*doubt)
		uf_log(UF_LOG_WARNING, "%s", doubt);
	note_stale(cli, inventory);
	return cli->arena.failed ? uf_cli_no_memory(cli)
				 : follower->act(cli, inventory, follower->context);
}

static int act_once(struct uf_cli *cli, const struct uf_follower *follower)
{
	struct uf_inventory inventory = { 0 };
	struct uf_error doubt = { "" };
	const char *leader;
	int status = 0;

	for (size_t i = 0; i < count_kinds(follower) && !status; i++)
		status = uf_inventory_fetch(cli, &inventory, kinds[i], false);
	if (!status) {
		if (uf_cluster_lease_holder(cli, "", UF_LEADER_NAME, &leader))
			uf_error_set(&doubt, CANNOT_TELL, cli->err.text);
		else if (!leader)
			uf_error_set(&doubt, NO_LEADER);
		*cli->err.text = '\0';
		status = act(cli, follower, &inventory, doubt.text);
	}
	uf_inventory_free(&inventory);
	return status;
}

/* Watching */

struct watch {
	struct uf_cli *cli;
	const struct uf_follower *follower;
	struct uf_cache caches[UF_COUNT(kinds)];
	struct uf_settle settle;
	struct uf_backoff retry;
	int64_t again_ms; /* When to act if nothing changes. */
	uint64_t said;	  /* The digest of the last call's warnings. */

	/* The leader's Lease is asked for now and then, since an operator may not watch Leases. */
	struct uf_listing lease;
	int64_t lease_due_ms;
	bool lease_asked, leader_alive;
	struct uf_error doubt;
};

static void on_change(void *context, const struct uf_kind *kind UF_UNUSED,
		      const void *before UF_UNUSED, const void *after UF_UNUSED)
{
	uf_settle_touch(&((struct watch *)context)->settle, uf_monotonic_ms());
}

static int on_lease(void *context, const cJSON *item)
{
	struct watch *watch = context;
	struct uf_arena arena = { 0 };
	struct uf_lease lease = { 0 };

	uf_decode(&arena, uf_lease_kind.schema, item, &lease);
	watch->leader_alive = uf_cluster_holder_of(&lease);
	uf_arena_free(&arena);
	return 0;
}

static void on_lease_end(void *context, const char *version, const struct uf_reply *reply)
{
	struct watch *watch = context;
	struct uf_error doubt = { "" };

	if (!version)
		uf_error_set(&doubt, CANNOT_TELL, reply->problem.text);
	else if (!watch->leader_alive)
		uf_error_set(&doubt, NO_LEADER);
	if (!uf_same(doubt.text, watch->doubt.text))
		uf_settle_touch(&watch->settle, uf_monotonic_ms());
	watch->doubt = doubt;
	watch->lease_asked = true;
}

static int64_t ask_for_lease(struct watch *watch, int64_t now_ms)
{
	if (!watch->lease.call && now_ms >= watch->lease_due_ms) {
		watch->leader_alive = false;
		watch->lease_due_ms = now_ms + LEASE_INTERVAL_MS;
		uf_listing_start(&watch->lease);
	}
	return watch->lease.call ? UF_NEVER : watch->lease_due_ms;
}

/* The copies are shallow, and so last until the client is next polled. */
static void copy_objects(struct uf_arena *arena, const struct uf_cache *cache,
			 struct uf_inventory *inventory)
{
	struct uf_list *list = uf_inventory_list(inventory, cache->listing.kind);
	size_t size = cache->listing.kind->schema->size;

	uf_list_reserve(arena, list, uf_map_count(&cache->objects), size);
	UF_MAP_EACH (entry, &cache->objects) {
		void *copy = uf_list_push(arena, list, size);

		if (copy)
			memcpy(copy, entry->value, size);
	}
	uf_list_sort(list->items, list->n, size, uf_meta_compare);
}

static void show_news(struct watch *watch, struct uf_backlog *backlog)
{
	uint64_t said = backlog->stream && !fflush(backlog->stream) && backlog->size
				? uf_text_digest(backlog->text)
				: 0;

	uf_backlog_end(backlog, said != watch->said);
	if (watch->said && !said)
		uf_log(UF_LOG_INFO, "all is well again");
	watch->said = said;
}

static void act_on_caches(struct watch *watch)
{
	struct uf_cli cli = *watch->cli;
	struct uf_inventory inventory = { 0 };
	struct uf_backlog backlog = { 0 };

	cli.arena = (struct uf_arena){ 0 };
	watch->settle = (struct uf_settle){ 0 }; /* The call may poll the client. */
	for (size_t i = 0; i < count_kinds(watch->follower); i++)
		copy_objects(&cli.arena, &watch->caches[i], &inventory);
	uf_backlog_start(&backlog);

	int status = act(&cli, watch->follower, &inventory, watch->doubt.text);

	if (status && *cli.err.text)
		uf_log(UF_LOG_ERROR, "%s", cli.err.text);
	show_news(watch, &backlog);
	uf_outcomes_print(&cli);
	fflush(stdout);
	uf_inventory_free(&inventory);
	uf_arena_free(&cli.arena);

	int64_t now_ms = uf_monotonic_ms();
	bool soon = watch->follower->soon && *watch->follower->soon;

	if (status == UF_EXIT_UNREACHABLE)
		uf_backoff_fail(&watch->retry, REFRESH_MS, now_ms);
	else
		watch->retry = (struct uf_backoff){ 0 };
	watch->again_ms = watch->retry.due_ms ?: now_ms + (soon ? SOON_MS : REFRESH_MS);
}

/* Does what is due, and returns when to be called again at the latest. */
static int64_t step(struct watch *watch, int64_t now_ms)
{
	int64_t wake_ms = ask_for_lease(watch, now_ms);
	bool current = watch->lease_asked;

	for (size_t i = 0; i < count_kinds(watch->follower); i++) {
		int64_t due_ms = uf_cache_run(&watch->caches[i], now_ms);

		wake_ms = MIN(wake_ms, due_ms);
		current &= watch->caches[i].current;
	}
	if (!current)
		return wake_ms;

	int64_t due_ms = watch->settle.pending
				 ? uf_settle_due(&watch->settle, QUIET_MS, LONGEST_WAIT_MS)
				 : watch->again_ms;

	if (now_ms < due_ms)
		return MIN(wake_ms, due_ms);
	act_on_caches(watch);
	return now_ms;
}

static int keep_acting(struct uf_cli *cli, const struct uf_follower *follower)
{
	struct watch watch = { .cli = cli, .follower = follower };
	int signal_fd, status = uf_signals_catch(cli, &signal_fd);

	if (status)
		return status;
	watch.lease =
		(struct uf_listing){ cli->client, &uf_lease_kind, cli->namespace,   UF_LEADER_NAME,
				     on_lease,	  on_lease_end,	  .context = &watch };
	for (size_t i = 0; i < count_kinds(follower); i++)
		watch.caches[i] = (struct uf_cache){ { cli->client, .kind = kinds[i] },
						     on_change,
						     .context = &watch };
	uf_log(UF_LOG_INFO, "watching %s", uf_client_server(cli->client));
	while (!uf_asked_to_stop()) {
		int64_t now_ms = uf_monotonic_ms(), wake_ms = step(&watch, now_ms);

		uf_client_poll(cli->client, signal_fd, MAX(wake_ms - now_ms, 0));
	}
	uf_listing_cancel(&watch.lease);
	for (size_t i = 0; i < count_kinds(follower); i++)
		uf_cache_close(&watch.caches[i]);
	close(signal_fd);
	return 0;
}

int uf_follow(struct uf_cli *cli, const struct uf_follower *follower)
{
	if (!uf_cli_flag(cli, UF_FLAG_WATCH))
		return act_once(cli, follower);
	return uf_cluster_connect(cli) ?: keep_acting(cli, follower);
}
