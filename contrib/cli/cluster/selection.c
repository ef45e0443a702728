#include "contrib/cli/cluster/selection.h"

#include "common/base/log.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/words.h"

int uf_selection_parse(struct uf_cli *cli, struct uf_strings *names)
{
	UF_EACH (list, cli->flags[UF_FLAG_HOSTS])
		if (uf_hostlist_expand(&cli->arena, *list, names, &cli->err) < 0)
			return uf_wrap(&cli->err, UF_EXIT_USAGE, "--hosts");
	if (cli->flags[UF_FLAG_HOSTS].n && !names->n)
		return uf_cli_misuse(cli, "--hosts names no host");
	return 0;
}

int uf_selection_find(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_strings names,
		      struct uf_host_refs *hosts, struct uf_map *spellings)
{
	struct uf_arena *arena = &cli->arena;
	struct uf_strings unknown = { 0 };

	for (size_t i = 0; !names.n && i < inventory->hosts.n; i++)
		UF_APPEND(arena, hosts, &inventory->hosts.items[i]);
	UF_EACH (name, names) {
		const struct uf_host *host = uf_inventory_find_host(cli, inventory, *name);

		if (!host) {
			uf_strings_add(arena, &unknown, *name);
		} else if (!uf_map_find(spellings, host->meta.name)) {
			UF_APPEND(arena, hosts, host);
			arena->failed |= uf_map_put(spellings, host->meta.name, (char *)*name) < 0;
		}
	}

	const char *list = uf_hostlist_compress(arena, unknown);

	if (!list)
		return uf_cli_no_memory(cli);
	if (unknown.n && !hosts->n) {
		struct uf_guess guess = { .typed = unknown.items[0] };

		uf_inventory_guess(inventory, &uf_host_kind, &guess);
		return uf_cli_fail(cli, UF_EXIT_USAGE, "--hosts names no known host: %s%s", list,
				   uf_guess_hint(arena, &guess));
	}
	if (unknown.n)
		uf_log(UF_LOG_WARNING, "--hosts has %s, left out: %s",
		       uf_counted(arena, (int64_t)unknown.n, "unknown name"), list);
	return 0;
}
