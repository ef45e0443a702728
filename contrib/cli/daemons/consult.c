#include "contrib/cli/daemons/consult.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* The daemons of --endpoint say themselves which fabrics they have. */
static bool may_serve(const struct uf_daemon *daemon, const char *fabric)
{
	const char *published = uf_same(fabric, UF_ETHERNET) ? NULL : fabric;

	UF_EACH (sighting, daemon->all->known->sightings)
		if (uf_same(sighting->url, daemon->url) && uf_same(sighting->fabric, published))
			return true;
	return !daemon->subject;
}

static void ask(struct uf_daemons *daemons, const char *fabric, const char *route)
{
	UF_MAP_EACH (entry, &daemons->by_url) {
		struct uf_daemon *daemon = entry->value;
		const struct uf_question *last = &daemon->questions[0];

		if (may_serve(daemon, fabric) && (last->status || !*last->problem.text))
			uf_daemon_ask(daemon, 0, route);
	}
	uf_daemons_await(daemons);
}

const cJSON *uf_daemons_consult(struct uf_daemons *daemons, const char *fabric, const char *route,
				struct uf_error *problem)
{
	struct uf_arena *arena = &daemons->cli->arena;
	char *escaped = uf_url_escape(fabric);
	const char *whole = escaped ? uf_sprintf(arena, "%s%cfabric=%s", route,
						 strchr(route, '?') ? '&' : '?', escaped)
				    : NULL;

	free(escaped);
	arena->failed |= !whole;
	uf_daemons_await(daemons);
	uf_error_set(problem, "%s",
		     uf_or(daemons->problem.text, "no daemon is known that serves this fabric"));
	if (!whole)
		return NULL;
	ask(daemons, fabric, whole);
	UF_MAP_EACH (entry, &daemons->by_url) {
		const struct uf_daemon *daemon = entry->value;
		const struct uf_question *question = &daemon->questions[0];

		if (!may_serve(daemon, fabric))
			continue;
		if (cJSON_GetArraySize(question->items))
			return question->items;
		if (*question->problem.text)
			*problem = question->problem;
	}
	return NULL;
}

const cJSON *uf_daemons_consult_opensm(struct uf_daemons *daemons, const char *fabric,
				       const char *route, struct uf_error *problem)
{
	const cJSON *items = uf_daemons_consult(daemons, fabric, route, problem);

	if (!items && strstr(problem->text, "there is no such route"))
		uf_error_set(problem, "its publisher is an import or an older plugin, and has no "
				      "tables of OpenSM's");
	return items;
}
