/* Hosts that have been judged, made from the paths of their domains. */
#pragma once

#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/schedule/tree.h"

/* 'path' is as in "1 a c", from the group up. A word of one or two hex digits stands for a domain,
 * and any other for itself. 'fabrics' are those of its NICs. Hosts are called n1, n2 and so on. */
static inline struct uf_host *add_host(struct uf_arena *arena, struct uf_host_refs *hosts,
				       const char *path, const char *fabrics, bool healthy)
{
	struct uf_strings words = uf_strings_split(arena, path, " ");
	struct uf_strings names = uf_strings_split(arena, fabrics, " ");
	struct uf_host *host = UF_NEW(arena, struct uf_host, 1);

	require(host);
	host->meta.name = uf_sprintf(arena, "n%zu", hosts->n + 1);
	UF_EACH (fabric, names)
		UF_APPEND(arena, &host->facts.compute, { .fabric = *fabric, .state = UF_UP });
	UF_EACH (word, words)
		uf_strings_add(arena, &host->verdict.tiers,
			       strlen(*word) > 2
				       ? *word
				       : uf_sprintf(arena, "%016lx", strtoul(*word, NULL, 16)));
	host->verdict.group = words.n ? host->verdict.tiers.items[0] : NULL;
	UF_APPEND(arena, &host->verdict.conditions,
		  { .type = UF_READY, .status = uf_truth(healthy) });
	UF_APPEND(arena, hosts, host);
	return host;
}

static inline const char *names_of(struct uf_arena *arena, struct uf_host_refs hosts)
{
	struct uf_strings names = { 0 };

	UF_EACH (host, hosts)
		uf_strings_add(arena, &names, (*host)->meta.name);
	return uf_strings_join(arena, names, " ") ?: "";
}

static inline void shuffle(struct uf_host_refs hosts, unsigned *seed)
{
	for (size_t i = hosts.n; i > 1; i--) {
		const struct uf_host **other = &hosts.items[rand_r(seed) % i], *host = *other;

		*other = hosts.items[i - 1];
		hosts.items[i - 1] = host;
	}
}
