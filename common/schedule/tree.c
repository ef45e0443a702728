#include "common/schedule/tree.h"

#include "common/base/text.h"
#include "common/derive/health.h"
#include "common/derive/tiers.h"

struct builder {
	struct uf_arena *arena;
	struct uf_tree tree;
	struct uf_map by_name;
};

bool uf_host_is_schedulable(const struct uf_host *host)
{
	return uf_labelling(&host->facts, &host->verdict) == UF_LABELS_HEALTHY;
}

static struct uf_domain *add_domain(struct builder *builder, struct uf_domain *parent,
				    const char *name, int64_t tier)
{
	struct uf_domain *domain = UF_NEW(builder->arena, struct uf_domain, 1);

	if (!domain || uf_map_put(&builder->by_name, name, domain) < 0) {
		builder->arena->failed = true;
		return NULL;
	}
	*domain = (struct uf_domain){ name, tier, .parent = parent };
	UF_APPEND(builder->arena, parent ? &parent->children : &builder->tree.roots, domain);
	if (parent && !parent->parent)
		parent->tier = MAX(parent->tier, tier + 1);
	return domain;
}

/* Returns the host's domain of 'tier', or what stands for it. Above the last is its fabric. */
static struct uf_domain *domain_of(struct builder *builder, const struct uf_host *host, size_t tier)
{
	struct uf_strings names = host->verdict.tiers;
	const char *name = tier <= names.n ? names.items[tier - 1] : NULL;

	if (!uf_is_group_name(name)) {
		name = uf_fabric_domain(
			uf_is_dns_label(name) ? name : host->facts.compute.items[0].fabric);
		return uf_map_get(&builder->by_name, name) ?: add_domain(builder, NULL, name, 2);
	}

	struct uf_domain *known = uf_map_get(&builder->by_name, name);

	if (known && known->tier == (int64_t)tier)
		return known;

	size_t above = tier + 1;

	while (above <= names.n && uf_same(names.items[above - 1], name))
		above++;

	struct uf_domain *parent = domain_of(builder, host, above);

	if (!parent || uf_map_find(&builder->by_name, name))
		return parent;
	return add_domain(builder, parent, name, (int64_t)tier);
}

/* Verdicts that contradict themselves can leave some behind. */
static void drop_empty(struct uf_domains *domains)
{
	size_t kept = 0;

	UF_EACH (domain, *domains) {
		drop_empty(&(*domain)->children);
		if ((*domain)->hosts.n)
			domains->items[kept++] = *domain;
	}
	domains->n = kept;
}

int uf_host_refs_compare(const void *a, const void *b)
{
	return uf_text_compare_natural((*(const struct uf_host *const *)a)->meta.name,
				       (*(const struct uf_host *const *)b)->meta.name);
}

static int compare_roots(const void *a, const void *b)
{
	return strcmp((*(struct uf_domain *const *)a)->name, (*(struct uf_domain *const *)b)->name);
}

struct uf_tree uf_tree_build(struct uf_arena *arena, struct uf_host_refs hosts)
{
	struct builder builder = { .arena = arena };
	struct uf_host_refs sorted = { 0 };

	UF_EACH (host, hosts)
		if ((*host)->facts.compute.n)
			UF_APPEND(arena, &sorted, *host);
	UF_SORT(sorted, uf_host_refs_compare);
	UF_EACH (host, sorted) {
		struct uf_domain *domain =
			(*host)->verdict.tiers.n <= UF_MOST_TIERS && (*host)->verdict.group
				? domain_of(&builder, *host, 1)
				: NULL;

		if (!domain || domain->tier != 1) {
			UF_APPEND(arena, &builder.tree.loose, *host);
			continue;
		}
		for (; domain; domain = domain->parent) {
			UF_APPEND(arena, &domain->hosts, *host);
			domain->healthy += uf_host_is_schedulable(*host);
		}
	}
	uf_map_clear(&builder.by_name, NULL);
	drop_empty(&builder.tree.roots);
	UF_SORT(builder.tree.roots, compare_roots);
	return builder.tree;
}
