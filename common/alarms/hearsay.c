/* What aliases are found from: which switches hosts hear, and what followed switches hear. Each
 * rumour counts once however many tell it, so a cable that moves to a known switch is no news. */
#include <stdlib.h>

#include "common/alarms/roster.h"
#include "common/base/text.h"

static uint64_t mix(uint64_t digest, const char *text)
{
	return digest * 31 + uf_text_digest(uf_or(text, ""));
}

/* Only with a management address can a switch be joined with another. InfiniBand has none. */
static void add_neighbors(struct uf_hearsay *hearsay, struct uf_nics nics)
{
	UF_EACH (nic, nics) {
		const struct uf_neighbor *neighbor = &nic->neighbor;

		if (neighbor->mgmt_ip)
			hearsay->items[hearsay->n++] =
				mix(mix(mix(0, neighbor->switch_id), neighbor->hostname),
				    neighbor->mgmt_ip);
	}
}

static uint64_t rumour_of_switch(const struct uf_witness *witness)
{
	uint64_t digest = mix(mix(1, witness->key), witness->device->status.name);

	UF_EACH (port, witness->device->status.ports)
		if (port->peer.kind == UF_PEER_SWITCH)
			digest = mix(mix(digest, port->peer.id), port->peer.sys_name);
	return digest;
}

static size_t count_neighbors(struct uf_nics nics)
{
	size_t n = 0;

	UF_EACH (nic, nics)
		n += nic->neighbor.mgmt_ip != NULL;
	return n;
}

static size_t count_rumours(const struct uf_witness *witness)
{
	if (witness->kind != UF_WITNESS_HOST || !witness->object)
		return uf_witness_is_followed(witness);
	return count_neighbors(witness->host->facts.compute) +
	       count_neighbors(witness->host->facts.storage);
}

static struct uf_hearsay hearsay_of(struct uf_roster *roster, const struct uf_witness *witness)
{
	size_t room = count_rumours(witness);
	struct uf_hearsay hearsay = { .items = room ? calloc(room, sizeof(uint64_t)) : NULL };

	if (!hearsay.items) {
		roster->failed |= room > 0;
	} else if (witness->kind == UF_WITNESS_HOST) {
		add_neighbors(&hearsay, witness->host->facts.compute);
		add_neighbors(&hearsay, witness->host->facts.storage);
	} else {
		hearsay.items[hearsay.n++] = rumour_of_switch(witness);
	}
	return hearsay;
}

/* Returns whether nobody told it before. */
static bool tell(struct uf_roster *roster, uint64_t rumour)
{
	struct uf_guid_text key = uf_guid_text(rumour);
	size_t *tellers = uf_map_get(&roster->rumours, key.text);

	if (!tellers) {
		tellers = calloc(1, sizeof(*tellers));
		if (!tellers || uf_map_put(&roster->rumours, key.text, tellers) < 0) {
			free(tellers);
			roster->failed = true;
			return false;
		}
	}
	return ++*tellers == 1;
}

/* Returns whether nobody tells it now. */
static bool retract(struct uf_roster *roster, uint64_t rumour)
{
	struct uf_guid_text key = uf_guid_text(rumour);
	size_t *tellers = uf_map_get(&roster->rumours, key.text);

	if (!tellers || --*tellers)
		return false;
	free(uf_map_remove(&roster->rumours, key.text));
	return true;
}

bool uf_roster_take_hearsay(struct uf_roster *roster)
{
	bool is_news = false;

	for (struct uf_witness *each = roster->changed; each; each = each->next_changed) {
		struct uf_hearsay before = each->hearsay;

		each->hearsay = hearsay_of(roster, each);
		UF_EACH (rumour, each->hearsay)
			is_news |= tell(roster, *rumour);
		UF_EACH (rumour, before)
			is_news |= retract(roster, *rumour);
		free(before.items);
	}
	return is_news;
}
