#include "common/check/layouts.h"

#include "common/model/names.h"

struct entry {
	struct uf_cable *cable;
	const struct uf_host *resource;
	bool storage;
};
struct entries UF_LIST(struct entry);

static bool has_nic(struct uf_nics nics, const struct uf_cable *cable)
{
	UF_EACH (nic, nics)
		if (uf_same(nic->name, cable->b.port) && uf_same(nic->fabric, cable->fabric))
			return true;
	return false;
}

/* What the filters leave out of a FabricNode is left out here too. */
static struct entries list_entries(struct uf_inspection *inspection)
{
	struct entries entries = { 0 };

	UF_EACH (box, inspection->boxes)
		UF_EACH (each, box->adapters) {
			struct uf_cable *cable = *each;
			const struct uf_host *host = uf_cable_host(inspection, cable);
			bool storage = host && has_nic(host->facts.storage, cable);
			bool heard = inspection->ethernet && cable->b.device && cable->b.port &&
				     !uf_is_factory_system_name(cable->b.device);

			if (host ? storage || has_nic(host->facts.compute, cable) : heard)
				UF_APPEND(inspection->arena, &entries, { cable, host, storage });
		}
	return entries;
}

static int compare_owners(const struct entry *a, const struct entry *b)
{
	if (a->storage != b->storage || (a->resource && a->resource == b->resource))
		return UF_ORDER(a->storage, b->storage);
	return uf_text_compare_natural(a->cable->b.device, b->cable->b.device);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_owners(a, b) ?: uf_text_compare_natural(a->cable->b.port, b->cable->b.port);
}

static int compare_indexes(const void *a, const void *b)
{
	return UF_ORDER(*(const size_t *)a, *(const size_t *)b);
}

static size_t count_on_port(struct uf_cables cables, const char *port)
{
	size_t count = 0;

	UF_EACH (cable, cables)
		count += uf_same((*cable)->a.port, port);
	return count;
}

static void complete(struct uf_arena *arena, struct uf_wired_host *host)
{
	size_t *leaves = UF_NEW(arena, size_t, host->cables.n);

	for (size_t i = 0; leaves && i < host->cables.n; i++) {
		const struct uf_cable *cable = host->cables.items[i];

		leaves[i] = cable->a.at->index;
		if (!host->port && 2 * count_on_port(host->cables, cable->a.port) > host->cables.n)
			host->port = cable->a.port;
	}
	uf_list_sort(leaves, leaves ? host->cables.n : 0, sizeof(*leaves), compare_indexes);
	host->leaves = leaves;
}

static struct uf_wired_hosts list_hosts(struct uf_inspection *inspection)
{
	struct entries entries = list_entries(inspection);
	struct uf_wired_hosts hosts = { 0 };

	UF_SORT(entries, compare_entries);
	for (size_t next = 0; next < entries.n;) {
		const struct entry *first = &entries.items[next];
		struct uf_wired_host host = { first->cable->b.device, first->resource,
					      first->storage, .rank = hosts.n };

		for (; next < entries.n && !compare_owners(first, &entries.items[next]); next++) {
			struct uf_cable *cable = entries.items[next].cable;
			bool on_leaf = uf_box_at(inspection, &cable->a)->lowers.n < 2;

			UF_APPEND(inspection->arena, on_leaf ? &host.cables : &host.aloft, cable);
		}
		complete(inspection->arena, &host);
		if (host.cables.n)
			UF_APPEND(inspection->arena, &hosts, host);
	}
	return hosts;
}

static int compare_layouts(const struct uf_wired_host *a, const struct uf_wired_host *b)
{
	int order = UF_ORDER(a->storage, b->storage) ?: UF_ORDER(a->cables.n, b->cables.n);

	for (size_t i = 0; !order && i < a->cables.n; i++)
		order = UF_ORDER(a->leaves[i], b->leaves[i]);
	return order;
}

/* Of the wirings of one layout, the first has its NICs in the order of the leaves' names. */
static int compare_wirings(const struct uf_wired_host *a, const struct uf_wired_host *b)
{
	int order = compare_layouts(a, b);

	for (size_t i = 0; !order && i < a->cables.n; i++) {
		const struct uf_cable *x = a->cables.items[i], *y = b->cables.items[i];

		order = uf_text_compare(x->b.port, y->b.port)
				?: UF_ORDER(x->a.at->index, y->a.at->index);
	}
	return order;
}

static int compare_hosts(const void *left, const void *right)
{
	const struct uf_wired_host *a = left, *b = right;

	return compare_wirings(a, b) ?: UF_ORDER(a->rank, b->rank);
}

/* Takes the first hosts of '*rest', as far as 'compare' finds them equal. */
static struct uf_wired_hosts take_run(struct uf_wired_hosts *rest,
				      int (*compare)(const struct uf_wired_host *,
						     const struct uf_wired_host *))
{
	struct uf_wired_hosts run = { .items = rest->items, .n = 1 };

	while (run.n < rest->n && !compare(run.items, &run.items[run.n]))
		run.n++;
	rest->items += run.n;
	rest->n -= run.n;
	return run;
}

static void fill_layout(struct uf_arena *arena, struct uf_layout_index *index,
			struct uf_layout *layout)
{
	const struct uf_wired_host *first = layout->hosts.items;
	size_t aligned = 0;

	for (struct uf_wired_hosts rest = layout->hosts; rest.n;)
		UF_APPEND(arena, &layout->wirings, { take_run(&rest, compare_wirings), layout });
	UF_EACH (wiring, layout->wirings) {
		if (!layout->usual || wiring->hosts.n > layout->usual->hosts.n)
			layout->usual = wiring;
		UF_EACH (host, wiring->hosts) {
			host->wiring = wiring;
			aligned += host->port &&
				   count_on_port(host->cables, host->port) == host->cables.n;
		}
	}
	layout->aligned = 2 * aligned >= layout->hosts.n;
	for (size_t i = 0; i < first->cables.n; i++)
		if (!i || first->leaves[i] != first->leaves[i - 1])
			UF_APPEND(arena, &index->by_leaf[first->leaves[i]], layout);
}

bool uf_layouts_find(struct uf_inspection *inspection, struct uf_layout_index *index)
{
	struct uf_arena *arena = inspection->arena;
	struct uf_wired_hosts hosts = list_hosts(inspection);

	*index = (struct uf_layout_index){ .by_leaf =
						   UF_NEW(arena, struct uf_layout_refs,
							  inspection->input->cabling->switches.n) };
	if (arena->failed)
		return false;
	UF_SORT(hosts, compare_hosts);
	while (hosts.n)
		UF_APPEND(arena, &index->all, { .hosts = take_run(&hosts, compare_layouts) });
	UF_EACH (layout, index->all)
		fill_layout(arena, index, layout);
	return !arena->failed;
}

bool uf_nic_names_within(const struct uf_wired_host *few, const struct uf_wired_host *many)
{
	size_t found = 0;

	UF_EACH (cable, many->cables)
		found += found < few->cables.n &&
			 uf_same(few->cables.items[found]->b.port, (*cable)->b.port);
	return found == few->cables.n;
}

size_t uf_count_shared_leaves(const struct uf_wired_host *a, const struct uf_wired_host *b)
{
	size_t shared = 0;

	for (size_t i = 0, j = 0; i < a->cables.n && j < b->cables.n;) {
		int order = UF_ORDER(a->leaves[i], b->leaves[j]);

		shared += !order;
		i += order <= 0;
		j += order >= 0;
	}
	return shared;
}

/* Whether so many hosts have 'other', with which 'own' has 'shared' cables in common, that 'own' is
 * a mistake. A few hosts with a NIC to spare make none of the rest. */
static bool outweighs(const struct uf_layout *other, const struct uf_layout *own, size_t shared)
{
	size_t size = own->hosts.items->cables.n, theirs = other->hosts.n, ours = own->hosts.n;

	if (2 * shared < size)
		return false;
	if (shared == size && 2 * size >= other->hosts.items->cables.n)
		return theirs >= ours || (theirs >= 3 && 3 * theirs >= ours);
	return theirs >= (ours > 1 && 2 * shared == size ? 3 : 2) * ours;
}

/* Hosts that are cabled alike mostly have names in a row. */
static size_t distance(const struct uf_wired_host *host, const struct uf_layout *layout)
{
	size_t least = SIZE_MAX;

	UF_EACH (other, layout->hosts)
		least = MIN(least, MAX(other->rank, host->rank) - MIN(other->rank, host->rank));
	return least;
}

static bool is_likelier(const struct uf_wired_host *host, const struct uf_layout *a,
			const struct uf_layout *b)
{
	if (a->hosts.n >= 2 * b->hosts.n || b->hosts.n >= 2 * a->hosts.n)
		return a->hosts.n > b->hosts.n;
	return distance(host, a) < distance(host, b);
}

const struct uf_layout *uf_layout_meant(const struct uf_layout_index *index,
					const struct uf_wired_host *host)
{
	const struct uf_layout *own = host->wiring->layout, *best = own;
	size_t most = 0;

	UF_EACH (cable, host->cables) {
		struct uf_layout_refs here = index->by_leaf[(*cable)->a.at->index];
		size_t on_leaf = 0;

		UF_EACH (other, here)
			on_leaf += (*other)->hosts.items->storage == host->storage
					   ? (*other)->hosts.n
					   : 0;
		UF_EACH (other, here) {
			const struct uf_wired_host *sample = (*other)->hosts.items;

			if (*other == own || *other == best || sample->storage != host->storage ||
			    4 * (*other)->hosts.n < on_leaf)
				continue;

			size_t shared = uf_count_shared_leaves(host, sample);

			if (outweighs(*other, own, shared) &&
			    (shared > most ||
			     (shared == most && is_likelier(host, *other, best)))) {
				best = *other;
				most = shared;
			}
		}
	}
	return best;
}
