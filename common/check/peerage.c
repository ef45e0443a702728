#include "common/check/peerage.h"

#include <stdlib.h>

/* Votes for small numbers. All zero is none. */
struct poll {
	uint32_t votes[UINT8_MAX + 1];
	size_t highest;
};

static void vote(struct poll *poll, size_t number, size_t votes)
{
	number = MIN(number, (size_t)UINT8_MAX);
	poll->votes[number] += votes;
	poll->highest = MAX(poll->highest, number);
}

/* A tie goes to 'favourite', and else to the higher number. */
static size_t winner(const struct poll *poll, size_t favourite)
{
	size_t best = poll->highest;

	for (size_t number = best; number--;)
		if (poll->votes[number] > poll->votes[best])
			best = number;
	return favourite <= UINT8_MAX && poll->votes[favourite] == poll->votes[best] ? favourite
										     : best;
}

bool uf_bundles_equal(struct uf_bundles a, struct uf_bundles b)
{
	for (size_t i = 0; i < a.n && a.n == b.n; i++)
		if (a.items[i].far != b.items[i].far || a.items[i].cables != b.items[i].cables)
			return false;
	return a.n == b.n;
}

static int compare_bundles(const void *a, const void *b)
{
	return UF_ORDER(((const struct uf_bundle *)a)->far, ((const struct uf_bundle *)b)->far);
}

size_t uf_bundles_count(struct uf_bundles bundles, const struct uf_box *far)
{
	const struct uf_bundle *found = UF_SEARCH(
		bundles, &(struct uf_bundle){ .far = (struct uf_box *)far }, compare_bundles);

	return found ? found->cables : 0;
}

bool uf_peerage_open(struct uf_inspection *inspection, struct uf_peerage *peerage)
{
	size_t n = inspection->input->cabling->switches.n;

	*peerage = (struct uf_peerage){ .marks = UF_NEW(inspection->arena, size_t, n) };
	return peerage->marks && UF_RESERVE(inspection->arena, &peerage->marked, n) &&
	       UF_RESERVE(inspection->arena, &peerage->peers, n + 1) &&
	       UF_RESERVE(inspection->arena, &peerage->usual, n);
}

static size_t *mark_of(const struct uf_peerage *peerage, const struct uf_box *box)
{
	return &peerage->marks[box->device->index];
}

static void mark(struct uf_peerage *peerage, struct uf_box *box, size_t weight)
{
	if (!*mark_of(peerage, box))
		peerage->marked.items[peerage->marked.n++] = box;
	*mark_of(peerage, box) += weight;
}

static void unmark(struct uf_peerage *peerage)
{
	UF_EACH (box, peerage->marked)
		*mark_of(peerage, *box) = 0;
	peerage->marked.n = 0;
}

/* The cores of a single pod pass for leaves with no hosts, and are not cabled like leaves. */
static bool are_comparable(const struct uf_box *a, const struct uf_box *b)
{
	return a != b && b->followed && (a->device->tier > 1 || !a->adapters.n == !b->adapters.n);
}

/* Leaves that share a host are in one pod, and so are most switches whose names are close. */
static size_t distance(const struct uf_box *a, const struct uf_box *b)
{
	UF_EACH (cable, b->adapters)
		if (a->adapters.n && uf_same(a->adapters.items[0]->b.device, (*cable)->b.device))
			return 0;
	return labs(a - b);
}

/* Takes as peers of 'box' the switches that lead up to where most cables of 'like' do. If there is
 * none, returns the nearest that does for half of them. */
static struct uf_box *gather(struct uf_peerage *peerage, struct uf_box *box,
			     const struct uf_box *like)
{
	struct uf_box *nearest = NULL;

	peerage->peers.n = 0;
	peerage->peers.items[peerage->peers.n++] = box;
	UF_EACH (upper, like->uppers)
		UF_EACH (lower, upper->far->lowers)
			mark(peerage, lower->far, upper->cables);
	UF_EACH (other, peerage->marked) {
		size_t shared = 2 * *mark_of(peerage, *other);

		if (!are_comparable(box, *other))
			continue;
		if (shared > like->up.n)
			peerage->peers.items[peerage->peers.n++] = *other;
		else if (shared == like->up.n &&
			 (!nearest || distance(box, *other) < distance(box, nearest)))
			nearest = *other;
	}
	unmark(peerage);
	return peerage->peers.n > 1 ? NULL : nearest;
}

/* The peers are marked. In a tie, they need no cable to a switch that mostly serves others. */
static size_t usual_cables(const struct uf_peerage *peerage, const struct uf_box *upper,
			   size_t usual_bundle)
{
	struct poll poll = { 0 };
	size_t present = 0, theirs = 0;

	UF_EACH (lower, upper->lowers) {
		if (!*mark_of(peerage, lower->far))
			continue;
		vote(&poll, lower->cables, 1);
		present++;
		theirs += lower->cables;
	}
	vote(&poll, 0, peerage->peers.n - present);
	return winner(&poll, 2 * theirs > upper->down.n ? usual_bundle : 0);
}

void uf_peerage_find(struct uf_peerage *peerage, struct uf_box *box)
{
	const struct uf_box *stand_in = gather(peerage, box, box);
	struct poll totals = { 0 }, bundles = { 0 };
	size_t kept = 0, sum = 0;

	if (stand_in)
		gather(peerage, box, stand_in);
	UF_EACH (peer, peerage->peers) {
		vote(&totals, (*peer)->up.n, 1);
		UF_EACH (upper, (*peer)->uppers) {
			vote(&bundles, upper->cables, 1);
			mark(peerage, upper->far, 1);
		}
	}
	peerage->usual.n = 0;
	UF_EACH (upper, peerage->marked)
		peerage->usual.items[peerage->usual.n++] = (struct uf_bundle){ .far = *upper };
	unmark(peerage);

	size_t usual_bundle = winner(&bundles, SIZE_MAX);

	UF_EACH (peer, peerage->peers)
		mark(peerage, *peer, 1);
	UF_EACH (upper, peerage->usual) {
		upper->cables = usual_cables(peerage, upper->far, usual_bundle);
		sum += upper->cables;
		if (upper->cables)
			peerage->usual.items[kept++] = *upper;
	}
	unmark(peerage);
	peerage->usual.n = kept;
	UF_SORT(peerage->usual, compare_bundles);
	peerage->usual_total = winner(&totals, sum);
	peerage->has_pattern = sum >= peerage->usual_total && sum <= totals.highest;
}

static size_t count_agreeing(const struct uf_box *a, const struct uf_box *b)
{
	size_t agreeing = 0;

	for (size_t i = 0, j = 0; i < a->up.n && j < b->up.n;) {
		const struct uf_cable *x = a->up.items[i], *y = b->up.items[j];
		int order = uf_text_compare_natural(x->a.port, y->a.port);

		agreeing += !order && x->b.at == y->b.at;
		i += order <= 0;
		j += order >= 0;
	}
	return agreeing;
}

const struct uf_box *uf_peerage_model(const struct uf_peerage *peerage, const struct uf_box *box,
				      size_t *agreeing)
{
	const struct uf_box *model = NULL;
	bool sound = false;

	*agreeing = 0;
	UF_EACH (peer, peerage->peers) {
		bool usual = uf_bundles_equal((*peer)->uppers, peerage->usual);

		if (*peer == box || usual < sound)
			continue;

		size_t count = count_agreeing(box, *peer);

		if (!model || usual > sound || count > *agreeing) {
			model = *peer;
			sound = usual;
			*agreeing = count;
		}
		if (sound && *agreeing == box->up.n)
			break;
	}
	return model;
}
