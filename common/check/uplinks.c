/* Uplinks that are missing, or lead elsewhere than those of a switch's peers. */
#include "common/check/peerage.h"

/* So many cables that differ, and still make an even pattern, are no slip of the hand. */
enum { DELIBERATE = 4 };

struct review {
	struct uf_inspection *inspection;
	struct uf_arena *arena;
	struct uf_peerage peerage;
	struct uf_strays strays;

	struct uf_box *box;
	const struct uf_box *model; /* NULL if no peer tells what a port is for. */
	struct uf_bundles lacking;
};

static const char *missing_title(const struct uf_box *box)
{
	return box->device->tier == 1 ? "Missing uplinks of leaves" : "Missing uplinks of spines";
}

static const char *totals_text(const struct review *review)
{
	return uf_sprintf(review->arena, "It has %zu %s, and its peers %zu.", review->box->up.n,
			  uf_plural(review->box->up.n, "uplink", "uplinks"),
			  review->peerage.usual_total);
}

/* Returns the switch that the same port of the model leads up to, or NULL. */
static const struct uf_cabled_switch *meant_for(const struct review *review,
						const struct uf_cable *cable)
{
	const struct uf_cable *like =
		review->model ? uf_box_cable(review->model, cable->a.port) : NULL;

	return like ? like->b.at : NULL;
}

static struct uf_bundle *choose_lacking(struct review *review, const struct uf_cable *cable)
{
	const struct uf_cabled_switch *meant = meant_for(review, cable);
	struct uf_bundle *chosen = NULL;

	UF_EACH (bundle, review->lacking)
		if (bundle->cables && (!chosen || bundle->far->device == meant))
			chosen = bundle;
	return chosen;
}

static void report_surplus(struct review *review, const struct uf_cable *cable, size_t usual)
{
	struct uf_bundle *wanted = choose_lacking(review, cable);
	const char *far = uf_cable_place(review->arena, &cable->b);

	if (wanted) {
		wanted->cables--;
		UF_APPEND(
			review->arena, &review->strays,
			{ cable, &cable->b, wanted->far->device,
			  .message = uf_sprintf(review->arena,
						"It leads to %s, but going by its peers it belongs "
						"on %s.",
						far, wanted->far->device->name) });
	} else if (cable->state == UF_UP) {
		UF_FLAW(review->inspection, "uneven-uplinks", UF_ON_CABLE(cable),
			.title = "Uplinks that a switch's peers do not have",
			.message = uf_sprintf(
				review->arena,
				"It leads to %s. Its peers have %zu to that switch, "
				"and it has %zu.",
				far, usual,
				uf_bundles_count(review->box->uppers,
						 uf_box_at(review->inspection, &cable->b))));
	}
}

/* Of parallel cables, those go first whose ports are meant for something else. */
static void find_surplus(struct review *review, const struct uf_bundle *bundle)
{
	const struct uf_cabled_switch *upper = bundle->far->device;
	size_t usual = uf_bundles_count(review->peerage.usual, bundle->far), left = bundle->cables;

	for (int meant = 0; meant < 2; meant++)
		for (size_t i = review->box->up.n; i-- && left > usual;) {
			const struct uf_cable *cable = review->box->up.items[i];

			if (cable->b.at != upper || (meant_for(review, cable) == upper) != meant)
				continue;
			report_surplus(review, cable, usual);
			left--;
		}
}

/* The model's ports to 'upper' that are no uplinks here. */
static struct uf_strings vacant_ports(const struct review *review, const struct uf_box *upper)
{
	struct uf_strings ports = { 0 };

	if (!review->model)
		return ports;
	UF_EACH (like, review->model->up) {
		if ((*like)->b.at != upper->device)
			continue;

		const struct uf_cable *own = uf_box_cable(review->box, (*like)->a.port);

		if (!own || !own->b.at)
			uf_strings_add(review->arena, &ports, (*like)->a.port);
	}
	return ports;
}

static void report_lacking(struct review *review, const struct uf_bundle *bundle)
{
	struct uf_strings ports = vacant_ports(review, bundle->far);
	struct uf_flaw flaw = {
		"missing-uplink",
		.at = uf_end_on(review->box->device, NULL),
		.peer = uf_end_on(bundle->far->device, NULL),
		.title = missing_title(review->box),
		.remedy = "Look for a cable that is loose or dead, or a port that is disabled.",
	};
	size_t at_once = ports.n == bundle->cables ? 1 : bundle->cables;

	flaw.message = uf_sprintf(
		review->arena, "%s to %s %s missing. %s",
		at_once == 1 ? "A link" : uf_sprintf(review->arena, "%zu links", at_once),
		bundle->far->device->name, uf_plural(at_once, "is", "are"), totals_text(review));
	if (ports.n != bundle->cables) {
		uf_flaw_add(review->inspection, flaw);
		return;
	}
	UF_EACH (port, ports) {
		flaw.at.port = *port;
		uf_flaw_add(review->inspection, flaw);
	}
}

static size_t count_beyond(struct uf_bundles more, struct uf_bundles fewer)
{
	size_t beyond = 0;

	UF_EACH (bundle, more)
		beyond +=
			bundle->cables - MIN(bundle->cables, uf_bundles_count(fewer, bundle->far));
	return beyond;
}

/* It spreads as many cables over fewer switches, or another number over the same. */
static bool is_deliberate(const struct review *review)
{
	const struct uf_box *box = review->box;
	struct uf_bundles usual = review->peerage.usual;

	UF_EACH (bundle, box->uppers)
		if (bundle->cables != box->uppers.items->cables ||
		    !uf_bundles_count(usual, bundle->far))
			return false;
	return box->uppers.n > 1 &&
	       (box->uppers.n == usual.n || box->up.n == review->peerage.usual_total) &&
	       MAX(count_beyond(usual, box->uppers), count_beyond(box->uppers, usual)) >=
		       DELIBERATE;
}

/* Such as a leaf for a few service hosts. */
static bool is_built_smaller(const struct review *review)
{
	const struct uf_box *box = review->box;
	struct uf_box_refs peers = review->peerage.peers;
	size_t below = 0;

	UF_EACH (peer, peers)
		below += *peer == box ? 0 : (*peer)->adapters.n + (*peer)->down.n;
	return 2 * box->up.n < review->peerage.usual_total &&
	       2 * (box->adapters.n + box->down.n) * (peers.n - 1) <= below;
}

static void check_port_order(struct review *review)
{
	const struct uf_cable *odd[2];
	size_t n = 0;

	UF_EACH (cable, review->box->up)
		if (n < 2 && meant_for(review, *cable) != (*cable)->b.at)
			odd[n++] = *cable;
	if (n < 2 || meant_for(review, odd[0]) != odd[1]->b.at ||
	    meant_for(review, odd[1]) != odd[0]->b.at)
		return;
	UF_FLAW(review->inspection, "uplink-port-order", UF_INFO, UF_ON_CABLE(odd[0]),
		.title = "Uplinks in each other's ports, which does traffic no harm",
		.message = uf_sprintf(review->arena,
				      "It leads to %s, and that port of its peers to %s.",
				      odd[0]->b.device, odd[1]->b.device),
		.remedy = uf_sprintf(review->arena, "Swap the cables in %s and %s.",
				     uf_cable_place(review->arena, &odd[0]->a),
				     uf_cable_place(review->arena, &odd[1]->a)));
}

static void compare_with_pattern(struct review *review)
{
	struct uf_box *box = review->box;
	struct uf_peerage *peerage = &review->peerage;
	size_t agreeing;

	review->model = uf_peerage_model(peerage, box, &agreeing);
	if (uf_bundles_equal(box->uppers, peerage->usual)) {
		if (peerage->peers.n > 2 && agreeing + 2 == box->up.n)
			check_port_order(review);
		return;
	}
	if (2 * agreeing < box->up.n)
		review->model = NULL;
	review->lacking.n = 0;
	UF_EACH (usual, peerage->usual) {
		size_t own = uf_bundles_count(box->uppers, usual->far);

		if (own < usual->cables)
			UF_APPEND(review->arena, &review->lacking,
				  { usual->far, usual->cables - own });
	}
	UF_EACH (bundle, box->uppers)
		find_surplus(review, bundle);
	UF_EACH (bundle, review->lacking)
		if (bundle->cables)
			report_lacking(review, bundle);
}

/* Two switches cannot outvote each other, so both are named. */
static void compare_with_twin(struct review *review)
{
	const struct uf_box *other = review->peerage.peers.items[1];

	UF_EACH (cable, review->box->up)
		if (!uf_bundles_count(other->uppers, uf_box_at(review->inspection, &(*cable)->b)))
			UF_FLAW(review->inspection, "uneven-uplinks", UF_ON_CABLE(*cable),
				.title = "Uplinks on which two switches disagree",
				.message = uf_sprintf(
					review->arena,
					"It leads to %s, and its only peer %s has no link there.",
					(*cable)->b.device, other->device->name));
}

static void review_switch(struct review *review, struct uf_box *box)
{
	struct uf_peerage *peerage = &review->peerage;

	review->box = box;
	uf_peerage_find(peerage, box);
	if (peerage->peers.n < 2)
		return;
	if (is_built_smaller(review) || (peerage->has_pattern && is_deliberate(review)))
		UF_FLAW(review->inspection, "uneven-uplinks", UF_INFO,
			.at = uf_end_on(box->device, NULL),
			.title = "Switches that seem built otherwise than their peers",
			.message = uf_sprintf(
				review->arena, "It has %zu %s to %zu %s, and its peers %zu to %zu.",
				box->up.n, uf_plural(box->up.n, "uplink", "uplinks"), box->uppers.n,
				uf_plural(box->uppers.n, "switch", "switches"),
				peerage->usual_total, peerage->usual.n));
	else if (peerage->has_pattern)
		compare_with_pattern(review);
	else if (box->up.n < peerage->usual_total)
		UF_FLAW(review->inspection, "missing-uplink", .at = uf_end_on(box->device, NULL),
			.title = missing_title(box), .message = totals_text(review));
	else if (peerage->peers.n == 2)
		compare_with_twin(review);
}

/* On Ethernet it may well be a network of its own. */
static void review_dead_end(struct uf_inspection *inspection, const struct uf_box *box)
{
	size_t all = 0, rising = 0;

	/* A miscabled leaf can make a core pass for a leaf with no hosts. */
	UF_EACH (lower, box->lowers)
		if (lower->far->device->tier == 1 && !lower->far->adapters.n)
			return;

	UF_EACH (other, inspection->boxes) {
		bool alike =
			other != box && other->followed && other->device->tier == box->device->tier;

		all += alike;
		rising += alike && other->up.n;
	}
	if (2 * rising > all)
		UF_FLAW(inspection, "missing-uplink", inspection->ethernet ? UF_INFO : UF_WARNING,
			.at = uf_end_on(box->device, NULL), .title = missing_title(box),
			.message = "It has no uplink, unlike most switches of its tier.");
}

void uf_check_uplinks(struct uf_inspection *inspection)
{
	struct review review = { .inspection = inspection, .arena = inspection->arena };

	if (!uf_peerage_open(inspection, &review.peerage))
		return;
	UF_EACH (box, inspection->boxes)
		if (box->followed && box->up.n)
			review_switch(&review, box);
		else if (box->followed && box->device->tier && (box->down.n || !box->across))
			review_dead_end(inspection, box);
	uf_strays_report(inspection, review.strays, "crossed-uplink",
			 "Uplinks that lead to the wrong switch");
}
