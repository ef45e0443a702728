#include "common/cabling/outline.h"

#include <string.h>

#include "common/base/text.h"
#include "common/schedule/tree.h"

struct builder {
	struct uf_arena *arena;
	struct uf_groups groups;
	const struct uf_cabling *cabling;
	struct uf_branches fabrics;
	struct uf_branch **homes; /* Of each switch, by its index. */
};

const struct uf_nic *uf_faulty_storage_nic(const struct uf_host *host, const char *fabric)
{
	/* One that is down and never had a neighbour is unused. */
	UF_EACH (nic, host->facts.storage)
		if (uf_same(nic->fabric, fabric) &&
		    (nic->state == UF_UP) != (nic->neighbor.switch_id != NULL))
			return nic;
	return NULL;
}

bool uf_branch_finds_healthy(const struct uf_branch *branch, const struct uf_host *host)
{
	return branch->kind == UF_BRANCH_STORAGE ? !uf_faulty_storage_nic(host, branch->fabric)
						 : uf_host_is_schedulable(host);
}

static struct uf_branch *add_branch(struct builder *builder, struct uf_branch *parent,
				    enum uf_branch_kind kind, const char *name)
{
	struct uf_branch *branch = UF_NEW(builder->arena, struct uf_branch, 1);

	if (branch) {
		*branch = (struct uf_branch){ kind, name, parent ? parent->fabric : name,
					      .parent = parent };
		UF_APPEND(builder->arena, parent ? &parent->children : &builder->fabrics, branch);
	}
	return branch;
}

static struct uf_branch *fabric_of(struct builder *builder, const char *name)
{
	name = uf_or(name, UF_ETHERNET);
	UF_EACH (fabric, builder->fabrics)
		if (uf_same((*fabric)->name, name))
			return *fabric;
	return add_branch(builder, NULL, UF_BRANCH_FABRIC, name);
}

static void add_host(struct builder *builder, struct uf_branch *branch, const struct uf_host *host)
{
	bool healthy = uf_branch_finds_healthy(branch, host);
	bool aside = branch->kind == UF_BRANCH_STORAGE && branch->parent->children.n > 1;

	UF_APPEND(builder->arena, &branch->hosts, host);
	for (; branch; branch = aside ? NULL : branch->parent) {
		branch->healthy += healthy;
		branch->total++;
	}
}

/* Adds 'host' to the fabric's last branch, which is made if it is not of this kind. */
static void add_to_last(struct builder *builder, const char *name, enum uf_branch_kind kind,
			const struct uf_host *host)
{
	struct uf_branch *fabric = fabric_of(builder, name), *last = NULL;

	if (fabric && fabric->children.n)
		last = fabric->children.items[fabric->children.n - 1];
	if (fabric && (!last || last->kind != kind))
		last = add_branch(builder, fabric, kind, NULL);
	if (last && (!last->hosts.n || last->hosts.items[last->hosts.n - 1] != host))
		add_host(builder, last, host);
}

static void add_leaves(struct builder *builder, struct uf_branch *branch)
{
	const struct uf_group *group = UF_SEARCH(
		builder->groups, &(struct uf_meta){ .name = branch->name }, uf_meta_compare);

	if (!group)
		return;
	UF_EACH (id, group->status.switch_ids) {
		struct uf_cabled_switch *leaf = uf_cabling_find(builder->cabling, *id);

		/* A spine with hosts on it stays with the other spines. */
		if (leaf && leaf->tier <= 1 && !builder->homes[leaf->index])
			builder->homes[leaf->index] = branch;
		if (leaf)
			UF_APPEND(builder->arena, &branch->switches, leaf);
	}
}

static void add_domain(struct builder *builder, struct uf_branch *parent,
		       const struct uf_domain *domain)
{
	bool group = domain->tier == 1;
	struct uf_branch *branch = add_branch(
		builder, parent, group ? UF_BRANCH_GROUP : UF_BRANCH_DOMAIN, domain->name);

	if (!branch)
		return;
	branch->tier = domain->tier;
	UF_EACH (child, domain->children)
		add_domain(builder, branch, *child);
	if (!group)
		return;
	UF_EACH (host, domain->hosts)
		add_host(builder, branch, *host);
	add_leaves(builder, branch);
}

/* A switch is in the domain of its tier that the switches below it are in. A lone host's domain may
 * touch a switch of another, so the larger wins. */
static struct uf_branch *domain_above(const struct builder *builder,
				      const struct uf_cabled_switch *device)
{
	struct uf_branch *best = NULL;

	UF_EACH (below, device->neighbors) {
		struct uf_branch *home = builder->homes[(*below)->index];

		while (home && home->tier < device->tier)
			home = home->parent;
		if (home && (*below)->tier < device->tier && (!best || home->total > best->total))
			best = home;
	}
	return best;
}

static void add_switches(struct builder *builder)
{
	for (int64_t tier = 2; tier <= UF_MOST_TIERS; tier++)
		UF_EACH (each, builder->cabling->switches) {
			struct uf_branch *home =
				(*each)->tier == tier ? domain_above(builder, *each) : NULL;

			if (!home)
				continue;
			builder->homes[(*each)->index] = home;
			UF_APPEND(builder->arena, &home->switches, *each);
		}
	UF_EACH (each, builder->cabling->switches) {
		struct uf_branch *fabric = fabric_of(builder, (*each)->fabric);

		if (fabric && !builder->homes[(*each)->index])
			UF_APPEND(builder->arena, &fabric->switches, *each);
	}
}

static int compare_switches(const void *a, const void *b)
{
	const struct uf_cabled_switch *x = *(void *const *)a, *y = *(void *const *)b;

	return UF_ORDER(x->tier, y->tier) ?: UF_ORDER(x->index, y->index);
}

static void sort_switches(struct uf_branches branches)
{
	UF_EACH (branch, branches) {
		UF_SORT((*branch)->switches, compare_switches);
		sort_switches((*branch)->children);
	}
}

static int compare_fabrics(const void *a, const void *b)
{
	return strcmp((*(struct uf_branch *const *)a)->name, (*(struct uf_branch *const *)b)->name);
}

struct uf_branches uf_outline_build(struct uf_arena *arena, struct uf_hosts hosts,
				    struct uf_groups groups, const struct uf_cabling *cabling)
{
	struct builder builder = { arena, groups, .cabling = cabling };
	struct uf_host_refs all = { 0 };

	builder.homes = UF_NEW(arena, struct uf_branch *, cabling->switches.n);
	UF_EACH (host, hosts)
		UF_APPEND(arena, &all, host);
	UF_SORT(all, uf_host_refs_compare);

	struct uf_tree tree = uf_tree_build(arena, all);

	if (arena->failed)
		return builder.fabrics;
	UF_EACH (root, tree.roots) {
		struct uf_branch *fabric = fabric_of(&builder, (*root)->name);

		for (size_t i = 0; fabric && i < (*root)->children.n; i++)
			add_domain(&builder, fabric, (*root)->children.items[i]);
	}
	UF_EACH (host, tree.loose)
		add_to_last(&builder, (*host)->facts.compute.items[0].fabric, UF_BRANCH_UNGROUPED,
			    *host);
	UF_EACH (host, all)
		UF_EACH (nic, (*host)->facts.storage)
			add_to_last(&builder, nic->fabric, UF_BRANCH_STORAGE, *host);
	add_switches(&builder);
	sort_switches(builder.fabrics);
	UF_SORT(builder.fabrics, compare_fabrics);
	return builder.fabrics;
}
