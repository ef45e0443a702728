/* Decides when to build the view, and when to hold the Lease and publish it. */

#include "k8s-sync/publish/fabric.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/publish/fabric-parts.h"
#include "k8s-sync/publish/facts.h"
#include "k8s-sync/publish/renames.h"

/* Building is linear in the subnet, so a burst of Nodes or hooks is taken in a few steps. */
enum { GATHER_MS = 250 };
/* Time for a withdrawal to reach the Node, before a build or a switch's large status competes. */
enum { RUSH_MS = 250 };

/* Lends the condition Held if the present view has it true. */
static const struct uf_condition *hold_of(const struct uf_fabric_publisher *publisher)
{
	const struct uf_view *view = publisher->view;

	if (!view || !uf_condition_holds(view->fabric.status.conditions, UF_HELD))
		return NULL;
	return uf_condition_find(view->fabric.status.conditions, UF_HELD);
}

/* A sweep's errors cast no doubt on a port that the probe has seen down. */
static bool takes_cuts(const struct uf_fabric_publisher *publisher)
{
	const struct uf_condition *held = hold_of(publisher);

	return !held || (publisher->probed && uf_same(held->reason, UF_PARTIAL_SCAN));
}

bool uf_fabric_publisher_has_more(const struct uf_fabric_publisher *publisher)
{
	return publisher->fabric_due && uf_queue_backlog(&publisher->hosts);
}

/* Publishing */

static void queue_everything(struct uf_fabric_publisher *publisher)
{
	struct uf_cluster *cluster = publisher->cluster;

	publisher->fabric_due = true;
	uf_queue_add(&publisher->fabric, publisher->name, false);
	UF_EACH (host, publisher->view->hosts)
		uf_queue_add(
			&publisher->hosts, host->meta.name,
			uf_facts_bring_bad_news(uf_cluster_get(cluster, UF_HOSTS, host->meta.name),
						&host->facts));
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects)
		if (uf_source_find(&((const struct uf_host *)each->value)->facts, publisher->name))
			uf_queue_add(&publisher->hosts, each->key, false);
	UF_EACH (wanted, publisher->view->switches)
		uf_queue_add(&publisher->switches, wanted->meta.name, false);
	uf_queue_all(&publisher->switches);
}

static void stop_publishing(struct uf_fabric_publisher *publisher)
{
	uf_queue_clear(&publisher->hosts);
	uf_queue_clear(&publisher->switches);
	uf_queue_clear(&publisher->fabric);
	uf_map_clear(&publisher->cut_switches, NULL);
	publisher->rush_until_ms = 0;
	publisher->publishing = publisher->fabric_due = false;
}

static void set_subnet(struct uf_fabric_publisher *publisher, struct uf_subnet *subnet)
{
	uf_subnet_free(publisher->subnet);
	publisher->subnet = subnet;
	publisher->cuts = (struct uf_cuts){ 0 };
	uf_arena_free(&publisher->cuts_arena);
}

static int subtract_cuts(struct uf_fabric_publisher *publisher)
{
	if (!publisher->cuts.n)
		return 0;

	struct uf_subnet *rest = uf_cuts_subtract(publisher->subnet, publisher->cuts);

	if (!rest)
		return uf_no_memory(&publisher->refusal);
	set_subnet(publisher, rest);
	return 0;
}

static void announce(struct uf_fabric_publisher *publisher)
{
	const struct uf_condition *held = hold_of(publisher);
	const struct uf_lease *rival = uf_election_rival(&publisher->election);
	const char *name = publisher->name;

	if (!publisher->view)
		uf_log_news(&publisher->logged, UF_LOG_ERROR, "fabric %s: %s", name,
			    publisher->refusal.text);
	else if (held)
		uf_log_news(&publisher->logged, UF_LOG_WARNING, "fabric %s is held: %s", name,
			    uf_or(held->message, held->reason));
	else if (publisher->publishing)
		uf_log_news(&publisher->logged, UF_LOG_INFO,
			    "fabric %s: publishing %zu hosts and %zu switches; %" PRId64
			    " adapters have no host",
			    name, publisher->view->hosts.n, publisher->view->switches.n,
			    publisher->view->fabric.status.counts.unresolved_adapters);
	else if (rival)
		uf_log_news(&publisher->logged, UF_LOG_INFO, "fabric %s: waiting for %s to let go",
			    name, rival->spec.holder);
}

static void rebuild(struct uf_fabric_publisher *publisher, bool won, int64_t now_ms)
{
	struct uf_view *view = NULL;
	int rc = subtract_cuts(publisher) ?: uf_fabric_build_view(publisher, &view);

	uf_view_free(publisher->view);
	publisher->view = rc < 0 ? NULL : view;
	uf_settle_touch(&publisher->unshown, now_ms);
	publisher->due_ms = rc == -ENOMEM ? now_ms + UF_SECOND : UF_NEVER;
	if (rc < 0) {
		stop_publishing(publisher);
	} else {
		publisher->refusal.text[0] = '\0';
		view->fabric.status.publisher = publisher->cluster->identity;
		if (view->expires_ms != UF_NEVER)
			publisher->due_ms =
				now_ms + MAX(view->expires_ms - uf_wall_ms(), GATHER_MS);
		publisher->publishing = won;
		if (won)
			queue_everything(publisher);
	}
	announce(publisher);
}

/* A publisher whose view is held, and that takes no cuts, wants the Lease only to say so. It then
 * lets go, so that a subnet manager on an island cannot shut out the real one. */
static bool wants_lease(const struct uf_fabric_publisher *publisher)
{
	const struct uf_condition *held = hold_of(publisher);
	const struct uf_fabric *stored = uf_stored_fabric(publisher);

	if (!publisher->view)
		return false;
	if (takes_cuts(publisher) || !stored ||
	    !uf_condition_holds(stored->status.conditions, UF_HELD))
		return true;
	/* The cause may have changed since we gave it. Another's word is left to stand. */
	return uf_same(stored->status.publisher, publisher->cluster->identity) &&
	       !uf_same(uf_condition_find(stored->status.conditions, UF_HELD)->reason,
			held->reason);
}

static void withdraw(struct uf_fabric_publisher *publisher)
{
	stop_publishing(publisher);
	uf_view_free(publisher->view);
	publisher->view = NULL;
	publisher->election.wanted = false;
	publisher->refusal.text[0] = '\0';
}

static void end_rush(struct uf_fabric_publisher *publisher)
{
	UF_MAP_EACH (each, &publisher->cut_switches)
		uf_queue_add(&publisher->switches, each->key, false);
	uf_map_clear(&publisher->cut_switches, NULL);
	publisher->rush_until_ms = 0;
}

static void heed_renames(struct uf_fabric_publisher *publisher)
{
	const struct uf_cache *actions = &publisher->cluster->caches[UF_ACTIONS];
	bool known = uf_cache_is_known(actions);

	if (known && !publisher->renames_heeded && publisher->view &&
	    uf_renames_differ(actions, publisher->view))
		publisher->due_ms = 0;
	publisher->renames_heeded = known;
}

static int64_t publish(struct uf_fabric_publisher *publisher, int64_t now_ms)
{
	bool won = uf_election_won(&publisher->election, now_ms);

	if (publisher->publishing &&
	    (!won || publisher->hosts.overflowed || publisher->switches.overflowed ||
	     publisher->fabric.overflowed)) {
		stop_publishing(publisher);
		publisher->due_ms = 0;
	}
	if (!publisher->subnet)
		return UF_NEVER;
	if (uf_subnet_predates(publisher->subnet, publisher->displaced_ms)) {
		withdraw(publisher);
		uf_log_news(
			&publisher->logged, UF_LOG_INFO,
			"fabric %s: another has taken its Lease; waiting for a new sweep or scan",
			publisher->name);
		return UF_NEVER;
	}
	if (now_ms < publisher->rush_until_ms)
		return publisher->rush_until_ms;
	end_rush(publisher);
	heed_renames(publisher);
	if (now_ms >= publisher->due_ms || (won && !publisher->publishing && publisher->view))
		rebuild(publisher, won, now_ms);

	/* The Fabric comes last, because it echoes requests and so says that they are done. */
	if (publisher->fabric_due && !uf_queue_backlog(&publisher->hosts) &&
	    !uf_queue_backlog(&publisher->switches)) {
		publisher->fabric_due = false;
		uf_queue_add(&publisher->fabric, publisher->name, false);
	}
	publisher->election.wanted = wants_lease(publisher);
	if (!publisher->election.wanted)
		stop_publishing(publisher);
	return publisher->due_ms;
}

int64_t uf_fabric_publisher_run(struct uf_fabric_publisher *publisher, int64_t now_ms)
{
	int64_t due_ms = publish(publisher, now_ms);
	int64_t show_ms = uf_fabric_show_when_quiet(publisher, now_ms);

	return MIN(due_ms, show_ms);
}

/* Hearing of changes */

static int64_t tier_of(const struct uf_switch *device)
{
	return device ? device->verdict.tier : 0;
}

static bool claims_differ(const struct uf_host *before, const struct uf_host *after)
{
	static const struct uf_host nobody;
	const struct uf_host_facts *a = &(before ?: &nobody)->facts,
				   *b = &(after ?: &nobody)->facts;
	const struct uf_source *x = uf_source_find(a, UF_ETHERNET),
			       *y = uf_source_find(b, UF_ETHERNET);

	return !x != !y || (x && x->storage_host != y->storage_host) ||
	       !uf_equal(&uf_host_facts_schema, &(struct uf_host_facts){ .adapters = a->adapters },
			 &(struct uf_host_facts){ .adapters = b->adapters });
}

static void notice_fabric(struct uf_fabric_publisher *publisher, const struct uf_fabric *before,
			  const struct uf_fabric *after)
{
	if (publisher->publishing)
		uf_queue_add(&publisher->fabric, publisher->name, false);
	if (!publisher->publishing ||
	    (before && after && !uf_equal(&uf_fabric_spec_schema, &before->spec, &after->spec)))
		publisher->due_ms = 0;
}

/* The count of transitions shows even a holder that came and went while we were not looking. */
static void notice_lease(struct uf_fabric_publisher *publisher, const struct uf_lease *before,
			 const struct uf_lease *after)
{
	if (!before || !after || uf_same(after->spec.holder, publisher->cluster->identity))
		return;
	if (after->spec.transitions != before->spec.transitions ||
	    (after->spec.holder && !uf_same(after->spec.holder, before->spec.holder)))
		publisher->displaced_ms = uf_monotonic_ms();
}

void uf_fabric_publisher_notice(struct uf_fabric_publisher *publisher, const struct uf_kind *kind,
				const void *before, const void *after)
{
	const char *name = ((const struct uf_meta *)(after ?: before))->name;

	if (kind == &uf_fabric_kind && uf_same(name, publisher->name))
		notice_fabric(publisher, before, after);
	if (kind == &uf_lease_kind && uf_same(name, publisher->election.link.name))
		notice_lease(publisher, before, after);
	if (kind == &uf_action_kind)
		publisher->renames_heeded = false;
	if (kind == &uf_switch_kind && !publisher->view) /* A refusal may no longer hold. */
		publisher->due_ms = MIN(publisher->due_ms, uf_monotonic_ms() + GATHER_MS);
	if (kind == &uf_switch_kind && tier_of(before) != tier_of(after))
		uf_settle_touch(&publisher->unshown, uf_monotonic_ms());
	if (!publisher->publishing)
		return;
	if (kind == &uf_host_kind)
		uf_queue_add(&publisher->hosts, name, false);
	if (kind == &uf_switch_kind)
		uf_queue_add(&publisher->switches, name, false);
	if ((kind == &uf_host_kind && claims_differ(before, after)) ||
	    (kind == &uf_node_kind && (!before || !after)))
		publisher->due_ms = MIN(publisher->due_ms, uf_monotonic_ms() + GATHER_MS);
}

int uf_fabric_publisher_cut(struct uf_fabric_publisher *publisher, const struct uf_cut *cut)
{
	UF_APPEND(&publisher->cuts_arena, &publisher->cuts, *cut);
	if (publisher->cuts_arena.failed)
		return -ENOMEM;
	if (!publisher->publishing || !takes_cuts(publisher))
		return 0;

	struct uf_cut_effect effect = uf_cut_apply(publisher->view, cut, uf_wall_ms());

	uf_settle_touch(&publisher->unshown, uf_monotonic_ms());
	if (publisher->view->arena.failed)
		publisher->due_ms = 0;
	if (effect.host)
		uf_queue_add(&publisher->hosts, effect.host, true);
	for (size_t i = 0; i < UF_COUNT(effect.switches) && effect.switches[i]; i++)
		if (uf_map_put(&publisher->cut_switches, effect.switches[i], NULL) < 0)
			publisher->due_ms = 0;
	if (effect.host && !publisher->rush_until_ms)
		publisher->rush_until_ms = uf_monotonic_ms() + RUSH_MS;
	return 0;
}

void uf_fabric_publisher_offer(struct uf_fabric_publisher *publisher, struct uf_subnet *subnet)
{
	set_subnet(publisher, subnet);
	publisher->due_ms = 0;
	if (subnet)
		return;
	withdraw(publisher);
	uf_log_forget(&publisher->logged);
}

void uf_fabric_publisher_report(const struct uf_fabric_publisher *publisher,
				struct uf_sync_progress *progress, const struct uf_error **problem)
{
	const struct uf_condition *held = hold_of(publisher);
	const struct uf_lease *rival = uf_election_rival(&publisher->election);

	progress->pending += uf_queue_pending(&publisher->hosts, problem);
	progress->pending += uf_queue_pending(&publisher->switches, problem);
	progress->pending += uf_queue_pending(&publisher->fabric, problem);
	progress->displaced_ms = publisher->displaced_ms;
	uf_progress_worsen(progress, UF_SYNC_REFUSED, publisher->refusal.text);
	uf_progress_worsen(progress, UF_SYNC_UNREACHABLE, publisher->election.link.problem.text);
	if (publisher->view) {
		progress->counts = publisher->view->fabric.status.counts;
		progress->hosts = publisher->view->hosts.n;
	}
	if (held && (rival || !publisher->election.wanted)) {
		uf_progress_worsen(progress, UF_SYNC_HELD, uf_or(held->message, held->reason));
	} else if (rival && publisher->election.wanted) {
		uf_progress_worsen(progress, UF_SYNC_WAITING, NULL);
		if (progress->state == UF_SYNC_WAITING)
			uf_error_set(&progress->why, "%s is publishing the fabric %s",
				     rival->spec.holder, publisher->name);
	} else if (!publisher->publishing || publisher->fabric_due) {
		uf_progress_worsen(progress, UF_SYNC_WORKING, NULL);
	}
}

void uf_fabric_publisher_open(struct uf_fabric_publisher *publisher, struct uf_cluster *cluster,
			      const char *name, const struct uf_guid_map *name_map,
			      const struct uf_guid_map *host_map)
{
	*publisher = (struct uf_fabric_publisher){
		.cluster = cluster,
		.name = name,
		.name_map = name_map,
		.host_map = host_map,
		.election.link = uf_cluster_lease(cluster, UF_FABRIC_LEASE_PREFIX, name),
		.election.leases = &cluster->caches[UF_LEASES],
		.hosts = uf_cluster_queue(cluster, UF_HOSTS, uf_plan_viewed_host, publisher),
		.switches =
			uf_cluster_queue(cluster, UF_SWITCHES, uf_plan_viewed_switch, publisher),
		.fabric = uf_cluster_queue(cluster, UF_FABRICS, uf_plan_viewed_fabric, publisher),
	};
}

void uf_fabric_publisher_close(struct uf_fabric_publisher *publisher)
{
	uf_fabric_publisher_offer(publisher, NULL);
	uf_call_cancel(publisher->election.link.call);
}
