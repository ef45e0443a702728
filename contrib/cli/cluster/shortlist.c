#include "contrib/cli/cluster/shortlist.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/words.h"

struct key {
	char text[UF_TEXT_LIMIT + 1];
};

static struct key key_of(const char *name)
{
	struct key key = { 0 };

	memcpy(key.text, name, strnlen(name, UF_TEXT_LIMIT));
	uf_lower(key.text);
	return key;
}

static void put(struct uf_cli *cli, struct uf_map *map, const char *name)
{
	if (name && uf_map_put(map, key_of(name).text, (char *)name) < 0)
		cli->arena.failed = true;
}

static bool has(const struct uf_map *map, const char *name)
{
	return name && uf_map_find(map, key_of(name).text);
}

static void offer(struct uf_cli *cli, struct uf_shortlist *shortlist, const struct uf_outlet *at)
{
	put(cli, &shortlist->known, at->device);
	put(cli, &shortlist->known, at->id);
	put(cli, &shortlist->known, at->guid);
}

void uf_shortlist_offer(struct uf_cli *cli, struct uf_shortlist *shortlist,
			struct uf_entries entries)
{
	UF_EACH (entry, entries) {
		offer(cli, shortlist, &(*entry)->at);
		offer(cli, shortlist, &(*entry)->peer);
		put(cli, &shortlist->known, (*entry)->alias);
		for (size_t i = 0; (*entry)->device && i < (*entry)->device->ports.n; i++)
			put(cli, &shortlist->known, (*entry)->device->ports.items[i].guid);
	}
}

/* Returns the spelling under which 'name' is known, or NULL. */
static const char *resolve(struct uf_cli *cli, const struct uf_shortlist *shortlist,
			   struct uf_inventory *inventory, const char *name)
{
	uint64_t guid;

	if (has(&shortlist->known, name))
		return name;
	if (uf_guid_parse(name, &guid) && has(&shortlist->known, uf_guid_text(guid).text))
		return uf_map_get(&shortlist->known, uf_guid_text(guid).text);

	const struct uf_host *host = uf_inventory_find_host(cli, inventory, name);
	const struct uf_switch *device = UF_FIND(inventory->switches, key_of(name).text);

	return host ? host->meta.name : device ? device->status.switch_id : NULL;
}

static bool add_name(struct uf_cli *cli, struct uf_shortlist *shortlist,
		     struct uf_inventory *inventory, const char *name)
{
	bool is_glob = strpbrk(name, "*?") && !has(&shortlist->known, name), found = false;

	if (!is_glob) {
		name = resolve(cli, shortlist, inventory, name);
		put(cli, &shortlist->chosen, name);
		return name;
	}
	UF_MAP_EACH (entry, &shortlist->known)
		if (!fnmatch(name, entry->key, FNM_CASEFOLD)) {
			put(cli, &shortlist->chosen, entry->value);
			found = true;
		}
	return found;
}

int uf_shortlist_add(struct uf_cli *cli, struct uf_shortlist *shortlist,
		     struct uf_inventory *inventory, const char *typed)
{
	struct uf_strings names = { 0 }, unknown = { 0 };

	if (has(&shortlist->known, typed) || !strpbrk(typed, "[,"))
		uf_strings_add(&cli->arena, &names, typed);
	else if (uf_hostlist_expand(&cli->arena, typed, &names, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "%.80s", typed);
	UF_EACH (name, names)
		if (!add_name(cli, shortlist, inventory, *name))
			uf_strings_add(&cli->arena, &unknown, *name);
	if (unknown.n < names.n) {
		if (unknown.n)
			uf_log(UF_LOG_WARNING, "not known, and left out: %s",
			       uf_some_of(&cli->arena, unknown));
		return 0;
	}

	struct uf_guess guess = { .typed = typed };

	UF_MAP_EACH (entry, &shortlist->known)
		uf_guess_consider(&guess, entry->value);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no device '%s'%s", typed,
			   uf_guess_hint(&cli->arena, &guess));
}

bool uf_shortlist_has(const struct uf_shortlist *shortlist, const struct uf_entry *entry,
		      bool either_end)
{
	const struct uf_map *chosen = &shortlist->chosen;
	const struct uf_outlet *at = &entry->at, *peer = &entry->peer;

	for (size_t i = 0; entry->device && i < entry->device->ports.n; i++)
		if (has(chosen, entry->device->ports.items[i].guid))
			return true;
	return has(chosen, at->device) || has(chosen, at->id) || has(chosen, at->guid) ||
	       has(chosen, entry->alias) ||
	       (either_end &&
		(has(chosen, peer->device) || has(chosen, peer->id) || has(chosen, peer->guid)));
}

void uf_shortlist_clear(struct uf_shortlist *shortlist)
{
	uf_map_clear(&shortlist->known, NULL);
	uf_map_clear(&shortlist->chosen, NULL);
}
