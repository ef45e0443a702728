#include "common/isolation/parts.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/scan/subnet.h"

void uf_parts_add(struct uf_arena *arena, struct uf_parts *parts, struct uf_parts more)
{
	UF_EACH (part, more)
		UF_APPEND(arena, parts, *part);
}

/* A switch has no 'port'. */
static bool add(struct uf_arena *arena, struct uf_parts *parts, const char *guid, const char *port)
{
	struct uf_part part = { 0 };

	if (!uf_guid_parse(guid, &part.guid))
		return false;
	if (port) {
		unsigned long number = strtoul(port, NULL, 10);

		if (port[strspn(port, "0123456789")] || number < 1 || number > UF_LAST_PORT)
			return false;
		part.port = number;
	}
	UF_APPEND(arena, parts, part);
	return true;
}

bool uf_parts_add_scope(struct uf_arena *arena, struct uf_parts *parts,
			const struct uf_scope *scope, const char *fabric)
{
	UF_EACH (piece, scope->switches)
		if (uf_same(piece->fabric, fabric) && !add(arena, parts, piece->at.id, NULL))
			return false;
	UF_EACH (piece, scope->links)
		if (uf_same(piece->fabric, fabric) &&
		    !add(arena, parts, piece->at.id, uf_or(piece->at.port, "")))
			return false;
	return true;
}

bool uf_parts_add_text(struct uf_arena *arena, struct uf_parts *parts, const char *text)
{
	char *rest = uf_strdup(arena, text);
	size_t n = 0;

	while (rest) {
		char *port = strsep(&rest, ",");
		const char *guid = strsep(&port, "/");

		if (++n > UF_SCOPE_LIMIT || !add(arena, parts, guid, port))
			return false;
	}
	return n;
}

const char *uf_parts_text(struct uf_arena *arena, struct uf_parts parts)
{
	struct uf_strings words = { 0 };

	UF_EACH (part, parts) {
		struct uf_guid_text guid = uf_guid_text(part->guid);

		uf_strings_add(arena, &words,
			       part->port ? uf_sprintf(arena, "%s/%u", guid.text, part->port)
					  : uf_strdup(arena, guid.text));
	}
	return uf_strings_join(arena, words, ",");
}

bool uf_parts_equal(struct uf_parts a, struct uf_parts b)
{
	for (size_t i = 0; a.n == b.n && i < a.n; i++)
		if (a.items[i].guid != b.items[i].guid || a.items[i].port != b.items[i].port)
			return false;
	return a.n == b.n;
}
