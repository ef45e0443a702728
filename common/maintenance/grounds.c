#include "common/maintenance/grounds.h"

#include "common/base/text.h"

struct uf_grounds uf_grounds_build(struct uf_arena *arena, const struct uf_cabling_input *input,
				   struct uf_device_groups groups)
{
	struct uf_grounds grounds = { input->hosts, groups,
				      .cabling = uf_cabling_build(arena, input) };

	grounds.cables_of = UF_NEW(arena, struct uf_cable_indexes, grounds.cabling.switches.n);
	for (size_t i = 0; !arena->failed && i < grounds.cabling.cables.n; i++) {
		const struct uf_cable *cable = grounds.cabling.cables.items[i];

		UF_APPEND(arena, &grounds.cables_of[cable->a.at->index], i);
		if (cable->b.at && cable->b.at != cable->a.at)
			UF_APPEND(arena, &grounds.cables_of[cable->b.at->index], i);
	}
	UF_EACH (host, grounds.hosts)
		arena->failed |= uf_name_index_add(&grounds.names, host->meta.name) < 0;
	return grounds;
}

void uf_grounds_clear(struct uf_grounds *grounds)
{
	uf_cabling_clear(&grounds->cabling);
	uf_name_index_clear(&grounds->names);
}

const struct uf_host *uf_grounds_host(struct uf_arena *arena, const struct uf_grounds *grounds,
				      const char *name)
{
	const struct uf_host *found = UF_SEARCH(
		grounds->hosts, &(struct uf_meta){ .name = uf_or(name, "") }, uf_meta_compare);
	const char *wanted = found || !name ? NULL : uf_object_name(arena, name), *match;

	if (!wanted)
		return found;
	if (uf_name_index_match(&grounds->names, wanted, &match) == 1)
		return UF_SEARCH(grounds->hosts, &(struct uf_meta){ .name = match },
				 uf_meta_compare);
	UF_EACH (host, grounds->hosts)
		if (uf_same(host->verdict.node_name, wanted))
			return host;
	return NULL;
}

struct uf_marks uf_marks_new(struct uf_arena *arena, const struct uf_grounds *grounds)
{
	return (struct uf_marks){ UF_NEW(arena, bool, grounds->cabling.switches.n),
				  UF_NEW(arena, bool, grounds->cabling.cables.n) };
}

void uf_mark_switch(const struct uf_grounds *grounds, struct uf_marks marks, size_t index)
{
	marks.switches[index] = true;
	UF_EACH (cable, grounds->cables_of[index])
		marks.cables[*cable] = true;
}

static void mark_port(const struct uf_grounds *grounds, struct uf_marks marks, struct uf_end end)
{
	const struct uf_cabled_switch *device = uf_cabling_find(&grounds->cabling, end.id);

	if (device)
		UF_EACH (cable, grounds->cables_of[device->index])
			marks.cables[*cable] |= uf_cable_ends_at(
				grounds->cabling.cables.items[*cable], device, end.port);
}

void uf_mark_scope(const struct uf_grounds *grounds, struct uf_marks marks,
		   const struct uf_scope *scope)
{
	UF_EACH (piece, scope->switches) {
		const struct uf_cabled_switch *device =
			uf_cabling_find(&grounds->cabling, piece->at.id);

		if (device)
			uf_mark_switch(grounds, marks, device->index);
	}
	UF_EACH (piece, scope->links)
		mark_port(grounds, marks, piece->at);
}

const char *uf_cable_end_words(struct uf_arena *arena, const struct uf_cable_end *end)
{
	return uf_end_text(arena, &(struct uf_end){ end->device, end->id, end->port });
}
