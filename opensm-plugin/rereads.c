#include "opensm-plugin/rereads.h"

#include <errno.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/infiniband/description.h"

/* The tries last about one minute and about eight, which is time for a large host to boot. */
enum { FIRST_DELAY_MS = 2000, LONGEST_DELAY_MS = 60000, NAMED_TRIES = 5, NAMELESS_TRIES = 12 };

struct uf_reread {
	uint64_t guid;
	struct uf_backoff backoff;
	unsigned tries; /* Left of those that it is owed for coming back. */
	bool nameless;
};

static int compare_guids(const void *a, const void *b)
{
	const struct uf_reread *x = a, *y = b;

	return UF_ORDER(x->guid, y->guid);
}

static struct uf_reread plan(const struct uf_rereads *rereads, uint64_t guid, bool nameless,
			     int64_t now_ms)
{
	struct uf_reread fresh = { guid, { FIRST_DELAY_MS, now_ms + FIRST_DELAY_MS }, 0, nameless };
	const struct uf_reread *known = UF_SEARCH(rereads->adapters, &fresh, compare_guids);

	if (known)
		return known->nameless == nameless ? *known : fresh;
	if (rereads->adapters.n)
		fresh.tries = nameless ? NAMELESS_TRIES : NAMED_TRIES;
	return fresh;
}

int uf_rereads_update(struct uf_rereads *rereads, const struct uf_subnet *subnet,
		      const regex_t *pattern, int64_t now_ms)
{
	struct uf_rereads updated = { .next = rereads->next };
	struct uf_reread *items = UF_NEW(&updated.arena, struct uf_reread, subnet->n_nodes);
	struct uf_arena scratch = { 0 };

	for (size_t i = 0; items && i < subnet->n_nodes; i++) {
		const struct uf_ib_node *node = &subnet->nodes[i];
		const char *text = uf_text_clean(&scratch, node->description);

		if (node->kind != UF_IB_ADAPTER || uf_is_aggregation_node(text, node->device_id))
			continue;

		bool named = uf_description_read(&scratch, text, pattern).kind == UF_DESCRIBES_HOST;

		items[updated.adapters.n++] = plan(rereads, node->guid, !named, now_ms);
	}

	bool failed = !items || scratch.failed;

	uf_arena_free(&scratch);
	if (failed) {
		uf_rereads_clear(&updated);
		return -ENOMEM;
	}
	updated.adapters.items = items;
	UF_SORT(updated.adapters, compare_guids);
	uf_rereads_clear(rereads);
	*rereads = updated;
	return 0;
}

size_t uf_rereads_take(struct uf_rereads *rereads, uf_is_unresolved *is_unresolved, void *context,
		       int64_t now_ms, uint64_t *guids, size_t limit)
{
	int64_t due_ms = UF_NEVER;
	size_t n = 0;

	if (now_ms < rereads->due_ms)
		return 0;
	for (size_t seen = 0; seen < rereads->adapters.n && n < limit; seen++) {
		if (rereads->next >= rereads->adapters.n)
			rereads->next = 0;

		struct uf_reread *adapter = &rereads->adapters.items[rereads->next++];

		if (!adapter->tries && !adapter->nameless)
			continue;
		if (now_ms >= adapter->backoff.due_ms) {
			if (adapter->tries || is_unresolved(context, adapter->guid))
				guids[n++] = adapter->guid;
			adapter->tries -= adapter->tries > 0;
			uf_backoff_fail(&adapter->backoff, LONGEST_DELAY_MS, now_ms);
		}
		due_ms = MIN(due_ms, adapter->backoff.due_ms);
	}
	if (n < limit)
		rereads->due_ms = due_ms;
	return n;
}

void uf_rereads_clear(struct uf_rereads *rereads)
{
	uf_arena_free(&rereads->arena);
	*rereads = (struct uf_rereads){ 0 };
}
