#include "tests/unit/unit.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "tests/unit/derive/tree.h"

void tree_free(struct tree *tree)
{
	uf_grouping_free(tree->grouping);
	uf_arena_free(&tree->arena);
}

static const char *id_of(struct tree *tree, const char *name)
{
	return uf_sprintf(&tree->arena, "0x%016" PRIx64, uf_text_digest(name));
}

struct uf_switch *tree_switch(struct tree *tree, const char *name)
{
	UF_EACH (device, tree->switches)
		if (uf_same(device->meta.name, name))
			return device;

	struct uf_switch *added = UF_PUSH(&tree->arena, &tree->switches);

	require(added);
	added->meta.name = uf_strdup(&tree->arena, name);
	added->status.name = added->status.switch_id = id_of(tree, name);
	added->status.fabric = "ib0";
	return added;
}

static void add_port(struct tree *tree, const char *from, const char *to)
{
	struct uf_switch *device = tree_switch(tree, from);

	UF_APPEND(&tree->arena, &device->status.ports,
		  { .state = UF_UP, .peer = { .id = id_of(tree, to), .kind = UF_PEER_SWITCH } });
}

void tree_cable(struct tree *tree, const char *lower, const char *upper)
{
	struct uf_strings lowers = uf_strings_split(&tree->arena, lower, " ");
	struct uf_strings uppers = uf_strings_split(&tree->arena, upper, " ");

	UF_EACH (a, lowers) {
		UF_EACH (b, uppers) {
			add_port(tree, *a, *b);
			add_port(tree, *b, *a);
		}
	}
}

void tree_recable(struct tree *tree, size_t host, const char *leaves)
{
	struct uf_strings names = uf_strings_split(&tree->arena, leaves, " ");
	struct uf_nics *nics = &tree->hosts.items[host].facts.compute;

	nics->n = 0;
	UF_EACH (name, names) {
		const char *id = tree_switch(tree, *name)->status.switch_id;

		UF_APPEND(&tree->arena, nics,
			  { uf_sprintf(&tree->arena, "mlx5_%zu", nics->n), "ib0", .state = UF_UP,
			    .neighbor = { .hostname = id, .switch_id = id } });
	}
}

size_t tree_add_hosts(struct tree *tree, size_t count, const char *leaves)
{
	size_t first = tree->hosts.n;

	for (size_t i = first; i < first + count; i++) {
		UF_APPEND(&tree->arena, &tree->hosts,
			  { .meta.name = uf_sprintf(&tree->arena, "gpu-%zu", i) });
		tree_recable(tree, i, leaves);
	}
	return first;
}

static size_t turned(const struct tree *tree, size_t i, size_t n)
{
	return tree->reversed ? n - 1 - i : i;
}

void tree_derive(struct tree *tree)
{
	struct uf_tiers_input input = { .incomplete = tree->incomplete };
	struct uf_group_refs previous = { 0 };
	struct uf_arena *arena = &tree->arena;
	size_t n_hosts = tree->hosts.n, n_switches = tree->switches.n;

	for (size_t i = 0; i < n_hosts; i++)
		UF_APPEND(arena, &input.hosts, tree->hosts.items[turned(tree, i, n_hosts)]);
	for (size_t i = 0; i < n_switches; i++)
		UF_APPEND(arena, &input.switches,
			  &tree->switches.items[turned(tree, i, n_switches)]);
	for (size_t i = 0; tree->grouping && i < tree->grouping->groups.n; i++)
		UF_APPEND(arena, &previous, &tree->grouping->groups.items[i]);

	struct uf_grouping *grouping =
		uf_group_hosts(&(struct uf_grouping_input){ input.hosts, .previous = previous });

	require(grouping);

	const struct uf_switch_verdict *verdicts = uf_derive_tiers(&input, grouping);

	require(verdicts);
	for (size_t i = 0; i < n_switches; i++)
		tree->switches.items[turned(tree, i, n_switches)].verdict = verdicts[i];
	for (size_t i = 0; i < n_hosts; i++) {
		struct uf_host_verdict *verdict =
			&tree->hosts.items[turned(tree, i, n_hosts)].verdict;

		verdict->tiers = grouping->placements[i].tiers;
		require(verdict->tiers.n >= 3);
		verdict->group = verdict->tiers.items[0];
	}
	uf_grouping_free(tree->grouping);
	tree->grouping = grouping;
}

const char *tree_tiers(struct tree *tree, const char *names)
{
	struct uf_strings list = uf_strings_split(&tree->arena, names, " ");

	UF_EACH (name, list)
		*name = uf_sprintf(&tree->arena, "%" PRId64,
				   tree_switch(tree, *name)->verdict.tier);
	return uf_strings_join(&tree->arena, list, " ");
}

static const char *domain_at(const struct uf_host *host, size_t level)
{
	return host->verdict.tiers.items[MIN(level, host->verdict.tiers.n - 1)];
}

const char *tree_shape(struct tree *tree)
{
	struct uf_strings counts = { 0 };
	size_t levels = 0;

	UF_EACH (host, tree->hosts)
		levels = MAX(levels, host->verdict.tiers.n);
	for (size_t level = 0; level < levels; level++) {
		struct uf_strings names = { 0 }, with_parents = { 0 };

		UF_EACH (host, tree->hosts) {
			uf_strings_add(&tree->arena, &names, domain_at(host, level));
			uf_strings_add(&tree->arena, &with_parents,
				       uf_sprintf(&tree->arena, "%s/%s", domain_at(host, level),
						  domain_at(host, level + 1)));
		}
		uf_strings_make_set(&names);
		uf_strings_make_set(&with_parents);
		assert_int_equal(names.n, with_parents.n);
		uf_strings_add(&tree->arena, &counts, uf_sprintf(&tree->arena, "%zu", names.n));
	}
	return uf_strings_join(&tree->arena, counts, " ");
}

const char *tree_path(struct tree *tree, size_t host)
{
	return uf_strings_join(&tree->arena, tree->hosts.items[host].verdict.tiers, "/");
}
