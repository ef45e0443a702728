/* How much more a tier's switches take in from below than they can pass up. */
#include "common/check/inspection.h"
#include "common/model/rates.h"

/* Less than this comes of an uplink that is missing, and is told as that. */
#define LEAST_RATIO 1.25

enum { LAST_TIER = 8 };

struct load {
	size_t links;
	double gigabits;
	bool vague; /* Some link's rate is not known. */
};

static void add_links(struct load *load, struct uf_cables cables)
{
	UF_EACH (cable, cables) {
		if ((*cable)->state != UF_UP)
			continue;

		double rate = uf_rate_megabits((*cable)->width, (*cable)->speed) / 1000;

		load->links++;
		load->gigabits += rate;
		load->vague |= rate <= 0;
	}
}

struct balance {
	const struct uf_box *box;
	struct load down, up;
	double ratio; /* 0 if it has no uplink. */
};

static struct balance balance_of(const struct uf_box *box)
{
	struct balance balance = { .box = box };

	add_links(&balance.down, box->adapters);
	add_links(&balance.down, box->down);
	add_links(&balance.up, box->up);
	if (balance.up.links)
		balance.ratio = balance.down.vague || balance.up.vague
					? (double)balance.down.links / balance.up.links
					: balance.down.gigabits / balance.up.gigabits;
	return balance;
}

static const char *load_text(struct uf_arena *arena, struct load load)
{
	const char *noun = uf_plural(load.links, "link", "links");

	return load.vague
		       ? uf_sprintf(arena, "%zu %s", load.links, noun)
		       : uf_sprintf(arena, "%zu %s (%.0f Gb/s)", load.links, noun, load.gigabits);
}

static void check_tier(struct uf_inspection *inspection, int64_t tier)
{
	struct uf_arena *arena = inspection->arena;
	struct balance worst = { 0 };
	size_t all = 0, over = 0;

	UF_EACH (box, inspection->boxes) {
		if (box->device->tier != tier || !box->followed)
			continue;

		struct balance balance = balance_of(box);

		all++;
		over += balance.ratio > LEAST_RATIO;
		if (balance.ratio > worst.ratio)
			worst = balance;
	}
	if (!over || !worst.box)
		return;
	UF_FLAW(inspection, .severity = UF_INFO, .at = uf_end_on(worst.box->device, NULL),
		.title = uf_sprintf(arena, "Tier %d is oversubscribed at %zu of its %zu %s",
				    (int)tier, over, all, uf_plural(all, "switch", "switches")),
		.message = uf_sprintf(arena, "%.1f:1%s, with %s below and %s above.", worst.ratio,
				      over > 1 ? ", the highest" : "", load_text(arena, worst.down),
				      load_text(arena, worst.up)));
}

void uf_check_oversubscription(struct uf_inspection *inspection)
{
	for (int64_t tier = 1; tier < LAST_TIER; tier++)
		check_tier(inspection, tier);
}
