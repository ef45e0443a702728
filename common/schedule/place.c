#include "common/schedule/place.h"

#include "common/base/text.h"
#include "common/schedule/tree.h"

/* The trees here hold only healthy candidates, so a domain's 'healthy' is what it has to give. */
struct search {
	struct uf_arena *arena;
	size_t count;
	const struct uf_domain *best;
	struct uf_choice choice;
};

static void consider(struct search *search, const struct uf_domain *domain)
{
	const struct uf_domain *best = search->best;

	if (domain->healthy < search->count)
		return;
	if (!best ||
	    (UF_ORDER(domain->tier, best->tier) ?: UF_ORDER(domain->healthy, best->healthy)) < 0)
		search->best = domain;
	UF_EACH (child, domain->children)
		consider(search, *child);
}

/* Groups with no known spine have their fabric's name as their label of tier 2. The fabric as a
 * whole is the last resort. */
static void consider_fabric(struct search *search, struct uf_domain *root)
{
	struct uf_domain *spineless = UF_NEW(search->arena, struct uf_domain, 1);

	if (!spineless)
		return;
	spineless->tier = 2;
	UF_EACH (child, root->children)
		if ((*child)->tier == 1) {
			UF_APPEND(search->arena, &spineless->children, *child);
			spineless->healthy += (*child)->healthy;
		}
	root->tier = INT64_MAX;
	consider(search, root);
	consider(search, spineless);
	if (root->healthy > search->choice.largest_size) {
		search->choice.largest = root->name;
		search->choice.largest_size = root->healthy;
	}
}

static int compare_sizes(const void *a, const void *b)
{
	const struct uf_domain *x = *(void *const *)a, *y = *(void *const *)b;

	return UF_ORDER(x->healthy, y->healthy)
		       ?: uf_host_refs_compare(x->hosts.items, y->hosts.items);
}

static void take(struct search *search, const struct uf_domain *domain, size_t count)
{
	struct uf_domains children = domain->children;

	if (!children.n) {
		for (size_t i = 0; i < count; i++)
			UF_APPEND(search->arena, &search->choice.hosts, domain->hosts.items[i]);
		return;
	}

	size_t *sums = UF_NEW(search->arena, size_t, children.n + 1), slots = 1;

	if (!sums)
		return;
	UF_SORT(children, compare_sizes);
	for (size_t i = 0; i < children.n; i++)
		sums[i + 1] = sums[i] + children.items[i]->healthy;
	while (sums[children.n] - sums[children.n - slots] < count)
		slots++;

	/* Each round finds the lowest run of 'slots' children that is enough, and takes its
	 * largest. */
	for (; slots; slots--) {
		size_t end = slots;

		while (sums[end] - sums[end - slots] < count)
			end++;

		size_t part = MIN(count, children.items[end - 1]->healthy);

		take(search, children.items[end - 1], part);
		count -= part;
	}
}

static bool share_domain(struct uf_host_refs hosts, size_t index)
{
	UF_EACH (host, hosts)
		if (index >= (*host)->verdict.tiers.n ||
		    !uf_same((*host)->verdict.tiers.items[index],
			     hosts.items[0]->verdict.tiers.items[index]))
			return false;
	return true;
}

static int64_t tier_of(struct uf_host_refs hosts)
{
	size_t tiers = 0, index = 0;

	UF_EACH (host, hosts)
		tiers = MAX(tiers, (*host)->verdict.tiers.n);
	while (index < tiers && !share_domain(hosts, index))
		index++;
	return (int64_t)index + 1;
}

/* Hosts that are on two fabrics can tie both into one domain, so each fabric gets its own tree. */
static void search_fabric(struct search *search, struct uf_host_refs candidates, const char *fabric)
{
	struct uf_host_refs hosts = { 0 };

	UF_EACH (host, candidates)
		UF_EACH (nic, (*host)->facts.compute)
			if (nic->state == UF_UP && uf_same(nic->fabric, fabric) &&
			    uf_host_is_schedulable(*host)) {
				UF_APPEND(search->arena, &hosts, *host);
				break;
			}

	struct uf_tree tree = uf_tree_build(search->arena, hosts);

	for (size_t i = 0; i < tree.roots.n && !search->arena->failed; i++)
		consider_fabric(search, tree.roots.items[i]);
}

struct uf_choice uf_place(struct uf_arena *arena, struct uf_host_refs candidates, size_t count)
{
	struct search search = { .arena = arena, .count = count };
	struct uf_strings fabrics = { 0 };

	UF_EACH (host, candidates)
		UF_EACH (nic, (*host)->facts.compute)
			uf_strings_add(arena, &fabrics, nic->fabric);
	uf_strings_make_set(&fabrics);
	UF_EACH (fabric, fabrics)
		search_fabric(&search, candidates, *fabric);
	if (!search.best || arena->failed)
		return search.choice;
	take(&search, search.best, count);
	UF_SORT(search.choice.hosts, uf_host_refs_compare);
	search.choice.tier = tier_of(search.choice.hosts);
	return search.choice;
}
