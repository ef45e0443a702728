/* Gives a traced path, which knows only GUIDs, the names and rates of the cabling. */
#include "common/base/text.h"
#include "common/routes/ways.h"

static void name_switch(const struct uf_cabling *cabling, struct uf_end *end)
{
	const struct uf_cabled_switch *device = uf_cabling_find(cabling, end->id);

	end->device = device ? device->name : NULL;
}

static bool is_at(const struct uf_cable_end *end, struct uf_end at)
{
	return uf_same(end->port, at.port) && uf_same(end->id, at.id);
}

/* An adapter is known by the switch's port that it is on. */
static void name_adapter(const struct uf_cabling *cabling, struct uf_end *end, struct uf_end far)
{
	if (end->device)
		return;
	UF_EACH (cable, cabling->cables)
		if (!(*cable)->b.at && is_at(&(*cable)->a, far) &&
		    uf_same((*cable)->b.id, end->id)) {
			*end = uf_end_of(&(*cable)->b);
			return;
		}
}

/* A subnet that was recalled from resources has no rates. */
static void find_rate(const struct uf_cabling *cabling, struct uf_hop *hop)
{
	UF_EACH (cable, cabling->cables)
		if (!hop->speed &&
		    (is_at(&(*cable)->a, hop->from) || is_at(&(*cable)->a, hop->to))) {
			hop->width = (*cable)->width;
			hop->speed = (*cable)->speed;
		}
}

void uf_path_name(struct uf_arena *arena, const struct uf_cabling *cabling,
		  struct uf_terminal_pair pair, struct uf_path *path)
{
	name_switch(cabling, &path->stop);
	if (path->stop.id && !path->stop.device && uf_same(path->stop.id, path->to.id))
		path->stop = pair.to->end;
	else if (path->stop.id && !path->stop.device && uf_same(path->stop.id, path->from.id))
		path->stop = pair.from->end;
	UF_EACH (hop, path->hops) {
		name_switch(cabling, &hop->from);
		name_switch(cabling, &hop->to);
		name_adapter(cabling, &hop->from, hop->to);
		name_adapter(cabling, &hop->to, hop->from);
		find_rate(cabling, hop);
	}
	path->fabric = pair.from->fabric;
	path->from = pair.from->end;
	path->to = pair.to->end;
	path->message = path->fate == UF_DELIVERED
				? NULL
				: uf_sprintf(arena, "%s %s.", uf_end_text(arena, &path->stop),
					     uf_fate_phrase(path->fate));
}
