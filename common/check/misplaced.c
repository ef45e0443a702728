/* Cables that have no place in a tree. */
#include "common/check/inspection.h"

void uf_check_loopbacks(struct uf_inspection *inspection)
{
	UF_EACH (each, inspection->cables) {
		const struct uf_cable *cable = *each;

		if (cable->a.at == cable->b.at && cable->state == UF_UP)
			UF_FLAW(inspection, UF_ON_CABLE(cable),
				.title = "Cables that loop back to their own switch",
				.message = uf_sprintf(
					inspection->arena, "A cable joins its ports %s and %s.",
					uf_or(cable->a.port, "?"), uf_or(cable->b.port, "?")),
				.remedy = "Such a cable carries nothing: pull it, or plug one end "
					  "where it was meant to go.");
	}
}

/* Of two switches in a row, the one with fewer hosts has tier 2 and is still no spine. */
void uf_check_hosts_on_spines(struct uf_inspection *inspection)
{
	UF_EACH (box, inspection->boxes)
		UF_EACH (cable, box->adapters)
			if (box->lowers.n > 1 && (*cable)->state == UF_UP)
				UF_FLAW(inspection, UF_ON_CABLE(*cable),
					.title = "Hosts on switches above the leaves",
					.message = uf_sprintf(
						inspection->arena, "%s is on a switch of tier %d.",
						uf_cable_place(inspection->arena, &(*cable)->b),
						(int)box->device->tier),
					.remedy =
						"Move it to a leaf. Routes between hosts on "
						"different spines go down and up again, which can "
						"deadlock.");
}

/* Where most switches of a tier are joined sideways, as in a ring or in MLAG pairs, it is meant. */
static bool is_custom(const struct uf_inspection *inspection, int64_t tier)
{
	size_t all = 0, joined = 0, in_tree = 0;

	UF_EACH (box, inspection->boxes) {
		all += box->device->tier == tier;
		joined += box->device->tier == tier && box->across;
		in_tree += box->device->tier == tier && box->up.n + box->down.n > box->across;
	}
	/* One cable joins both of a small tree's spines. */
	return 2 * joined > all && !(joined == 2 && in_tree == all);
}

void uf_check_stray_cables(struct uf_inspection *inspection)
{
	int64_t judged = 0;
	bool custom = false;

	UF_EACH (each, inspection->cables) {
		const struct uf_cable *cable = *each;
		const struct uf_cabled_switch *a = cable->a.at, *b = cable->b.at;

		if (!b || a == b || !a->tier || b->tier == a->tier + 1 || cable->state != UF_UP)
			continue;
		if (judged != a->tier)
			custom = is_custom(inspection, judged = a->tier);
		if (custom)
			continue;

		const char *far = uf_cable_place(inspection->arena, &cable->b);

		UF_FLAW(inspection, UF_ON_CABLE(cable),
			.severity =
				inspection->ethernet && a->tier == b->tier ? UF_INFO : UF_WARNING,
			.title = "Cables that do not lead to the next tier",
			.message = uf_sprintf(inspection->arena,
					      "It leads from tier %d to %s, of tier %d.",
					      (int)a->tier, far, (int)b->tier));
	}
}
