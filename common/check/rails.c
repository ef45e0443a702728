/* Hosts that are cabled otherwise than the hosts that they share leaves with. */
#include <ctype.h>

#include "common/check/layouts.h"

/* One NIC of the host that serves as a model. */
struct slot {
	const struct uf_cable *like;
	bool taken;
};
struct slots UF_LIST(struct slot);

struct review {
	struct uf_inspection *inspection;
	struct uf_arena *arena;
	struct uf_layout_index index;
	struct uf_strays strays;

	const struct uf_wired_host *host;
	const struct uf_layout *meant;
	struct slots slots;
	struct uf_cables loose; /* Those of the host that have no slot yet. */
};

/* Whether the names differ only in their digits. */
static bool are_named_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		while (isdigit((unsigned char)*a))
			a++;
		while (isdigit((unsigned char)*b))
			b++;
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* A machine with at most half as many NICs, and another kind of name, is a service host. */
static bool is_same_kind(const struct uf_wired_host *host, const struct uf_wired_host *model)
{
	return 2 * (host->cables.n + host->aloft.n) > model->cables.n ||
	       are_named_alike(host->name, model->name);
}

/* An operator has accepted its leaves, or they are not all known yet. */
static bool is_excused(const struct uf_wired_host *host)
{
	const struct uf_host *resource = host->resource;

	if (!resource)
		return false;
	UF_EACH (nic, resource->facts.compute)
		if (nic->lldp == UF_LLDP_DISCOVERING)
			return true;
	UF_EACH (cable, host->cables)
		if (!uf_strings_have(resource->spec.accepted_leaves, (*cable)->a.id))
			return false;
	return true;
}

/* Hosts number their NICs in different ways, so only those that use the same names are compared.
 * Returns NULL if there are none. */
static const struct uf_nic_wiring *commonest_kin(const struct uf_layout *layout,
						 const struct uf_wired_host *host, size_t *n_kin)
{
	const struct uf_nic_wiring *best = NULL;

	*n_kin = 0;
	UF_EACH (wiring, layout->wirings) {
		if (!uf_nic_names_within(host, wiring->hosts.items))
			continue;
		*n_kin += wiring->hosts.n;
		if (!best || wiring->hosts.n > best->hosts.n)
			best = wiring;
	}
	return best;
}

enum match { BY_NAME = 1, BY_LEAF = 2 };

static struct slot *take_slot(struct review *review, const struct uf_cable *cable, unsigned match)
{
	UF_EACH (slot, review->slots)
		if (!slot->taken && (!(match & BY_LEAF) || slot->like->a.at == cable->a.at) &&
		    (!(match & BY_NAME) || uf_same(slot->like->b.port, cable->b.port))) {
			slot->taken = true;
			return slot;
		}
	return NULL;
}

static const char *usual_port(const struct review *review)
{
	return review->meant->aligned ? review->host->port : NULL;
}

static void add_stray(struct review *review, const struct uf_cable *cable, const struct slot *slot)
{
	const struct uf_cabled_switch *wanted = slot->like->a.at;

	UF_APPEND(review->arena, &review->strays,
		  { cable, &cable->a, wanted, usual_port(review),
		    .message = uf_sprintf(
			    review->arena, "%s is here, but going by its peers it belongs on %s.",
			    uf_cable_place(review->arena, &cable->b), wanted->name) });
}

/* Gives a slot to each loose cable that matches one. If that is on another leaf, it is a stray. */
static void settle(struct review *review, unsigned match)
{
	size_t kept = 0;

	UF_EACH (cable, review->loose) {
		const struct slot *slot = take_slot(review, *cable, match);

		if (!slot)
			review->loose.items[kept++] = *cable;
		else if (slot->like->a.at != (*cable)->a.at)
			add_stray(review, *cable, slot);
	}
	review->loose.n = kept;
}

static void report_missing(struct review *review, const struct slot *slot, bool same_names)
{
	const struct uf_wired_host *host = review->host;
	const struct uf_box *leaf = uf_box_at(review->inspection, &slot->like->a);
	const char *port = usual_port(review), *nic = same_names ? slot->like->b.port : NULL;
	const struct uf_cable *occupant = port ? uf_box_cable(leaf, port) : NULL;
	bool nameless = occupant && occupant->b.description;
	struct uf_end at = uf_end_on(leaf->device, occupant && !nameless ? NULL : port);

	UF_FLAW(review->inspection, "missing-nic", .at = at, .peer = { host->name, NULL, nic },
		.subject = uf_place_text(review->arena, (struct uf_end){ host->name, NULL, nic }),
		.title = "NICs that a host lacks, and its peers have",
		.message = uf_sprintf(review->arena,
				      "It has %zu of %zu links, and lacks that to %s.%s",
				      host->cables.n + host->aloft.n, review->slots.n,
				      uf_place_text(review->arena, at),
				      nameless ? " An unnamed adapter is in that port." : ""),
		.remedy = "Look for a cable that is loose, or a card that the host does not see.");
}

static void compare_with(struct review *review, const struct uf_nic_wiring *model, bool same_names)
{
	const struct uf_wired_host *host = review->host;

	review->slots.n = review->loose.n = 0;
	UF_EACH (cable, model->hosts.items->cables)
		UF_APPEND(review->arena, &review->slots, { *cable, false });
	UF_EACH (cable, host->cables)
		UF_APPEND(review->arena, &review->loose, *cable);
	settle(review, BY_NAME | BY_LEAF);
	/* When a card dies the kernel numbers the others anew, so then names prove nothing. */
	if (!same_names || host->cables.n + host->aloft.n < review->slots.n)
		settle(review, BY_LEAF);
	settle(review, BY_NAME);
	settle(review, 0);
	UF_EACH (cable, host->aloft)
		if (!take_slot(review, *cable, BY_NAME))
			take_slot(review, *cable, 0);
	UF_EACH (slot, review->slots)
		if (!slot->taken)
			report_missing(review, slot, same_names);
}

static void check_port_order(struct review *review)
{
	const char *port = usual_port(review);

	if (!port || review->meant->hosts.n < 3)
		return;
	UF_EACH (each, review->host->cables) {
		const struct uf_cable *cable = *each;

		if (uf_same(cable->a.port, port))
			continue;

		bool taken = uf_box_cable(uf_box_at(review->inspection, &cable->a), port);
		bool rising = uf_text_compare_natural(cable->a.port, port) < 0 || !taken;
		const char *here = uf_cable_place(review->arena, &cable->a);
		const char *there = uf_place_text(review->arena, uf_end_on(cable->a.at, port));

		UF_FLAW(review->inspection, "host-port-order", UF_INFO, UF_ON_CABLE(cable),
			.title = "NICs in the wrong port of the right leaf, which does traffic no "
				 "harm",
			.message = uf_sprintf(
				review->arena,
				"%s is here, but the host has port %s on its other leaves.",
				uf_cable_place(review->arena, &cable->b), port),
			.remedy = uf_sprintf(review->arena, "%s %s %s %s.",
					     taken ? "Swap the cables in" : "Move the cable from",
					     rising ? here : there, taken ? "and" : "to",
					     rising ? there : here));
	}
}

/* Whether 'model' has enough hosts to make a mistake of the wiring of a host in its layout. Of two
 * hosts with several rails, the one is right whose NICs are in the order of their leaves. */
static bool prevails(const struct uf_nic_wiring *model, const struct uf_nic_wiring *own,
		     size_t n_kin)
{
	size_t all = own->layout->hosts.n;

	if (model == own || (2 * n_kin <= all && model->hosts.n < 3))
		return false;
	return model->hosts.n >= 2 * own->hosts.n || (all == 2 && own->hosts.items->cables.n > 2);
}

static void review_host(struct review *review, const struct uf_wired_host *host)
{
	const struct uf_layout *meant = uf_layout_meant(&review->index, host);
	const struct uf_wired_host *sample = meant->usual->hosts.items;
	size_t n_kin;
	const struct uf_nic_wiring *kin = commonest_kin(meant, host, &n_kin);

	review->host = host;
	review->meant = meant;
	if (meant == host->wiring->layout) {
		if (kin && prevails(kin, host->wiring, n_kin))
			compare_with(review, kin, true);
		else
			check_port_order(review);
	} else if (is_excused(host)) {
		return;
	} else if (is_same_kind(host, sample)) {
		compare_with(review, kin ?: meant->usual, kin);
	} else {
		UF_FLAW(review->inspection, "missing-nic", UF_INFO,
			UF_ON_CABLE(host->cables.items[0]), .subject = host->name,
			.title = "Hosts with fewer NICs than their neighbours, likely of another "
				 "kind",
			.message = uf_sprintf(review->arena,
					      "It has %zu, and %s beside it on %s has %zu.",
					      host->cables.n, sample->name,
					      host->cables.items[0]->a.device, sample->cables.n));
	}
}

/* Whether hosts like 'few' are hosts like 'many' that have lost whole rails. */
static bool is_short_of(const struct uf_wired_host *few, const struct uf_wired_host *many)
{
	size_t lacking = many->cables.n - few->cables.n;

	return few->storage == many->storage && few->cables.n + few->aloft.n < many->cables.n &&
	       (lacking < few->cables.n ||
		(lacking == 1 && are_named_alike(few->name, many->name))) &&
	       uf_nic_names_within(few, many);
}

static size_t count_leaves(const struct uf_wired_host *host)
{
	size_t distinct = 0;

	for (size_t i = 0; i < host->cables.n; i++)
		distinct += !i || host->leaves[i] != host->leaves[i - 1];
	return distinct;
}

static void report_rail(struct review *review, const struct uf_layout *layout,
			const struct uf_wired_host *model, size_t complete)
{
	const struct uf_wired_host *host = layout->usual->hosts.items;
	struct uf_strings nics = { 0 }, leaves = { 0 }, lacking = { 0 };

	UF_EACH (cable, host->cables) {
		uf_strings_add(review->arena, &nics, (*cable)->b.port);
		uf_strings_add(review->arena, &leaves, (*cable)->a.device);
	}
	UF_EACH (cable, model->cables)
		if (!uf_strings_have(nics, (*cable)->b.port))
			uf_strings_add(review->arena, &lacking, (*cable)->b.port);
	UF_FLAW(review->inspection, "missing-rail", UF_MINOR, UF_ON_CABLE(host->cables.items[0]),
		.subject = leaves.n ? leaves.items[0] : NULL, .title = "Groups that lack a leaf",
		.message = uf_sprintf(review->arena,
				      "The %zu %s on %s %s %s, which %zu other %s. One is %s.",
				      layout->hosts.n, uf_plural(layout->hosts.n, "host", "hosts"),
				      uf_strings_join(review->arena, leaves, ", "),
				      uf_plural(layout->hosts.n, "lacks", "lack"),
				      uf_strings_join(review->arena, lacking, ", "), complete,
				      uf_plural(complete, "host has", "hosts have"), host->name),
		.remedy = "The leaf of that rail is missing: look for one that is off, or has no "
			  "uplink.");
}

/* A leaf that is gone takes the same NIC from all its hosts, so only other groups tell. */
static void review_layout(struct review *review, const struct uf_layout *layout)
{
	const struct uf_wired_host *host = layout->usual->hosts.items, *model = NULL;
	size_t complete = 0, short_too = 0;

	if (uf_layout_meant(&review->index, host) != layout || is_excused(host))
		return;
	UF_EACH (other, review->index.all) {
		const struct uf_wired_host *sample = other->usual->hosts.items;

		if (!is_short_of(host, sample) || count_leaves(sample) < sample->cables.n ||
		    uf_count_shared_leaves(host, sample))
			continue;
		complete += other->hosts.n;
		if (!model || other->hosts.n > model->wiring->layout->hosts.n)
			model = sample;
	}
	if (!model)
		return;
	UF_EACH (other, review->index.all) {
		const struct uf_wired_host *sample = other->usual->hosts.items;

		if (sample->cables.n == host->cables.n && uf_nic_names_within(host, sample))
			short_too += other->hosts.n;
	}
	if (complete >= short_too)
		report_rail(review, layout, model, complete);
}

void uf_check_rails(struct uf_inspection *inspection)
{
	struct review review = { .inspection = inspection, .arena = inspection->arena };

	if (!uf_layouts_find(inspection, &review.index))
		return;
	UF_EACH (layout, review.index.all) {
		review_layout(&review, layout);
		UF_EACH (host, layout->hosts)
			review_host(&review, host);
	}
	uf_strays_report(inspection, review.strays, "crossed-rail", "NICs on the wrong leaf");
}
