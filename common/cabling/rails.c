#include "common/cabling/rails.h"

#include "common/base/text.h"

/* Returns the name of most of the group's NICs on 'leaf', so that swapped cables do not count. */
static const char *usual_nic(struct uf_arena *arena, const struct uf_branch *group,
			     const struct uf_cabled_switch *leaf)
{
	struct uf_strings names = { 0 };
	const char *best = "";
	size_t most = 0;

	UF_EACH (host, group->hosts)
		UF_EACH (nic, (*host)->facts.compute)
			if (uf_same(nic->neighbor.switch_id, leaf->id))
				uf_strings_add(arena, &names, nic->name);
	uf_strings_sort_naturally(names);
	for (size_t i = 0, run = 0; i < names.n; i++) {
		run = i && uf_same(names.items[i], names.items[i - 1]) ? run + 1 : 1;
		if (run > most) {
			most = run;
			best = names.items[i];
		}
	}
	return best;
}

static bool includes(struct uf_strings all, struct uf_strings some)
{
	UF_EACH (name, some)
		if (!uf_strings_have(all, *name))
			return false;
	return true;
}

/* A group that lacks a leaf numbers the others as a whole group does. */
static struct uf_strings fullest_like(const struct uf_strings *nics, size_t n_groups, size_t group)
{
	struct uf_strings fullest = nics[group];

	for (size_t i = 0; i < n_groups; i++)
		if (nics[i].n > fullest.n && includes(nics[i], nics[group]))
			fullest = nics[i];
	return fullest;
}

size_t *uf_number_rails(struct uf_arena *arena, struct uf_branches groups,
			const struct uf_cabling *cabling)
{
	size_t *rails = UF_NEW(arena, size_t, cabling->switches.n);
	struct uf_strings *nics = UF_NEW(arena, struct uf_strings, groups.n);

	for (size_t i = 0; nics && i < groups.n; i++)
		UF_EACH (leaf, groups.items[i]->switches)
			uf_strings_add(arena, &nics[i], usual_nic(arena, groups.items[i], *leaf));
	if (!rails || !nics || arena->failed)
		return NULL;
	for (size_t i = 0; i < groups.n; i++) {
		struct uf_strings fullest = fullest_like(nics, groups.n, i);

		for (size_t j = 0; j < nics[i].n; j++) {
			size_t *rail = &rails[groups.items[i]->switches.items[j]->index],
			       before = 0;

			UF_EACH (other, fullest)
				before += uf_text_compare_natural(*other, nics[i].items[j]) < 0;
			*rail = *rail ?: before + 1;
		}
	}
	return rails;
}
