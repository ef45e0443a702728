/* The devices that a user's words stand for. */
#pragma once

#include "common/inventory/entries.h"
#include "contrib/cli/cluster/inventory.h"

/* All zero is empty. */
struct uf_shortlist {
	struct uf_map known;  /* Each name, ID and GUID, by its lower-case spelling. */
	struct uf_map chosen; /* Those that were meant. */
};

/* Makes the devices at both ends of 'entries' eligible. */
void uf_shortlist_offer(struct uf_cli *cli, struct uf_shortlist *shortlist,
			struct uf_entries entries);

/* Takes a name, an ID, a GUID, a glob or a host list. It fails if that means no device. */
int uf_shortlist_add(struct uf_cli *cli, struct uf_shortlist *shortlist,
		     struct uf_inventory *inventory, const char *typed);

bool uf_shortlist_has(const struct uf_shortlist *shortlist, const struct uf_entry *entry,
		      bool either_end);
void uf_shortlist_clear(struct uf_shortlist *shortlist);
