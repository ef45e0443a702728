#include "opensm-plugin/describer.h"

#include <errno.h>

#include "opensm-plugin/tables.h"

enum {
	/* As many as OpenSM has on the wire by default, so dead adapters time out together. */
	REREADS_AT_ONCE = 4,
	REREAD_PAUSE_MS = 63,
	/* An answer normally takes a millisecond, but may wait behind a sweep's own queries. */
	LONGEST_LOOK_DELAY_MS = 12800,
};

void uf_describer_rebase(struct uf_describer *describer, struct uf_subnet *subnet)
{
	uf_subnet_free(describer->subnet);
	describer->subnet = uf_subnet_share(subnet);
}

void uf_describer_expect(struct uf_describer *describer, int64_t now_ms)
{
	int64_t due_ms = describer->look.due_ms;

	describer->look = (struct uf_backoff){ 0 };
	uf_backoff_fail(&describer->look, LONGEST_LOOK_DELAY_MS, now_ms);
	describer->look.due_ms = MIN(describer->look.due_ms, due_ms);
}

/* Returns how many changed, or an error. What was offered is shared, so they go into a clone. */
static int refresh(struct uf_describer *describer)
{
	struct uf_subnet *clone = uf_subnet_clone(describer->subnet);
	int changed = clone ? uf_tables_refresh_descriptions(describer->osm, clone) : -ENOMEM;

	uf_subnet_free(changed > 0 ? describer->subnet : clone);
	if (changed > 0)
		describer->subnet = clone;
	return changed;
}

bool uf_describer_look(struct uf_describer *describer, int64_t now_ms)
{
	struct uf_backoff *look = &describer->look;
	int changed = describer->subnet ? refresh(describer) : 0;

	if (changed >= 0 && look->delay_ms == LONGEST_LOOK_DELAY_MS)
		look->due_ms = UF_NEVER;
	else
		uf_backoff_fail(look, changed < 0 ? look->delay_ms : LONGEST_LOOK_DELAY_MS, now_ms);
	return changed > 0;
}

static bool is_unresolved(void *sync, uint64_t guid)
{
	return uf_sync_is_unresolved(sync, guid);
}

/* These queries share OpenSM's queue, and a sweep waits until that is empty. So a few are added
 * only when it is, and a sweep that begins meanwhile waits for no more than those. */
int64_t uf_describer_ask(struct uf_describer *describer, struct uf_sync *sync,
			 struct uf_namer *namer, int64_t now_ms)
{
	uint64_t guids[REREADS_AT_ONCE];

	if (uf_tables_awaits_answers(describer->osm))
		return UF_NEVER;

	size_t n = uf_namer_take_rereads(namer, guids, UF_COUNT(guids));

	n += uf_rereads_take(&describer->rereads, is_unresolved, sync, now_ms, guids + n,
			     UF_COUNT(guids) - n);
	if (!n || uf_tables_request_descriptions(describer->osm, guids, n) < 0) {
		uf_namer_return_rereads(namer, guids, n);
		return UF_NEVER;
	}
	uf_describer_expect(describer, now_ms);
	return n == UF_COUNT(guids) ? now_ms + REREAD_PAUSE_MS : UF_NEVER;
}
