#include "common/alarms/quiet.h"

#include <stdio.h>

#include "common/base/text.h"

struct key {
	char text[2 * UF_TEXT_LIMIT + 8];
};

static struct key key_of(struct uf_end end)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%s\n%s\n%s", uf_or(end.id, ""),
		 end.id ? "" : uf_or(end.device, ""), uf_or(end.port, ""));
	return key;
}

static int add(struct uf_map *quiet, struct uf_end end)
{
	return uf_map_put(quiet, key_of(end).text, NULL);
}

int uf_quiet_add(struct uf_map *quiet, const struct uf_scope *scope)
{
	int rc = 0;

	UF_EACH (host, scope->hosts)
		rc = rc ?: add(quiet, (struct uf_end){ .device = *host });
	UF_EACH (piece, scope->switches)
		rc = rc ?: add(quiet, piece->at);
	UF_EACH (piece, scope->links) {
		if (piece->at.port)
			rc = rc ?: add(quiet, piece->at);
		if (piece->peer.port)
			rc = rc ?: add(quiet, piece->peer);
	}
	return rc;
}

bool uf_quiet_has(const struct uf_map *quiet, struct uf_end end)
{
	return uf_map_count(quiet) && uf_map_find(quiet, key_of(end).text);
}
