/* Hands the plotter snapshots of the view, with the tiers that the leader has stored. */

#include "k8s-sync/publish/fabric-parts.h"
#include "k8s-sync/subnet/plotter.h"

/* The plotter is shown the view once that has rested, or has been changing for long. */
enum { SHOW_QUIET_MS = 250, SHOW_LONGEST_MS = 2000 };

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

int64_t uf_fabric_show_when_quiet(struct uf_fabric_publisher *publisher, int64_t now_ms)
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
