#include "common/routes/ways.h"

#include <inttypes.h>

#include "common/base/text.h"

/* The most that JSON holds exactly, and that uf_decode() takes. */
#define MOST_WAYS INT64_C(999999999999999)

/* By a switch's index. */
struct reach {
	size_t rank; /* 1 more than the cables from the start, or 0 if it is out of reach. */
	int64_t ways;
};

static void add_hop(struct uf_arena *arena, struct uf_path *path, const struct uf_cable *cable,
		    bool from_a, size_t step)
{
	UF_APPEND(arena, &path->hops,
		  { .step = (int64_t)step,
		    .from = uf_end_of(from_a ? &cable->a : &cable->b),
		    .to = uf_end_of(from_a ? &cable->b : &cable->a),
		    .width = cable->width,
		    .speed = cable->speed });
}

static bool is_trunk(const struct uf_cable *cable)
{
	return cable->a.at && cable->b.at && cable->state == UF_UP;
}

static bool extend(const struct reach *near, struct reach *far, size_t rank)
{
	if (near->rank != rank || (far->rank && far->rank != rank + 1))
		return false;
	far->rank = rank + 1;
	far->ways = MIN(far->ways + near->ways, MOST_WAYS);
	return true;
}

/* A fabric is only a few cables across, so each is one pass over all. It ends at 'goal'. */
static struct reach *spread(struct uf_arena *arena, const struct uf_cabling *cabling, size_t start,
			    size_t goal)
{
	struct reach *reach = UF_NEW(arena, struct reach, cabling->switches.n);
	bool grew = true;

	if (!reach)
		return NULL;
	reach[start] = (struct reach){ 1, 1 };
	for (size_t rank = 1; grew && !reach[goal].rank; rank++) {
		grew = false;
		UF_EACH (cable, cabling->cables) {
			if (!is_trunk(*cable))
				continue;

			struct reach *a = &reach[(*cable)->a.at->index];
			struct reach *b = &reach[(*cable)->b.at->index];

			grew |= extend(a, b, rank) || extend(b, a, rank);
		}
	}
	return reach;
}

static int compare_hops(const void *a, const void *b)
{
	const struct uf_hop *x = a, *y = b;
	int order = UF_ORDER(x->step, y->step)
			    ?: uf_text_compare_natural(x->from.device, y->from.device);

	return order ?: uf_text_compare_natural(x->from.port, y->from.port);
}

static void list_ways(struct uf_arena *arena, const struct uf_cabling *cabling,
		      struct uf_terminal_pair pair, struct uf_path *path)
{
	size_t start = pair.from->at->index, goal = pair.to->at->index;
	const struct reach *out = spread(arena, cabling, start, goal);
	const struct reach *back = spread(arena, cabling, goal, start);
	size_t first = pair.from->cable != NULL;

	if (!out || !back || !out[goal].rank)
		return;
	if (pair.from->cable)
		add_hop(arena, path, pair.from->cable, false, 1);
	UF_EACH (cable, cabling->cables)
		for (int from_a = 0; from_a < 2 && is_trunk(*cable); from_a++) {
			size_t a = (*cable)->a.at->index, b = (*cable)->b.at->index;
			size_t before = out[from_a ? a : b].rank, after = back[from_a ? b : a].rank;

			if (before && after && before + after == out[goal].rank)
				add_hop(arena, path, *cable, from_a, first + before);
		}
	if (pair.to->cable)
		add_hop(arena, path, pair.to->cable, true, first + out[goal].rank);
	UF_SORT(path->hops, compare_hops);
	path->fate = UF_POSSIBLE;
	path->ways = out[goal].ways;
}

/* Returns false, and says why, unless a way can start or end there. */
static bool is_plugged(struct uf_arena *arena, const struct uf_terminal *terminal,
		       struct uf_path *path)
{
	if (terminal->at && (!terminal->cable || terminal->cable->state == UF_UP))
		return true;
	path->stop = terminal->end;
	path->message = uf_sprintf(arena, "%s %s.", uf_end_text(arena, &terminal->end),
				   terminal->at ? "is down" : "is on no known switch");
	return false;
}

static const char *explain_no_way(struct uf_arena *arena, struct uf_terminal_pair pair)
{
	const struct uf_cabled_switch *a = pair.from->at, *b = pair.to->at;

	if (a->endpoint && b->endpoint)
		return uf_sprintf(arena, "No known cables that are up join %s to %s.", a->name,
				  b->name);
	return uf_sprintf(arena,
			  "The way from %s to %s is not known, since no SwitchEndpoint follows %s.",
			  a->name, b->name, (a->endpoint ? b : a)->name);
}

struct uf_path uf_shortest_ways(struct uf_arena *arena, const struct uf_cabling *cabling,
				struct uf_terminal_pair pair)
{
	struct uf_path path = { pair.from->fabric, pair.from->end, pair.to->end,
				pair.from->guid,   pair.to->guid,  .fate = UF_NO_WAY };

	if (!is_plugged(arena, pair.from, &path) || !is_plugged(arena, pair.to, &path))
		return path;
	list_ways(arena, cabling, pair, &path);
	if (path.fate == UF_NO_WAY)
		path.message = explain_no_way(arena, pair);
	else if (path.ways == 1)
		path.message = "Not traced: this is the only shortest way.";
	else
		path.message = uf_sprintf(
			arena, "Not traced: these are the %" PRId64 " possible shortest ways.",
			path.ways);
	return path;
}
