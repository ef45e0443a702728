#include "k8s-sync/publish/fabric.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/publish/facts.h"
#include "k8s-sync/publish/renames.h"
#include "k8s-sync/subnet/plotter.h"

/* Building is linear in the subnet, so a burst of Nodes or hooks is taken in a few steps. */
enum { GATHER_MS = 250 };
/* Time for a withdrawal to reach the Node, before a build or a switch's large status competes. */
enum { RUSH_MS = 250 };
/* The plotter is shown the view once that has rested, or has been changing for long. */
enum { SHOW_QUIET_MS = 250, SHOW_LONGEST_MS = 2000 };

const struct uf_condition *uf_fabric_publisher_held(const struct uf_fabric_publisher *publisher)
{
	const struct uf_view *view = publisher->view;

	if (!view || !uf_condition_holds(view->fabric.status.conditions, UF_HELD))
		return NULL;
	return uf_condition_find(view->fabric.status.conditions, UF_HELD);
}

/* A sweep's errors cast no doubt on a port that the probe has seen down. */
static bool takes_cuts(const struct uf_fabric_publisher *publisher)
{
	const struct uf_condition *held = uf_fabric_publisher_held(publisher);

	return !held || (publisher->probed && uf_same(held->reason, UF_PARTIAL_SCAN));
}

bool uf_fabric_publisher_has_more(const struct uf_fabric_publisher *publisher)
{
	return publisher->fabric_due && uf_queue_backlog(&publisher->hosts);
}

static const struct uf_fabric *stored_fabric(const struct uf_fabric_publisher *publisher)
{
	return uf_cluster_get(publisher->cluster, UF_FABRICS, publisher->name);
}

/* Planning */

static const struct uf_host *viewed_host(const struct uf_fabric_publisher *publisher,
					 const char *name)
{
	return UF_SEARCH(publisher->view->hosts, &(struct uf_meta){ .name = name },
			 uf_meta_compare);
}

static void plan_host(void *context, const char *name, const void *stored, struct uf_write *write)
{
	const struct uf_fabric_publisher *publisher = context;
	const struct uf_host *host = viewed_host(publisher, name);

	uf_plan_facts(write, name, stored, publisher->name, host ? &host->facts : NULL);
}

static void apply(const struct uf_fabric_publisher *publisher, struct uf_write *write,
		  const struct uf_kind *kind, const char *name, const struct uf_schema *schema,
		  const void *status)
{
	uf_write_apply_status(write, kind, &(struct uf_meta){ .name = name },
			      publisher->election.link.name,
			      uf_encode(schema, status, UF_ENCODE_PLAIN));
}

/* Two publishers that both have a switch, as when it was moved, would take it from each other for
 * ever. It changes hands only from one that has lost it to one that sees it. */
static bool belongs_to_other(const struct uf_fabric_publisher *publisher,
			     const struct uf_switch *stored, const struct uf_switch *wanted)
{
	return stored->status.fabric && !uf_same(stored->status.fabric, publisher->name) &&
	       (!stored->status.down_since_ms || wanted->status.down_since_ms);
}

static void plan_switch(void *context, const char *name, const void *object, struct uf_write *write)
{
	struct uf_fabric_publisher *publisher = context;
	const struct uf_switch *stored = object;
	const struct uf_switch *wanted = UF_SEARCH(
		publisher->view->switches, &(struct uf_meta){ .name = name }, uf_meta_compare);

	if (!wanted) {
		if (stored && uf_same(stored->status.fabric, publisher->name))
			uf_write_delete(write, &stored->meta);
	} else if (!stored) {
		uf_write_create(write, &uf_switch_kind, name);
	} else if (!uf_equal(&uf_switch_status_schema, &stored->status, &wanted->status) &&
		   !belongs_to_other(publisher, stored, wanted)) {
		apply(publisher, write, &uf_switch_kind, name, &uf_switch_status_schema,
		      &wanted->status);
	}
}

static bool fabric_differs(const struct uf_fabric_publisher *publisher,
			   const struct uf_fabric *stored)
{
	struct uf_fabric_status ours = stored->status;
	struct uf_condition *held =
		(struct uf_condition *)uf_condition_find(ours.conditions, UF_HELD);

	ours.conditions = (struct uf_conditions){ .items = held, .n = held != NULL };
	return !uf_equal(&uf_fabric_status_schema, &ours, &publisher->view->fabric.status);
}

static void plan_fabric(void *context, const char *name, const void *stored, struct uf_write *write)
{
	const struct uf_fabric_publisher *publisher = context;

	/* Under an older CRD the rest is still published. The next view tries again. */
	if (publisher->fabric.n_failing &&
	    strstr(publisher->fabric.problem.text, ".status.manager"))
		publisher->view->fabric.status.manager = (struct uf_manager_status){ 0 };
	if (!stored)
		uf_write_create(write, &uf_fabric_kind, name);
	else if (!publisher->fabric_due && fabric_differs(publisher, stored))
		apply(publisher, write, &uf_fabric_kind, name, &uf_fabric_status_schema,
		      &publisher->view->fabric.status);
}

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
	UF_MAP_EACH (each, &cluster->caches[UF_SWITCHES].objects)
		uf_queue_add(&publisher->switches, each->key, false);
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

/* Building the view */

/* Under a second name, each host would have its NICs twice. */
static int check_name(struct uf_fabric_publisher *publisher, const struct uf_view *view)
{
	const char *other = NULL;
	size_t taken = 0;

	UF_EACH (seen, view->switches) {
		const struct uf_switch *stored =
			uf_cluster_get(publisher->cluster, UF_SWITCHES, seen->meta.name);

		if (stored && !stored->status.down_since_ms && stored->status.fabric &&
		    !uf_same(stored->status.fabric, publisher->name)) {
			other = stored->status.fabric;
			taken++;
		}
	}
	if (2 * taken <= view->switches.n)
		return 0;
	return uf_fail(&publisher->refusal, -EEXIST,
		       "this subnet is stored as the fabric %s: give it that name, or stop its "
		       "publisher and run 'unifabric forget fabric/%s'",
		       other, other);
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

/* 'continuing' says that the present view is what we have been publishing. */
static int build_view(struct uf_fabric_publisher *publisher, bool continuing, struct uf_view **view)
{
	struct uf_cluster *cluster = publisher->cluster;
	const struct uf_fabric *fabric = stored_fabric(publisher);
	struct uf_switch_refs switches = { 0 };
	struct uf_arena scratch = { 0 };
	struct uf_view *recalled = NULL;
	struct uf_map renames = { 0 };
	struct uf_view_input input = {
		.fabric = publisher->name,
		.subnet = publisher->subnet,
		.config = cluster->config,
		.name_map = publisher->name_map,
		.host_map = publisher->host_map,
		.now_ms = uf_wall_ms(),
		.spec = fabric ? fabric->spec : (struct uf_fabric_spec){ 0 },
		.nodes = &cluster->nodes,
		.renames = uf_cache_is_known(&cluster->caches[UF_ACTIONS]) ? &renames : NULL,
	};

	scratch.failed =
		uf_renames_collect(&cluster->caches[UF_ACTIONS], publisher->name, &renames) < 0;
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects)
		UF_APPEND(&scratch, &input.stored, each->value);
	if (!continuing) {
		UF_MAP_EACH (each, &cluster->caches[UF_SWITCHES].objects)
			UF_APPEND(&scratch, &switches, each->value);
		recalled = uf_view_recall(publisher->name, fabric, input.stored, switches);
	}
	input.previous = continuing ? publisher->view : recalled;

	int rc = scratch.failed || !input.previous
			 ? uf_no_memory(&publisher->refusal)
			 : uf_view_build(&input, view, &publisher->refusal);

	if (rc == 0 && !continuing && (rc = check_name(publisher, *view)) < 0)
		uf_view_free(*view);
	uf_view_free(recalled);
	uf_map_clear(&renames, NULL);
	uf_arena_free(&scratch);
	return rc;
}

static void announce(struct uf_fabric_publisher *publisher)
{
	const struct uf_condition *held = uf_fabric_publisher_held(publisher);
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
	int rc = subtract_cuts(publisher) ?: build_view(publisher, publisher->publishing, &view);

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
	const struct uf_condition *held = uf_fabric_publisher_held(publisher);
	const struct uf_fabric *stored = stored_fabric(publisher);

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

/* Showing the plotter */

static bool show(struct uf_fabric_publisher *publisher)
{
	struct uf_view *snapshot = publisher->view ? uf_view_snapshot(publisher->view) : NULL;
	struct uf_switches switches = snapshot ? snapshot->switches : (struct uf_switches){ 0 };

	if (publisher->view && !snapshot)
		return false;
	UF_EACH (each, switches) {
		const struct uf_switch *stored =
			uf_cluster_get(publisher->cluster, UF_SWITCHES, each->meta.name);

		if (stored)
			each->verdict = stored->verdict;
	}
	uf_plotter_show(publisher->cluster->plotter, snapshot, publisher->subnet,
			publisher->shown_as_ours);
	return true;
}

/* Returns when it is due, which is never in the middle of a withdrawal. */
static int64_t show_when_quiet(struct uf_fabric_publisher *publisher, int64_t now_ms)
{
	/* A Lease that we are just taking, as after a reload, counts as ours. */
	bool ours = publisher->election.wanted && !uf_election_rival(&publisher->election);

	if (!publisher->cluster->plotter || !publisher->subnet || publisher->rush_until_ms)
		return UF_NEVER;
	if (ours != publisher->shown_as_ours)
		uf_settle_touch(&publisher->unshown, now_ms);
	publisher->shown_as_ours = ours;
	if (now_ms >= uf_settle_due(&publisher->unshown, SHOW_QUIET_MS, SHOW_LONGEST_MS)) {
		publisher->unshown = (struct uf_settle){ 0 };
		if (!show(publisher))
			uf_settle_touch(&publisher->unshown, now_ms);
	}
	return uf_settle_due(&publisher->unshown, SHOW_QUIET_MS, SHOW_LONGEST_MS);
}

int64_t uf_fabric_publisher_run(struct uf_fabric_publisher *publisher, int64_t now_ms)
{
	int64_t due_ms = publish(publisher, now_ms), show_ms = show_when_quiet(publisher, now_ms);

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
		.hosts = uf_cluster_queue(cluster, UF_HOSTS, plan_host, publisher),
		.switches = uf_cluster_queue(cluster, UF_SWITCHES, plan_switch, publisher),
		.fabric = uf_cluster_queue(cluster, UF_FABRICS, plan_fabric, publisher),
	};
}

void uf_fabric_publisher_close(struct uf_fabric_publisher *publisher)
{
	uf_fabric_publisher_offer(publisher, NULL);
	uf_call_cancel(publisher->election.link.call);
}
