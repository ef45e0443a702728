/* What a switch's uplinks should be, going by its peers: the switches of its tier that lead up to
 * the same places. Private to this folder. */
#pragma once

#include "common/check/inspection.h"

struct uf_peerage {
	struct uf_box_refs peers; /* The switch is the first. */
	/* The cables that most of them have to each switch above, by index. None is 0. */
	struct uf_bundles usual;
	size_t usual_total; /* How many uplinks most of them have. */
	bool has_pattern;   /* 'usual' is how they are cabled, and not a mixture of several ways. */

	/* Working space, by the index of a switch. All zero between calls. */
	size_t *marks;
	struct uf_box_refs marked;
};

/* Returns false if memory ran out. */
bool uf_peerage_open(struct uf_inspection *inspection, struct uf_peerage *peerage);

/* Fills in 'peerage' for a switch that has an uplink. What it held before is overwritten. */
void uf_peerage_find(struct uf_peerage *peerage, struct uf_box *box);

/* Returns the peer whose ports lead most like those of 'box', or NULL if there is none, and sets
 * '*agreeing' to how many do. One that is cabled as usual comes before any that is not. */
const struct uf_box *uf_peerage_model(const struct uf_peerage *peerage, const struct uf_box *box,
				      size_t *agreeing);

bool uf_bundles_equal(struct uf_bundles a, struct uf_bundles b);

/* Returns the number of cables to 'far'. */
size_t uf_bundles_count(struct uf_bundles bundles, const struct uf_box *far);
