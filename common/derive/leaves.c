#include "common/derive/leaves.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/model/names.h"

/* How well a name is known. */
enum hearing { NOT_SEEN, REMEMBERED, HEARD };

/* One chassis ID or GUID. Those of one switch form a tree, whose root has the smallest ID and
 * gathers what is known of them all. */
struct identity {
	struct identity *parent;
	const char *id, *name;
	enum hearing hearing;
	bool alive, joined, known;
	struct uf_leaf *leaf;
};
struct identities UF_LIST(struct identity *);

struct survey {
	struct uf_arena scratch;
	struct identities all;
	struct uf_map by_id;
	struct uf_map by_name;	/* Roots, or NULL where several have the name. */
	struct uf_map by_trait; /* Whichever identity first showed some pair of traits. */
};

static struct identity *identity_of(struct survey *survey, const char *id)
{
	struct identity *identity = uf_map_get(&survey->by_id, id);

	if (!identity && (identity = UF_NEW(&survey->scratch, struct identity, 1))) {
		identity->id = id;
		uf_map_set(&survey->scratch, &survey->by_id, id, identity);
		UF_APPEND(&survey->scratch, &survey->all, identity);
	}
	return identity;
}

static struct identity *root_of(struct identity *identity)
{
	struct identity *root = identity;

	while (root->parent)
		root = root->parent;
	while (identity != root) {
		struct identity *parent = identity->parent;

		identity->parent = root;
		identity = parent;
	}
	return root;
}

/* While a switch is being renamed its hosts disagree. Any choice will do that is always the same.
 */
static void offer_name(struct identity *root, const char *name, enum hearing hearing)
{
	if (hearing > root->hearing ||
	    (hearing == root->hearing && uf_text_compare(name, root->name) < 0)) {
		root->name = name;
		root->hearing = hearing;
	}
}

static void join(struct identity *a, struct identity *b)
{
	a = root_of(a);
	b = root_of(b);
	if (a == b)
		return;

	struct identity *root = strcmp(a->id, b->id) < 0 ? a : b, *child = root == a ? b : a;

	child->parent = root;
	root->joined = true;
	root->alive |= child->alive;
	root->known |= child->known;
	offer_name(root, child->name, child->hearing);
}

/* Joins 'identity' with every other that has the same two traits of this kind. */
static void join_by(struct survey *survey, struct identity *identity, char kind, const char *first,
		    const char *second)
{
	char key[2 * UF_TEXT_LIMIT + 8];

	if (!first || !second)
		return;
	snprintf(key, sizeof(key), "%c%s\n%s", kind, first, second);

	struct identity *other = uf_map_get(&survey->by_trait, key);

	if (other)
		join(identity, other);
	else
		uf_map_set(&survey->scratch, &survey->by_trait, key, identity);
}

static void survey_nic(struct survey *survey, const struct uf_nic *nic,
		       const struct uf_leaves *before)
{
	const struct uf_neighbor *neighbor = &nic->neighbor;
	struct identity *identity =
		neighbor->switch_id ? identity_of(survey, neighbor->switch_id) : NULL;

	if (!identity)
		return;

	struct identity *root = root_of(identity);
	bool checked = root->name && uf_same(root->name, neighbor->hostname);
	const char *name = !checked && uf_is_factory_system_name(neighbor->hostname)
				   ? NULL
				   : neighbor->hostname;
	const struct uf_leaf *was = before ? uf_map_get(&before->by_id, identity->id) : NULL;

	root->alive |= nic->state == UF_UP;
	root->known |= was != NULL;
	offer_name(root, name, nic->state == UF_UP && !nic->lldp ? HEARD : REMEMBERED);
	join_by(survey, identity, 'b', name, neighbor->mgmt_ip);
	if (was && was->joined) {
		join_by(survey, identity, 'n', was->id, name);
		join_by(survey, identity, 'a', was->id, neighbor->mgmt_ip);
	}
}

static int compare_identities(const void *a, const void *b)
{
	return strcmp((*(struct identity *const *)a)->id, (*(struct identity *const *)b)->id);
}

/* Gives each leaf its name, with its ID appended where two would have the same. */
static void name_leaves(struct survey *survey, struct uf_arena *arena)
{
	struct uf_map *owners = &survey->by_name;

	UF_EACH (each, survey->all) {
		struct identity *root = *each;

		if (!root->parent && root->name)
			uf_map_set(&survey->scratch, owners, root->name,
				   uf_map_find(owners, root->name) ? NULL : root);
	}
	UF_EACH (each, survey->all) {
		struct identity *root = *each;

		if (root->parent)
			continue;
		if (!root->name)
			root->leaf->name = root->leaf->id;
		else if (uf_map_get(owners, root->name))
			root->leaf->name = uf_strdup(arena, root->name);
		else
			root->leaf->name = uf_sprintf(arena, "%s-%s", root->name, root->id);
	}
}

/* The ID that stood for a switch with many goes when the host on that port does. */
static void follow_lost_ids(struct survey *survey, const struct uf_group_status *group,
			    struct uf_leaves *leaves)
{
	for (size_t i = 0; i < MIN(group->switch_ids.n, group->switches.n); i++) {
		const struct identity *lost =
			uf_map_get(&survey->by_id, group->switch_ids.items[i]);
		const struct identity *namesake =
			uf_map_get(&survey->by_name, group->switches.items[i]);

		if (lost && namesake && !lost->parent && lost->hearing == NOT_SEEN)
			uf_map_set(&survey->scratch, &leaves->by_id, lost->id, namesake->leaf);
	}
}

static void make_leaves(struct survey *survey, struct uf_arena *arena, struct uf_leaves *leaves)
{
	leaves->items = UF_NEW(arena, struct uf_leaf, survey->all.n);
	if (!leaves->items)
		return;

	/* A root comes before the rest of its tree. */
	UF_SORT(survey->all, compare_identities);
	UF_EACH (each, survey->all) {
		struct identity *root = root_of(*each);

		if (root == *each) {
			root->leaf = &leaves->items[leaves->n++];
			*root->leaf = (struct uf_leaf){ .id = uf_strdup(arena, root->id),
							.alive = root->alive,
							.joined = root->joined,
							.known = root->known };
		}
		uf_map_set(&survey->scratch, &leaves->by_id, (*each)->id, root->leaf);
	}
	name_leaves(survey, arena);
}

int uf_leaves_identify(struct uf_arena *arena, struct uf_hosts hosts, struct uf_group_refs groups,
		       const struct uf_leaves *before, struct uf_leaves *leaves)
{
	struct survey survey = { 0 };

	*leaves = (struct uf_leaves){ 0 };
	UF_EACH (host, hosts)
		UF_EACH (nic, host->facts.compute)
			survey_nic(&survey, nic, before);
	UF_EACH (group, groups)
		UF_EACH (id, (*group)->status.switch_ids)
			identity_of(&survey, *id);
	if (!survey.scratch.failed)
		make_leaves(&survey, arena, leaves);
	UF_EACH (group, groups)
		follow_lost_ids(&survey, &(*group)->status, leaves);

	int rc = survey.scratch.failed || arena->failed ? -ENOMEM : 0;

	uf_map_clear(&survey.by_id, NULL);
	uf_map_clear(&survey.by_name, NULL);
	uf_map_clear(&survey.by_trait, NULL);
	uf_arena_free(&survey.scratch);
	return rc;
}
