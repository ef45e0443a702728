/* Which groups share the switches of each tier, and what each such domain is called. */

#include <inttypes.h>

#include "common/base/text.h"
#include "common/derive/graph.h"
#include "common/model/labels.h"

/* A group, or the domains of the tier below that share switches of this one. */
struct domain {
	const char *name;
	size_t hosts;
	/* In the one that stands for its peers: their hosts, and those of its thin bridges. */
	size_t weight, bridging;
	struct uf_vertices switches; /* Of this tier and those below. */
	struct uf_vertices upper;    /* Those of the next tier that it reaches. */
	struct domain *peer;	     /* Towards the one that stands for all with the same parent. */
	struct domain *parent;
	const char *hashed; /* The name that it would get if it were new. NULL if it needs none. */
};
struct domains UF_LIST(struct domain *);

/* A group on its way up the tree. */
struct climber {
	struct domain *at; /* NULL if its names are settled. */
	const char *fabric;
	struct uf_strings names;
};

struct climb {
	struct uf_graph *graph;
	struct uf_arena *scratch;
	const struct uf_tiers_input *input;
	struct uf_grouping *grouping;
	struct climber *climbers; /* In the order of the groups. */
	struct uf_map taken;	  /* Names. */
	int64_t tier;
};

static void take(struct climb *climb, const char *name)
{
	uf_map_set(climb->scratch, &climb->taken, name, NULL);
}

static struct climber *climber_of(const struct climb *climb, size_t host)
{
	const struct uf_group *group = climb->grouping->placements[host].group;

	return group ? &climb->climbers[group - climb->grouping->groups.items] : NULL;
}

/* Forming the domains of one tier */

static void look_up(struct climb *climb, struct domain *domain, struct domain **seen_by)
{
	UF_EACH (own, domain->switches) {
		struct uf_vertices itself = { .items = own, .n = 1 };

		UF_EACH (vertex, (*own)->tier < climb->tier ? (*own)->neighbors : itself) {
			if ((*vertex)->tier != climb->tier || seen_by[(*vertex)->index] == domain)
				continue;
			seen_by[(*vertex)->index] = domain;
			UF_APPEND(climb->scratch, &domain->upper, *vertex);
		}
	}
}

/* Largest first. Among equals, one that straddles two pods must not be the first. */
static int compare_domains(const void *a, const void *b)
{
	const struct domain *x = *(struct domain *const *)a, *y = *(struct domain *const *)b;
	int order = UF_ORDER(y->hosts, x->hosts) ?: UF_ORDER(x->upper.n, y->upper.n);

	for (size_t i = 0; !order && i < MIN(x->switches.n, y->switches.n); i++)
		order = uf_vertex_compare(&x->switches.items[i], &y->switches.items[i]);
	return order ?: UF_ORDER(x->switches.n, y->switches.n);
}

static struct domain *chief_of(struct domain *domain)
{
	while (domain && domain->peer != domain)
		domain = domain->peer = domain->peer->peer;
	return domain;
}

/* The peers that have most of the switches that 'domain' reaches, or NULL. */
static struct domain *nearest_peers(const struct domain *domain, struct domain **owners)
{
	struct domain *best = NULL;
	size_t most = 0;

	UF_EACH (vertex, domain->upper) {
		struct domain *chief = chief_of(owners[(*vertex)->index]);
		size_t shared = 0;

		if (!chief || chief == best)
			continue;
		UF_EACH (other, domain->upper)
			shared += chief_of(owners[(*other)->index]) == chief;
		if (!best || shared > most || (shared == most && chief->weight > best->weight)) {
			best = chief;
			most = shared;
		}
	}
	return best;
}

/* Whether it would join two sets of peers that both dwarf so many 'hosts'. */
static bool is_thin_bridge(const struct domain *domain, size_t hosts, struct domain **owners)
{
	const struct domain *first = NULL;

	UF_EACH (vertex, domain->upper) {
		const struct domain *chief = chief_of(owners[(*vertex)->index]);

		if (!chief || chief->weight < 2 * hosts)
			continue;
		if (first && first != chief)
			return true;
		first = chief;
	}
	return false;
}

/* A single host or a thin bridge, such as a pair of service hosts, joins its nearest peers, but
 * merges none and brings no switch. */
static void find_peers(struct domain *domain, struct domain **owners)
{
	struct domain *nearest = nearest_peers(domain, owners);

	if (nearest && (domain->hosts == 1 ||
			is_thin_bridge(domain, domain->hosts + nearest->bridging, owners))) {
		nearest->bridging += domain->hosts > 1 ? domain->hosts : 0;
		domain->peer = nearest;
		domain->switches.n = domain->upper.n = 0;
		return;
	}
	domain->peer = domain;
	domain->weight = domain->hosts;
	UF_EACH (vertex, domain->upper) {
		struct domain **owner = &owners[(*vertex)->index];
		struct domain *ours = chief_of(domain), *theirs = chief_of(*owner);

		if (!theirs) {
			*owner = domain;
		} else if (theirs != ours) {
			ours->peer = theirs;
			theirs->weight += ours->weight;
		}
	}
}

static void adopt(struct uf_arena *arena, struct domain *parent, struct domain *child)
{
	child->parent = parent;
	parent->hosts += child->hosts;
	UF_EACH (vertex, child->switches)
		UF_APPEND(arena, &parent->switches, *vertex);
	UF_EACH (vertex, child->upper)
		UF_APPEND(arena, &parent->switches, *vertex);
}

static struct domains form_parents(struct climb *climb, struct domains children)
{
	size_t n = climb->graph->vertices.n;
	struct domain **seen_by = UF_NEW(climb->scratch, struct domain *, n);
	struct domain **owners = UF_NEW(climb->scratch, struct domain *, n);
	struct domain *fresh = UF_NEW(climb->scratch, struct domain, children.n);
	struct domains parents = { 0 };

	if (climb->scratch->failed)
		return parents;
	UF_EACH (child, children) {
		UF_SORT((*child)->switches, uf_vertex_compare);
		UF_DROP_REPEATS(&(*child)->switches, uf_vertex_compare);
		look_up(climb, *child, seen_by);
	}
	UF_SORT(children, compare_domains);
	UF_EACH (child, children)
		find_peers(*child, owners);
	UF_EACH (child, children) {
		struct domain *chief = chief_of(*child);

		if (!chief->parent) {
			chief->parent = fresh++;
			UF_APPEND(climb->scratch, &parents, chief->parent);
		}
		/* A tier that is lacking repeats the one below. */
		if (!chief->upper.n)
			chief->parent->name = chief->name;
		adopt(climb->scratch, chief->parent, *child);
	}
	return parents;
}

/* Naming them */

/* The tier is hashed too, since a host on a spine makes a group of that one switch. */
static const char *hash_switches(struct climb *climb, const struct domain *domain)
{
	struct uf_arena *arena = climb->scratch;
	struct uf_strings names = { 0 };

	UF_EACH (vertex, domain->switches)
		if ((*vertex)->tier == climb->tier)
			uf_strings_add(arena, &names, (*vertex)->name);
	uf_strings_make_set(&names);
	return uf_hash_name(arena, uf_sprintf(arena, "%" PRId64 ":%s", climb->tier,
					      uf_or(uf_strings_join(arena, names, ","), "")));
}

/* A domain's claim to a name that some of its hosts had. */
struct claim {
	struct domain *domain;
	const char *name;
	size_t stayed, hosts; /* The first counts those that are in the same group as before. */
};
struct claims UF_LIST(struct claim);

static int compare_claimants(const void *a, const void *b)
{
	const struct claim *x = a, *y = b;

	return UF_ORDER(x->domain, y->domain) ?: strcmp(x->name, y->name);
}

static int compare_claims(const void *a, const void *b)
{
	const struct claim *x = a, *y = b;
	int order = UF_ORDER(y->stayed, x->stayed);

	order = order
			?: UF_ORDER(uf_same(y->name, y->domain->hashed),
				    uf_same(x->name, x->domain->hashed));
	order = order ?: UF_ORDER(y->hosts, x->hosts);
	return order ?: compare_claimants(a, b);
}

static struct claims gather_claims(struct climb *climb)
{
	struct claims claims = { 0 };
	size_t level = climb->tier - 1, distinct = 0;

	for (size_t i = 0; i < climb->input->hosts.n; i++) {
		struct uf_strings had = climb->input->hosts.items[i].verdict.tiers;
		const struct climber *climber = climber_of(climb, i);

		if (climber && climber->at && !climber->at->name && level < had.n &&
		    uf_is_group_name(had.items[level]) &&
		    !uf_same(had.items[level], had.items[level - 1]))
			UF_APPEND(climb->scratch, &claims,
				  { climber->at, had.items[level],
				    uf_same(had.items[0], climber->names.items[0]), 1 });
	}
	UF_SORT(claims, compare_claimants);
	UF_EACH (claim, claims) {
		if (distinct && !compare_claimants(claim, &claims.items[distinct - 1])) {
			claims.items[distinct - 1].stayed += claim->stayed;
			claims.items[distinct - 1].hosts++;
		} else {
			claims.items[distinct++] = *claim;
		}
	}
	claims.n = distinct;
	UF_SORT(claims, compare_claims);
	return claims;
}

static void name_domains(struct climb *climb, struct domains domains)
{
	UF_EACH (domain, domains)
		if (!(*domain)->name)
			(*domain)->hashed = hash_switches(climb, *domain);

	struct claims claims = gather_claims(climb);

	UF_EACH (claim, claims) {
		if (claim->domain->name || uf_map_find(&climb->taken, claim->name))
			continue;
		claim->domain->name = claim->name;
		take(climb, claim->name);
	}
	UF_EACH (each, domains) {
		struct domain *domain = *each;

		if (domain->name)
			continue;
		for (domain->name = domain->hashed; uf_map_find(&climb->taken, domain->name);)
			domain->name = uf_hash_name(climb->scratch, domain->name);
		take(climb, domain->name);
	}
}

/* The whole climb */

static void add_name(struct climb *climb, struct climber *climber, const char *name)
{
	struct uf_arena *arena = &climb->grouping->arena;

	uf_strings_add(arena, &climber->names, uf_strdup(arena, name));
	climb->scratch->failed |= arena->failed;
}

static bool leads_up(const struct uf_vertex *vertex)
{
	UF_EACH (other, vertex->neighbors)
		if ((*other)->tier > 1)
			return true;
	return vertex->tier > 1;
}

static void start(struct climb *climb, struct climber *climber, const struct uf_group *group)
{
	struct domain *domain = UF_NEW(climb->scratch, struct domain, 1);

	add_name(climb, climber, group->meta.name);
	take(climb, group->meta.name);
	if (!domain)
		return;
	*domain = (struct domain){ group->meta.name, .hosts = group->status.nodes.n };
	UF_EACH (id, group->status.switch_ids) {
		struct uf_vertex *leaf = uf_map_get(&climb->graph->by_id, *id);

		UF_APPEND(climb->scratch, &domain->switches, leaf);
		if (leaf->fabric && (!climber->fabric || strcmp(leaf->fabric, climber->fabric) < 0))
			climber->fabric = leaf->fabric;
		if (leads_up(leaf)) {
			climber->at = domain;
			continue;
		}
		/* A leaf that hangs on another goes where that one does. */
		UF_EACH (other, leaf->neighbors) {
			if (leads_up(*other)) {
				climber->at = domain;
				UF_APPEND(climb->scratch, &domain->switches, *other);
			}
		}
	}
}

static bool is_usable_past(struct uf_strings had, const struct climber *climber)
{
	UF_EACH (name, had)
		if (!uf_is_group_name(*name) && !uf_same(*name, climber->fabric))
			return false;
	return had.n >= UF_LABELLED_TIERS && uf_same(had.items[0], climber->names.items[0]);
}

/* A group of an incomplete fabric takes its domains from its first host that has some. */
static void keep_past(struct climb *climb)
{
	for (size_t i = 0; i < climb->input->hosts.n && !climb->scratch->failed; i++) {
		struct uf_strings had = climb->input->hosts.items[i].verdict.tiers;
		struct climber *climber = climber_of(climb, i);

		if (!climber || !uf_strings_have(climb->input->incomplete, climber->fabric))
			continue;
		climber->at = NULL;
		if (climber->names.n > 1 || !is_usable_past(had, climber))
			continue;
		for (size_t level = 1; level < had.n; level++) {
			add_name(climb, climber, had.items[level]);
			take(climb, had.items[level]);
		}
	}
}

static void climb_all(struct climb *climb)
{
	size_t n_groups = climb->grouping->groups.n;
	int64_t top = UF_LABELLED_TIERS;
	struct domains domains = { 0 };

	UF_EACH (vertex, climb->graph->vertices)
		top = MAX(top, (*vertex)->tier);
	for (size_t i = 0; i < n_groups; i++)
		if (climb->climbers[i].at)
			UF_APPEND(climb->scratch, &domains, climb->climbers[i].at);
	for (climb->tier = 2; climb->tier <= top; climb->tier++) {
		domains = form_parents(climb, domains);
		if (climb->scratch->failed)
			return;
		for (size_t i = 0; i < n_groups; i++)
			if (climb->climbers[i].at)
				climb->climbers[i].at = climb->climbers[i].at->parent;
		name_domains(climb, domains);
		for (size_t i = 0; i < n_groups; i++)
			if (climb->climbers[i].at)
				add_name(climb, &climb->climbers[i], climb->climbers[i].at->name);
	}
}

/* Every group has the labelled tiers, and more only where they add something. */
static void finish(struct climb *climb, struct climber *climber)
{
	struct uf_strings *names = &climber->names;

	while (names->n < UF_LABELLED_TIERS && !climb->scratch->failed)
		add_name(climb, climber, uf_fabric_domain(climber->fabric));
	while (names->n > UF_LABELLED_TIERS &&
	       uf_same(names->items[names->n - 1], names->items[names->n - 2]))
		names->n--;
}

void uf_find_domains(struct uf_graph *graph, const struct uf_tiers_input *input,
		     struct uf_grouping *grouping)
{
	struct climb climb = { graph, &graph->arena, input, grouping,
			       .climbers =
				       UF_NEW(&graph->arena, struct climber, grouping->groups.n) };

	for (size_t i = 0; !graph->arena.failed && i < grouping->groups.n; i++)
		start(&climb, &climb.climbers[i], &grouping->groups.items[i]);
	keep_past(&climb);
	if (!graph->arena.failed)
		climb_all(&climb);
	for (size_t i = 0; !graph->arena.failed && i < grouping->groups.n; i++)
		finish(&climb, &climb.climbers[i]);
	for (size_t i = 0; !graph->arena.failed && i < input->hosts.n; i++)
		if (climber_of(&climb, i))
			grouping->placements[i].tiers = climber_of(&climb, i)->names;
	uf_map_clear(&climb.taken, NULL);
}
